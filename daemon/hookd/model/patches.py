"""Reads the `*** Begin Patch` format, in which Codex, Copilot CLI and OpenCode edit files.

Each of the three has its own dialect. That decides the resulting text, but not which files are guarded: a patch names
every file that any of them would touch. Much that they would refuse is read all the same.
"""

import posixpath
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from hookd.model.events import DeleteFile, EditFile, MoveFile, Patch, WriteFile
from hookd.model.hunks import Diff, Hunk, HunkRules, Insertion

_END_OF_PATCH = "*** End Patch"
_END_OF_FILE = "*** End of File"
_HEADER = re.compile(r"([\s\ufeff]*)\*\*\* (Add|Update|Delete) File:(.*)")
_MOVE = re.compile(r"([\s\ufeff]*)\*\*\* Move to:(.*)")

_SPACES = " \t\n\v\f\r\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))


def _trim_like_javascript(name: str) -> str:
    return name.strip(_SPACES + "\ufeff")


def _trim_like_codex(name: str) -> str:
    """A second space in front is part of the name, and tabs and carriage returns are dropped wherever they are."""
    return re.sub("[\t\r]", "", name.rstrip(_SPACES + "\x85").removeprefix(" "))


class Dialect(NamedTuple):
    rules: HunkRules
    trim_name: Callable[[str], str] = _trim_like_javascript
    line_break: str = r"\r?\n"
    # It passes over indented headers, empty lines, lines before the first `@@`, and all after a marker of an end.
    skips_strays: bool = False
    takes_indented_move: bool = False
    ignores_move_in_place: bool = False


CODEX = Dialect(HunkRules(), trim_name=_trim_like_codex)
COPILOT = Dialect(
    HunkRules(Insertion.AFTER_ANCHOR, reindents=True, drops_last_blank=True, adds_last_newline=False),
    line_break=r"\r\n?|\n",
    takes_indented_move=True,
    ignores_move_in_place=True,
)
OPENCODE = Dialect(
    HunkRules(Insertion.BEFORE_LAST_BLANK, rewrites_context=True, drops_last_blank=True, reads_disk=True),
    line_break=r"\n",
    skips_strays=True,
)
DIALECTS = (CODEX, COPILOT, OPENCODE)


class _Section(NamedTuple):
    verb: str
    path: str
    body: list[str]


def parse_patch(text: str, dialect: Dialect = CODEX) -> Patch:
    """A file that only another dialect finds comes last, as an edit with no known result.

    Raises ValueError for text that is no patch in any dialect.
    """
    if "*** Begin Patch" not in text:
        raise ValueError("the patch has no `*** Begin Patch` line")
    readings = {one: _sections(text, one) for one in DIALECTS}
    names = {one: list(_names(sections, one)) for one, sections in readings.items()}
    own = set(names[dialect])
    others = dict.fromkeys(name for found in names.values() for name in found if name not in own)
    if not (own or others):
        raise ValueError("the patch has no `*** Add File:`, `*** Update File:` or `*** Delete File:` line")
    return Patch((*(_part(section, dialect) for section in readings[dialect]), *map(EditFile, others)))


def _sections(text: str, dialect: Dialect) -> list[_Section]:
    sections: list[_Section] = []
    is_in_hunk = False
    for line in re.split(dialect.line_break, text.rstrip()):
        is_context = is_in_hunk and line.startswith(" ")
        if "***" in line and not is_context:
            header = _HEADER.match(line)
            if header and not (header[1] and dialect.skips_strays) and (path := _path(header[3], dialect)):
                sections.append(_Section(header[2], path, []))
                is_in_hunk = header[2] == "Update"
                continue
            is_in_hunk = is_in_hunk and not line.startswith((_END_OF_FILE, _END_OF_PATCH))
        elif sections and line.startswith("@@"):
            is_in_hunk = sections[-1].verb == "Update"
        if sections:
            sections[-1].body.append(line)
        if sections and dialect.skips_strays and line.startswith(_END_OF_PATCH):
            break
    return sections


def _path(spelled: str, dialect: Dialect) -> str:
    """All three take `..` out before they follow links, and none expands `~`."""
    name = dialect.trim_name(spelled)
    path = name and posixpath.normpath(name)
    return f"./{path}" if path.startswith("~") else path


def _names(sections: list[_Section], dialect: Dialect) -> Iterator[str]:
    for section in sections:
        yield from filter(None, (section.path, _destination(section, dialect)))


def _destination(section: _Section, dialect: Dialect) -> str:
    if section.verb != "Update":
        return ""
    for number, line in enumerate(section.body[:1] if dialect.skips_strays else section.body):
        move = _MOVE.match(line) if "***" in line else None
        if move and (not move[1] or (number == 0 and dialect.takes_indented_move)):
            return _path(move[2], dialect)
    return ""


def _part(section: _Section, dialect: Dialect) -> WriteFile | EditFile | DeleteFile | MoveFile:
    verb, path, body = section
    if verb == "Delete":
        return DeleteFile(path)
    destination = _destination(section, dialect)
    body = body[1:] if destination and _MOVE.match(body[0]) else body
    end = next((number for number, line in enumerate(body) if _ends_section(line, dialect)), None)
    if verb == "Add":
        lines = [line[1:] for line in body[:end] if line.startswith("+")]
        return WriteFile(path, (dialect.rules if dialect.skips_strays else HunkRules()).joined(lines))
    diff = Diff(tuple(_hunks(body[:end], dialect)), dialect.rules)
    if destination and not (destination == path and dialect.ignores_move_in_place):
        return MoveFile(path, destination, diff if diff.hunks else None)
    return EditFile(path, diff=diff)


def _ends_section(line: str, dialect: Dialect) -> bool:
    return line.startswith("***" if dialect.skips_strays else _END_OF_PATCH)


def _hunks(body: list[str], dialect: Dialect) -> Iterator[Hunk]:
    lines: list[str] = []
    anchors: list[str] = []
    is_open = not dialect.skips_strays
    for line in (*body, "@@"):
        if line.startswith(("@@", _END_OF_FILE)):
            is_open = line.startswith("@@")
            if lines:
                yield Hunk(tuple(lines), tuple(anchors), at_end=not is_open)
                lines, anchors = [], []
            if is_open and (anchor := line[2:].strip() if dialect.skips_strays else line[3:].rstrip()):
                anchors.append(anchor)
        elif is_open and line.startswith((" ", "+", "-")):
            lines.append(line)
        elif is_open and not line and not dialect.skips_strays:
            lines.append(" ")
