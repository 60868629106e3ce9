"""Reads the `*** Begin Patch` format, in which Codex, Copilot CLI and OpenCode edit files."""

import re

from hookd.model.effects import Hunk
from hookd.model.events import DeleteFile, EditFile, MoveFile, Patch, WriteFile

_HEADER = re.compile(r"\s*\*\*\* (Add|Update|Delete) File:(.*)")
_MOVE = re.compile(r"\s*\*\*\* Move to:(.*)")


def parse_patch(text: str) -> Patch:
    """Raises ValueError for text that is no patch."""
    if "*** Begin Patch" not in text:
        raise ValueError("the patch has no `*** Begin Patch` line")
    sections: list[tuple[str, str, list[str]]] = []
    for line in text.replace("\r\n", "\n").split("\n"):
        if (header := _HEADER.match(line)) and header[2].strip():
            sections.append((header[1], header[2].strip(), []))
        elif line.strip() == "*** End Patch":
            sections.append(("", "", []))
        elif sections:
            sections[-1][2].append(line)
    if not (parts := tuple(_part(*section) for section in sections if section[0])):
        raise ValueError("the patch has no `*** Add File:`, `*** Update File:` or `*** Delete File:` line")
    return Patch(parts)


def _part(verb: str, path: str, body: list[str]) -> WriteFile | EditFile | DeleteFile | MoveFile:
    if verb == "Add":
        return WriteFile(path, "".join(f"{line[1:]}\n" for line in body if line.startswith("+")))
    if verb == "Delete":
        return DeleteFile(path)
    destination = next((move[1].strip() for line in body if (move := _MOVE.match(line))), "")
    return MoveFile(path, destination, _hunks(body)) if destination else EditFile(path, hunks=_hunks(body))


def _hunks(body: list[str]) -> tuple[Hunk, ...]:
    hunks: list[Hunk] = []
    lines: list[str] = []
    anchors: list[str] = []
    for line in [*body, "@@"]:
        if line.startswith(("@@", "*** End of File")) and lines:
            hunks.append(Hunk(tuple(lines), tuple(anchors), at_end=line.startswith("*")))
            lines, anchors = [], []
        if line.startswith("@@") and line[2:].strip():
            anchors.append(line[2:].removeprefix(" "))
        elif line[:1] in " +-":
            lines.append(line or " ")
    return tuple(hunks)
