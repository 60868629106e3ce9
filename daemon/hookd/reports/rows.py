"""A ledger line as a reader finds it, and as it is safe to show."""

import os
import re

from msgspec import Struct

from hookd import clients
from hookd.analysis.redaction.text import redact
from hookd.model.paths import is_within, relative
from hookd.model.text import printable, shorten

BY_A_PERSON = frozenset({"allow", "pause", "resume", "undo"})
MAX_SHOWN_CHARACTERS = 4096

_WORKTREE_FOLDERS = filter(None, (clients.client(name).worktree_folder for name in clients.NAMES))
_CLIENT_WORKTREE = re.compile(f"^(?:{'|'.join(map(re.escape, _WORKTREE_FOLDERS))})/[^/]+/")


class Row(Struct, gc=False):
    v: int | None = None
    id: str | None = None
    time: str | None = None
    client: str | None = None
    session: str | None = None
    agent: str | None = None
    event: str | None = None
    tool: str | None = None
    rule: str | None = None
    decision: str | None = None
    project: str | None = None
    path: str | None = None
    command: str | None = None
    message: str | None = None

    @property
    def sender(self) -> str | None:
        """A session's line that names no client is from when hookd knew only one."""
        return self.client or (clients.DEFAULT if self.session else None)


class Case(Row, gc=False):
    """A row with its outcome, ready to show: every string is printable and redacted."""

    file: str | None = None  # `path`, relative to the project
    outcome: str | None = None
    mistake: bool = False

    @property
    def subject(self) -> str:
        """A command says more than `.`, the project as a whole."""
        return (self.file != "." and self.file) or self.command or self.file or self.message or ""


def clean(text: str) -> str:
    return printable(shorten(redact(text[: MAX_SHOWN_CHARACTERS * 2]), MAX_SHOWN_CHARACTERS))


def shorten_start(path: str, limit: int) -> str:
    """Shorten a path from the start, since its end says the most."""
    return path if len(path) <= limit else f"…{path[1 - limit :]}"


def in_project(path: str, *roots: str | None) -> str:
    """The path relative to the first root that holds it, or else as it is. The root itself is the empty string."""
    path = os.path.normpath(path)
    for root in roots:
        folder = root.rstrip("/") if root else ""
        if folder and is_within(path, folder):
            path = relative(path, folder)
            break
    if path.startswith("."):
        return "" if path == "." else _CLIENT_WORKTREE.sub("", f"{path}/").rstrip("/")
    return path
