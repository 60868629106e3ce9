"""Whether Claude Code loads the rules of a call's files by itself."""

import re

from hookd.engine.call import Call
from hookd.model.events import EditFile, ReadFile, RunShell, SearchFiles, WriteFile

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
