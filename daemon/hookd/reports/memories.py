"""The corrections that a user has given Claude, which the client keeps as memories of type `feedback`."""

import re
from pathlib import Path

from msgspec import Struct

from hookd.clients.claude.folders import history_folder
from hookd.model.places import Places
from hookd.reports.lines import open_plain
from hookd.reports.rows import clean

MAX_BYTES = 1 << 16

_FRONT_MATTER = re.compile(r"---[ \t]*\n(.*?\n)---[ \t]*(?:\n|\Z)", re.DOTALL)
_IS_FEEDBACK = re.compile(r"""^[ \t]*type:[ \t]*["']?feedback["']?[ \t]*$""", re.MULTILINE)  # also under `metadata:`
_DESCRIPTION = re.compile(r"^description:[ \t]*(?:[>|][+-]?)?(.*(?:\n[ \t]+.*)*)", re.MULTILINE)


class Memory(Struct):
    name: str
    description: str
    text: str


def feedback_for(project: str, places: Places) -> list[Memory]:
    folder = Path(history_folder(places, project), "memory")
    try:
        return list(filter(None, map(_read, sorted(folder.glob("*.md")))))
    except OSError:
        return []


def _read(path: Path) -> Memory | None:
    try:
        with open_plain(str(path.resolve())) as file:
            text = file.read(MAX_BYTES).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except OSError:
        return None
    front = _FRONT_MATTER.match(text)
    if not front or not _IS_FEEDBACK.search(front[1]):
        return None
    described = _DESCRIPTION.search(front[1])
    description = _one_line(described[1]).strip("\"'") if described else ""
    return Memory(clean(path.name), description, _one_line(text[front.end() :]))


def _one_line(text: str) -> str:
    return clean(" ".join(text.split()))
