"""Globs that a program expands itself, as most JavaScript tools do."""

import re

from hookd.model.effects import HOLE
from hookd.shell import globs
from hookd.shell.invocation import Invocation
from hookd.shell.values import swept

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


def expand_pattern(run: Invocation, pattern: str) -> list[str]:
    """The paths that match `**`, braces and the shell's wildcards. Any other word stands for itself."""
    if HOLE in pattern or not ("{" in pattern or globs.has_wildcard(pattern)) or run.kind(pattern):
        return [pattern]
    if HOLE in run.cwd:
        return [HOLE]
    paths: dict[str, None] = {}
    pending = [pattern]
    while pending:
        run.shell.budget.check()
        current = pending.pop()
        if found := _ALTERNATIVES.search(current):
            pending += [current[: found.start()] + choice + current[found.end() :] for choice in found[1].split(",")]
        else:
            paths |= dict.fromkeys(globs.expand(current, run.cwd, run.files, frozenset({"globstar"})))
    return [swept(path, pattern) for path in sorted(paths)]
