"""The files that a call touches."""

from collections.abc import Sequence

from hookd.host import Host
from hookd.model.effects import HOLE, Action, Effect, FileEffect, Run, Unknown
from hookd.model.events import Event, RunShell
from hookd.model.paths import is_within
from hookd.model.views import Matches
from hookd.shell.interpreter import interpret_with_lists

MAX_FILES = 500
MAX_LISTING_SECONDS = 2.0


def effects_with_lists(event: Event, effects: Sequence[Effect], host: Host) -> Sequence[Effect]:
    """A call's effects, with those on the files that `find`, `xargs` and the like hand to a reader, if time allows."""
    words = (word for effect in effects if isinstance(effect, Run) for word in effect.arguments)
    if isinstance(event.request, RunShell) and any(HOLE in word for word in words):
        with host.budget.at_most(MAX_LISTING_SECONDS):
            return interpret_with_lists(event.request.command, host)
    return effects


def files_touched(event: Event, effects: Sequence[Effect], host: Host, *, with_lists: bool = True) -> list[str]:
    """The files that a finished call touched. Of a searched folder, only those that the output names count."""
    files, paths = host.files, list[str]()
    output = event.outcome.output if event.outcome else ""
    folders = sorted({host.cwd, *(effect.folder for effect in effects if isinstance(effect, Run))})
    for effect in effects_with_lists(event, effects, host) if with_lists else effects:
        if isinstance(effect, Unknown):
            paths += filter(files.is_file, effect.paths)
        elif not isinstance(effect, FileEffect) or effect.action is Action.LIST:
            continue
        elif not effect.subtree and (effect.changes or files.is_file(effect.path)):
            paths += filter(None, (effect.path, effect.alias))
        elif effect.action is Action.SEARCH and (effect.shown or isinstance(effect.view, Matches)):
            paths += _named_in_output(output, effect.path, folders, host)
    return list(dict.fromkeys(paths))[:MAX_FILES]


def _named_in_output(output: str, searched: str, folders: Sequence[str], host: Host) -> list[str]:
    names = list(dict.fromkeys(line.partition(":")[0] for line in output.split("\n")))[:MAX_FILES]
    paths = (host.files.resolve(name, folder) for name in names for folder in folders)
    return [path for path in paths if is_within(path, searched) and host.files.is_file(path)]
