"""The files that a call touches, and whether the client loads their rules by itself."""

import re

from hookd.engine.call import Call
from hookd.model.effects import HOLE, Action, Effect, FileEffect, Unknown
from hookd.model.events import EditFile, ReadFile, RunShell, SearchFiles, WriteFile
from hookd.model.paths import is_within
from hookd.model.views import Matches
from hookd.shell.interpreter import interpret_with_lists

MAX_FILES = 500
MAX_PLAIN_OUTPUT_CHARACTERS = 20_000
# The first version that was seen to load rules for shell reads. 2.1.281 does not.
LOADS_FOR_SHELL_READS = (2, 1, 358)

_VERSION = re.compile(r"claude-code_(\d{1,9})-(\d{1,9})-(\d{1,9})")
_WORD = r"""(?:[\w./][\w./-]*+|'[^'\n]*+'|"[^"\n$`\\]*+")"""
_READ = rf"""(?:cat(?: -n)?|nl|(?:head|tail)(?: -n \d+| -\d+)?|sed -n (['"]?)\d+(?:,\d+)?p\1) {_WORD}"""
_ECHO = rf"echo(?: {_WORD})*+"
_PLAIN_READ = re.compile(rf"(?:{_ECHO} ?(?:;|&&) )?{_READ}(?: ?(?:;|&&) {_ECHO})?")
_PLAIN_SEARCH = re.compile(rf"grep(?: -n| -[ABC] ?\d+)*+ {_WORD} {_WORD}")


def start_folder(call: Call) -> str:
    """Where the session started, which decides whose rules the client looks at."""
    host = call.host
    start = host.start_folder or call.session.summary.project or host.project_of(host.cwd)
    return host.files.resolve(start)


def effects_with_lists(call: Call) -> list[Effect]:
    """The call's effects, with those on the files that `find`, `xargs` and the like hand to a reader."""
    request = call.event.request
    if isinstance(request, RunShell) and any(HOLE in word for run in call.runs for word in run.arguments):
        return interpret_with_lists(request.command, call.host)
    return list(call.effects)


def files_touched(call: Call, *, with_lists: bool = True) -> list[str]:
    """After a call. Of a folder that was searched, only the files that the output names count."""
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


def _named_in_output(call: Call, searched: str) -> list[str]:
    host, output = call.host, call.event.outcome.output if call.event.outcome else ""
    names = list(dict.fromkeys(line.partition(":")[0] for line in output.split("\n")))[:MAX_FILES]
    folders = {host.cwd, *(run.folder for run in call.runs)}
    paths = (host.files.resolve(name, folder) for name in names for folder in sorted(folders))
    return [path for path in paths if is_within(path, searched) and host.files.is_file(path)]


def is_search_tool(call: Call) -> bool:
    return isinstance(call.event.request, SearchFiles)


def is_file_tool(call: Call) -> bool:
    """One of those for which the client always loads a file's rules."""
    return isinstance(call.event.request, ReadFile | EditFile | WriteFile)


def is_plain_shell_read(call: Call) -> bool:
    """After a call: whether it has one of the few spellings that the client was seen to take for a Read."""
    request, outcome = call.event.request, call.event.outcome
    version = _VERSION.match(call.host.environment.get("AI_AGENT", ""))
    if not (version and tuple(map(int, version.groups())) >= LOADS_FOR_SHELL_READS and isinstance(request, RunShell)):
        return False
    if not (outcome and outcome.succeeded and 0 < len(outcome.output) < MAX_PLAIN_OUTPUT_CHARACTERS):
        return False
    return any(pattern.fullmatch(request.command.strip()) for pattern in (_PLAIN_READ, _PLAIN_SEARCH))
