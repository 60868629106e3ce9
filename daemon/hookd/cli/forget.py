import os

import click

from hookd.cli.control import send_control_request
from hookd.cli.output import print_line
from hookd.journal.usage import store_bytes
from hookd.model.places import Places
from hookd.model.text import counted, size_of


@click.command()
@click.argument("paths", metavar="[PATH]...", nargs=-1)
@click.option("--all", "everything", is_flag=True, help="Erase the journals of all projects.")
def forget(paths: tuple[str, ...], everything: bool) -> None:
    """Erase every kept version of these files or folders, and the record of their changes. It cannot be undone.

    The files themselves are left alone. One that still exists gets no new copy until it changes; to keep it out for
    good, add it to `exclude` under [journal] in your user settings.

    \b
    Example:
      hookd forget .env
    """
    if bool(paths) == everything or "" in paths:
        raise click.UsageError("Give one or more paths, or --all.")
    if everything:
        _forget_all()
    else:
        _forget_paths(paths)


def _forget_all() -> None:
    size = store_bytes(Places.from_environment())
    send_control_request("forget", needs_install=False, everything=True)
    print_line(f"Erased the journals of all projects ({size_of(size)}). Your files are as they were.")
    print_line('A project is copied anew at its next call, unless your user settings say [journal] action = "off".')


def _forget_paths(paths: tuple[str, ...]) -> None:
    spelled = [os.fsencode(real).hex() for path in paths for real in _meanings(path)]
    done = send_control_request("forget", needs_install=False, forgotten=spelled)
    if not any(done.values()):
        print_line("The journal holds nothing of that.")
        return
    print_line(f"Erased {counted(done['copies'], 'copy', 'copies')} and {counted(done['changes'], 'recorded change')}.")
    if done["unlinked"]:
        print_line("Erased the project's links to git's objects. What its repositories still hold is linked again.")
    if count := done["still_there"]:
        print_line(
            f"Still on disk: {counted(count, 'file')}, with no copy until the next change. "
            "To keep a file out for good, add it to `exclude` under [journal] in your user settings."
        )


def _meanings(path: str) -> set[str]:
    """A symlink, and what it leads to."""
    folder, name = os.path.split(os.path.abspath(path))
    return {os.path.join(os.path.realpath(folder), name), os.path.realpath(path)}
