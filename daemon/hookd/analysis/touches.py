"""The files that a call touches."""

from typing import TYPE_CHECKING

from hookd.model.effects import HOLE, Action, Effect, FileEffect, Unknown
from hookd.model.events import RunShell
from hookd.model.paths import is_within
from hookd.model.views import Matches
from hookd.shell.interpreter import interpret_with_lists

if TYPE_CHECKING:
    from hookd.engine.call import Call

MAX_FILES = 500


def effects_with_lists(call: "Call") -> list[Effect]:
    """The call's effects, with those on the files that `find`, `xargs` and the like hand to a reader."""
    request = call.event.request
    if isinstance(request, RunShell) and any(HOLE in word for run in call.runs for word in run.arguments):
        return interpret_with_lists(request.command, call.host)
    return list(call.effects)


def files_touched(call: "Call", *, with_lists: bool = True) -> list[str]:
    """The files that a finished call touched. Of a searched folder, only those that the output names count."""
    files, paths = call.host.files, list[str]()
    for effect in effects_with_lists(call) if with_lists else call.effects:
        if isinstance(effect, Unknown):
            paths += filter(files.is_file, effect.paths)
        elif not isinstance(effect, FileEffect) or effect.action is Action.LIST:
            continue
        elif not effect.subtree and (effect.changes or files.is_file(effect.path)):
            paths += filter(None, (effect.path, effect.alias))
        elif effect.action is Action.SEARCH and (effect.shown or isinstance(effect.view, Matches)):
            paths += _named_in_output(call, effect.path)
    return list(dict.fromkeys(paths))[:MAX_FILES]


def _named_in_output(call: "Call", searched: str) -> list[str]:
    host, output = call.host, call.event.outcome.output if call.event.outcome else ""
    names = list(dict.fromkeys(line.partition(":")[0] for line in output.split("\n")))[:MAX_FILES]
    folders = {host.cwd, *(run.folder for run in call.runs)}
    paths = (host.files.resolve(name, folder) for name in names for folder in sorted(folders))
    return [path for path in paths if is_within(path, searched) and host.files.is_file(path)]
