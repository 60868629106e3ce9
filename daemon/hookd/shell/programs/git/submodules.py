"""Submodules: running commands in them, and what git discards there."""

from collections.abc import Iterator, Sequence

from hookd.host.repository import CannotTell, Repository
from hookd.model.effects import HOLE, Discarded, GitPlace, Selection, TreeOperation
from hookd.model.paths import child, relative
from hookd.shell.options import Options, Parsed, leading
from hookd.shell.programs.git.command import UNKNOWN_PLACE, GitCommand, subcommand
from hookd.shell.programs.git.context import overrides_of
from hookd.shell.programs.git.repositories import make_clone
from hookd.shell.programs.git.rewriting import change_tree

LEADING = leading("q,quiet cached recursive")
SUBMODULE = Options("recursive f,force all keep,merge,rebase other,b,branch,name,reference,depth,j,jobs,filter=")

_GITLINK = "160000"
_FALSE = ("false", "no", "off", "0")


@subcommand("submodule")
def submodule(git: GitCommand) -> None:
    verb, *args = LEADING.parse(git.args).operands or ["status"]
    run, options = git.run, (LEADING if verb == "foreach" else SUBMODULE).parse(args)
    gitmodules = f"{git.repository.place.checkout}/.gitmodules"
    if git.place is None:
        return
    if verb == "foreach":
        _for_each(git, options)
    elif verb == "add" and options.operands:
        run.write(gitmodules, append=True)
        make_clone(run, *options.operands[:2])
    elif verb in ("set-url", "set-branch"):
        run.edit(gitmodules)
    elif verb in ("update", "deinit"):
        if options.has("f") and verb == "deinit":
            _deinit(git, options)
        elif options.has("f") and not options.has("keep"):
            _discard_changes(git, options.operands, is_recursive=options.has("recursive"))
        change_tree(git, TreeOperation.OTHER)


def reset_submodules(git: GitCommand, options: Parsed, pathspecs: Sequence[str] = ()) -> None:
    """For a command that discards changes to files, and goes into submodules if an option or a setting says so."""
    if git.place and not options.has("no-recurse-submodules"):
        has_submodules = git.run.files.is_file(child(git.place.checkout, ".gitmodules"))
        if has_submodules and (options.has("recurse-submodules") or _is_set_to_recurse(git)):
            _discard_changes(git, pathspecs, is_recursive=True)


def _is_set_to_recurse(git: GitCommand) -> bool:
    try:
        stored = git.repository.settings()
    except CannotTell:
        stored = {}
    configured = git.run.shell.git_session.settings(git.repository.place.checkout)
    settings = {**stored, **configured, **dict(overrides_of(git))}
    return settings.get("submodule.recurse", "false").lower() not in _FALSE


def _for_each(git: GitCommand, options: Parsed) -> None:
    words = options.operands
    arguments = ["sh", "-c", *words] if len(words) == 1 else words
    for top, folder in _checked_out(git, git.repository, (), is_recursive=options.has("recursive")):
        variables = {"toplevel": top, **dict.fromkeys(("name", "path", "sm_path"), relative(folder, top))}
        git.run.execute(arguments, cwd=folder, environment=variables)


def _discard_changes(git: GitCommand, pathspecs: Sequence[str], *, is_recursive: bool) -> None:
    for _, folder in _checked_out(git, git.repository, pathspecs, is_recursive=is_recursive):
        _inside(git, folder).discard(Discarded.UNCOMMITTED, revision="HEAD")


def _deinit(git: GitCommand, options: Parsed) -> None:
    """All the files go. The history stays, in the superproject's git folder."""
    if options.operands or options.has("all"):
        for _, folder in _checked_out(git, git.repository, options.operands, is_recursive=True):
            inner = _inside(git, folder)
            inner.discard(Discarded.UNCOMMITTED, revision="HEAD")
            inner.discard(Discarded.UNTRACKED, selection=Selection(untracked=True, ignored=True, repositories=True))


def _inside(git: GitCommand, folder: str) -> GitCommand:
    inner = GitCommand(git.run, git.options, git.name, git.args)
    inner.place = UNKNOWN_PLACE if HOLE in folder else GitPlace(folder, folder)
    return inner


def _checked_out(
    git: GitCommand, repository: Repository, pathspecs: Sequence[str], *, is_recursive: bool
) -> Iterator[tuple[str, str]]:
    """The folder of each submodule, after that of its superproject."""
    run, top = git.run, repository.place.checkout
    if repository.is_new:
        return
    known = [] if HOLE in "".join(pathspecs) else list(pathspecs)
    try:
        entries = repository.names("ls-files", "--stage", "--full-name", paths=known or [":/"])
    except CannotTell:
        yield top, child(top, HOLE)
        return
    for folder in repository.absolute(entry.partition("\t")[2] for entry in entries if entry.startswith(_GITLINK)):
        if run.kind(child(folder, ".git")) and run.path(folder) == folder:  # git follows no symlink to a submodule
            yield top, folder
            if is_recursive:
                yield from _checked_out(git, Repository.at(run.shell.host, folder), (), is_recursive=True)
