"""The corrections that a user has given the agent, which its client keeps as memories."""

from pathlib import Path

from msgspec import Struct

from hookd import clients
from hookd.model.places import Places
from hookd.reports.lines import open_plain
from hookd.reports.rows import clean

MAX_BYTES = 1 << 16


class Memory(Struct):
    name: str
    description: str
    text: str


def feedback_for(project: str, places: Places) -> list[Memory]:
    try:
        return list(filter(None, map(_read, clients.past_sessions().memory_files(project, places))))
    except OSError:
        return []


def _read(path: Path) -> Memory | None:
    try:
        with open_plain(str(path.resolve())) as file:
            text = file.read(MAX_BYTES).decode("utf-8-sig", "replace").replace("\r\n", "\n")
    except OSError:
        return None
    if (feedback := clients.past_sessions().feedback_in(text)) is None:
        return None
    return Memory(clean(path.name), _one_line(feedback.description).strip("\"'"), _one_line(feedback.text))


def _one_line(text: str) -> str:
    return clean(" ".join(text.split()))
