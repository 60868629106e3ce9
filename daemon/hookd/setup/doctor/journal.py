"""The size of the journal, and how much of this project it covers."""

from collections.abc import Iterator

from hookd.clients.checks import Result, fail, note, ok, warn
from hookd.config.layers import Layer
from hookd.engine import probe
from hookd.host import Host
from hookd.journal.usage import AT_WATCH_LIMIT, usage
from hookd.model.text import counted
from hookd.setup.install import calling

IN_SETTINGS = "under [journal] in your user settings"


def check_journal(layers: tuple[Layer, ...], host: Host) -> Iterator[Result]:
    status = calling.status(host.places, probe.SESSION) or {}
    found = usage(host, layers, status.get("methods", {}))
    yield ok(found.size_line)
    if found.fault:
        yield fail(found.fault, "Close the program that holds it, or run `hookd forget --all` to start anew.")
    else:
        yield ok(found.coverage_line) if found.is_on and found.project else note(found.coverage_line)
    if found.method == AT_WATCH_LIMIT:
        problem = "the system allows no more inotify watches, so calls are slower and may be only partly recorded"
        yield warn(problem, "Raise `fs.inotify.max_user_watches` and `max_user_instances`, and run `hookd restart`.")
    if found.files_too_large:
        problem = f"undo cannot bring back {counted(found.files_too_large, 'file')} over `max-file-mb`"
        yield note(problem, f"Raise `max-file-mb` {IN_SETTINGS}, or keep a backup.")
    if found.files_without_copy:
        problem = (
            f"undo cannot bring back {counted(found.files_without_copy, 'file')}: "
            "without room, forgotten, unreadable or still to be read"
        )
        yield warn(problem, f"Raise `max-mb` or add to `exclude` {IN_SETTINGS}, or free some of the disk.")
    for gap in found.not_linked:
        yield note(gap, "Keep hookd's state folder on the project's file system.")
    if found.set_aside:
        yield warn(f"an earlier journal was corrupt, and is set aside as {host.show(found.set_aside)}", "Delete it.")
