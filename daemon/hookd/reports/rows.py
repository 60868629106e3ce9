"""A ledger line as a reader finds it, and as it is safe to show."""

import math
import os
import re
import time
from datetime import datetime

from msgspec import Struct

from hookd.common.errors import HookdError
from hookd.common.paths import is_within, relative
from hookd.common.redact import redact
from hookd.common.text import printable, shorten

BY_A_PERSON = frozenset({"allow", "pause", "resume", "undo"})
DAY_SECONDS = 86400
NO_TIME = -math.inf
MAX_SHOWN_CHARACTERS = 4096

_LATEST = datetime(9000, 1, 1).timestamp()
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": DAY_SECONDS, "w": 7 * DAY_SECONDS}
_CLIENT_WORKTREE = re.compile(r"^\.claude/worktrees/[^/]+/")


class Row(Struct, gc=False):
    v: int | None = None
    id: str | None = None
    time: str | None = None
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


class Case(Row, gc=False):
    """Every string is printable and redacted."""

    file: str | None = None  # `path`, relative to the project
    outcome: str | None = None
    mistake: bool = False

    @property
    def subject(self) -> str:
        return self.file or self.command or self.message or ""


def clean(text: str) -> str:
    return printable(shorten(redact(text[: MAX_SHOWN_CHARACTERS * 2]), MAX_SHOWN_CHARACTERS))


def moment_of(text: str | None) -> float:
    """Seconds since the epoch. A time with no offset is local."""
    try:
        moment = datetime.fromisoformat(text or "").timestamp()
    except (ValueError, OverflowError):
        return NO_TIME
    return moment if 0 <= moment < _LATEST else NO_TIME


def parse_moment(text: str) -> float:
    """What a person gives for `--since` or `--until`."""
    if ago := re.fullmatch(r"(\d{1,6})([smhdw])", text):
        return time.time() - int(ago[1]) * _UNIT_SECONDS[ago[2]]
    if (moment := moment_of(text)) == NO_TIME:
        raise HookdError(f"{text!r} is not a time such as 2h, 7d, 2026-10-31 or 2026-10-31T14:00.")
    return moment


def in_project(path: str, *roots: str | None) -> str:
    """Relative to the first root that holds it, or else as it is. The root itself is the empty string."""
    path = os.path.normpath(path)
    for root in roots:
        if root and root != "/" and is_within(path, root := root.rstrip("/")):
            path = relative(path, root)
            break
    if path.startswith("."):
        return "" if path == "." else _CLIENT_WORKTREE.sub("", f"{path}/").rstrip("/")
    return path
