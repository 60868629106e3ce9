"""Path patterns in gitignore syntax."""

import fnmatch
import re
from collections.abc import Collection, Sequence
from functools import lru_cache
from itertools import takewhile

import re2
from pathspec import GitIgnoreSpec

from hookd.host.files import fold
from hookd.host.gitignore import Gitignore
from hookd.model.caching import cached_property
from hookd.model.file_names import TOOL_FOLDERS
from hookd.model.paths import is_within, name_of

_WILDCARD = re.compile(r"[*?\[\\]")


class Patterns:
    def __init__(self, lines: Sequence[str], *, folds_case: bool = False) -> None:
        self._folds_case = folds_case
        lines = [fold(line) if folds_case else line for line in lines]
        self._lines = lines
        self._rules = _compiled(tuple(lines))
        starts = {literal_start(line) for line in lines if not line.startswith("!")}
        self.anchors = tuple(sorted(starts - {""}))  # all matches of an anchored pattern lie at or below its anchor
        self._floats = "" in starts

    def match(self, path: str, is_folder: bool) -> bool:
        return bool(path and self._rules.ignores(fold(path) if self._folds_case else path, is_folder))

    def matching(self, folder: str, names: Collection[str]) -> list[str]:
        """`match` for many files of one folder. Outside a matched folder, a look at the name rules out most."""
        if not (folder and self._positive.match(folder, True)):
            names = [name for name in names if self._last_names.match(fold(name) if self._folds_case else name)]
        return [name for name in names if self.match(f"{folder}/{name}" if folder else name, False)]

    @cached_property
    def _positive(self) -> "Patterns":
        lines = [line for line in self._lines if not line.startswith("!")]
        return self if len(lines) == len(self._lines) else Patterns(lines, folds_case=self._folds_case)

    @cached_property
    def _last_names(self) -> re.Pattern[str]:
        """Matches at least every name that a pattern for files can end in."""
        endings = (line.rstrip().rpartition("/")[2] for line in self._lines if not line.startswith("!"))
        globs = ("*" if "\\" in ending or "[" in ending else ending for ending in endings if ending)
        return re.compile("|".join(map(fnmatch.translate, globs)) or "(?!)")

    def may_match_below(self, folder: str) -> bool:
        """Tool folders count only for a pattern that leads into them: `LICENSE` does not mean node_modules."""
        folder = fold(folder) if self._folds_case else folder
        if not folder or any(is_within(anchor, folder) for anchor in self.anchors):
            return True
        if name_of(folder) in TOOL_FOLDERS:
            return False
        return self._floats or any(is_within(folder, anchor) for anchor in self.anchors)


def fault_in(line: str) -> str | None:
    """Why a pattern could never match what its writer meant."""
    if line.startswith("#"):
        return "starts with `#`, which makes it a comment; write `\\#`"
    if ".." in line.split("/"):
        return "holds `..`; a profile governs only the files below it"
    if re.search(r"\\\w", line):
        return "holds a backslash; separate folders with `/`"
    try:
        spec = GitIgnoreSpec.from_lines([line])
    except (ValueError, re.error):
        return "is not valid gitignore syntax"
    return None if any(pattern.include is not None for pattern in spec.patterns) else "matches nothing"


def can_compile(lines: Sequence[str]) -> bool:
    """re2 has a fixed amount of memory for a whole list."""
    try:
        Patterns(lines)
        Patterns(lines, folds_case=True)
    except re2.error:
        return False
    return True


def literal_pattern(path: str, is_folder: bool) -> str:
    """The pattern for exactly this relative path."""
    escaped = re.sub(r"[*?\[\]\\{]| $", r"\\\g<0>", path)
    needs_anchor = "/" not in path or path[0] in "!#~$" or path[0].isspace()
    return ("/" if needs_anchor else "") + escaped + ("/" if is_folder else "")


@lru_cache(maxsize=16)
def _compiled(lines: tuple[str, ...]) -> Gitignore:
    return Gitignore(lines)


def literal_start(line: str) -> str:
    """The folders and file that an anchored pattern spells out before its first wildcard."""
    line = line.rstrip(" /")
    if "/" not in line:
        return ""
    return "/".join(takewhile(lambda name: not _WILDCARD.search(name), line.lstrip("/").split("/")))
