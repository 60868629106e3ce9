"""Which files a patch is about. It reads unified, context and git diffs, also inside a mail."""

import codecs
import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from hookd.host.budget import Budget
from hookd.model.effects import HOLE

_HUNK = re.compile(r"@@ -\d+(?:,(\d{1,9}))? \+\d+(?:,(\d{1,9}))? @@")
_QUOTED = re.compile(r'"((?:[^"\\]|\\[0-7abtnvfr"\\])*+)"')
_STAMP = re.compile(r"\t.*| \d{4}-\d\d-\d\d \d\d:.*| [A-Z][a-z]{2} [A-Z][a-z]{2} [ \d]\d \d\d:.*")
_EPOCH = re.compile(r"\s(1970-01-01|1969-12-31) \d\d:[03]0:00|Jan  1 00:00:00 1970")
_RENAMING = re.compile(r"(rename|copy) (from|to|old|new) (.+)")


class FileDiff(Struct):
    """Names are as the patch spells them, `a/` included. The side where the file does not exist has None."""

    old: str | None
    new: str | None
    is_git: bool = False
    is_rename: bool = False
    is_copy: bool = False
    starts_empty: bool = False

    def reversed(self) -> "FileDiff":
        return replace(self, old=self.new, new=self.old)


def read_diffs(text: str, budget: Budget) -> list[FileDiff] | None:
    """The files that a diff changes, or None when unknown text could name another file."""
    budget.before_processing(len(text))
    diffs: list[FileDiff] = []
    header: FileDiff | None = None  # a git header whose names may still follow
    previous, index = "", None
    for line in _outside_hunks(text, budget):
        if HOLE in line:
            return None
        if line.startswith("diff --git "):
            header = FileDiff(*_git_names(line.removeprefix("diff --git ")), is_git=True)
            diffs.append(header)
        elif (previous[:4], line[:4]) in (("--- ", "+++ "), ("*** ", "--- ")) and not line.endswith(" ----"):
            old, new = _name(previous[4:]), _name(line[4:])
            if header:
                header.old, header.new = old, new
            else:
                diffs.append(FileDiff(old, new))
            header = index = None
        elif header and line.startswith("new file mode"):
            header.old = None
        elif header and line.startswith("deleted file mode"):
            header.new = None
        elif header and (renaming := _RENAMING.fullmatch(line)):
            header.is_rename, header.is_copy = renaming[1] == "rename", renaming[1] == "copy"
            if renaming[2] in ("from", "old"):
                header.old = _with_prefix(header.old, _name(renaming[3]) or "")
            else:
                header.new = _with_prefix(header.new, _name(renaming[3]) or "")
        elif diffs and line.startswith(("@@ -0,0 ", "*** 0 ****")):
            diffs[-1].starts_empty = True
        elif line.startswith("Index: "):
            index = _name(line.removeprefix("Index: "))
        elif index and line[:1].isdigit():  # a diff in the oldest format has no other name
            diffs.append(FileDiff(index, index))
            index = None
        previous = line
    return diffs


def is_strip_count(text: str) -> bool:
    return text.isdecimal() and len(text) < 9


def strip_folders(name: str, count: int) -> str | None:
    """A name without its leading folders, as with `-p`. None if it has too few."""
    parts = re.split("/+", name, maxsplit=count) if count else [name]
    return parts[-1] if len(parts) > count else None


def _outside_hunks(text: str, budget: Budget) -> Iterator[str]:
    """Inside a hunk, a removed line that starts with `-- ` would pass for a header."""
    old = new = 0
    indent = ""
    for whole in text.split("\n"):
        budget.check()
        line = whole.removesuffix("\r").removeprefix(indent)
        if (old > 0 or new > 0) and line[:1] in ("", " ", "+", "-", "\\"):
            old -= line[:1] in ("", " ", "-")
            new -= line[:1] in ("", " ", "+")
            continue
        old = new = 0
        if whole.lstrip().startswith(("--- ", "diff --git ")):  # patch accepts a diff that is indented as a whole
            indent = whole.removesuffix(whole.lstrip())
            line = line.lstrip()
        if hunk := _HUNK.match(line):
            old, new = int(hunk[1] or 1), int(hunk[2] or 1)
        yield line


def _name(field: str) -> str | None:
    if quoted := _QUOTED.match(field):
        escaped = quoted[1].encode(errors="surrogateescape")
        return codecs.decode(escaped, "unicode_escape").encode("latin-1", "replace").decode(errors="surrogateescape")
    name = _STAMP.sub("", field).strip()
    return None if name == "/dev/null" or _EPOCH.search(field) else name


def _git_names(both: str) -> tuple[str | None, str | None]:
    """Names may hold spaces. They are equally long, or else later lines spell them out."""
    middle = len(both) // 2
    if both[middle : middle + 1] != " ":
        middle = both.find(" b/") if " b/" in both else both.find(" ")
    return _name(both[:middle]), _name(both[middle + 1 :])


def _with_prefix(guess: str | None, name: str) -> str:
    """`rename from` leaves out the `a/` that every other name has."""
    return guess if guess and (guess == name or guess.endswith(f"/{name}")) else f"a/{name}"
