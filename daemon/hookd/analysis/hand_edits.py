"""Which changes of a shell command are edits by hand, and not the work of a build, a formatter or git."""

from collections.abc import Sequence

from hookd.model.effects import WRITES, Cause, FileEffect

_INTERPRETERS = frozenset({"python", "pypy", "node", "nodejs", "bun", "deno", "tsx", "perl", "ruby", "php"})
_STREAM_EDITORS = frozenset({"sed", "sd", "awk", "gawk", "mawk", "nawk"})
_EDITORS = _INTERPRETERS | _STREAM_EDITORS | {"ed", "ex", "vi", "vim", "nvim", "truncate"}
_PRINTERS = frozenset({"echo", "printf", ":", "true"})
_TEXT_TOOLS = _STREAM_EDITORS | _PRINTERS | {"cat", "head", "tail", "grep", "tr", "cut", "tee", "perl"}


def _is_hand_edit(change: FileEffect) -> bool:
    if change.action not in WRITES or change.subtree or change.scripts:
        return False
    if change.program_name in ("tee", "sponge") or change.cause is Cause.OUTPUT_REDIRECTION:
        return _TEXT_TOOLS.issuperset(change.producers)
    return change.program_name in _EDITORS


def hand_edits(changes: Sequence[FileEffect]) -> list[FileEffect]:
    """The edits by hand, including a `mv` or `cp` that puts a draft from the same command in a file's place."""
    edits: list[FileEffect] = []
    for change in changes:
        is_placed = change.program_name in ("mv", "cp") and change.action in WRITES and not change.origin
        if _is_hand_edit(change) or (is_placed and edits and not change.scripts):
            edits.append(change)
    return edits
