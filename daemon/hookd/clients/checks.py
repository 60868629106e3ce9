"""What a check of `hookd doctor` has to say, and the checks that each client provides."""

from collections.abc import Iterator
from enum import StrEnum
from typing import Protocol

from msgspec import Struct

REINSTALL = "Run `hookd install`."


class Status(StrEnum):
    OK = "ok"
    NOTE = "note"
    WARN = "warn"
    FAIL = "fail"


class Result(Struct, frozen=True):
    status: Status
    message: str
    fix: str = ""


class Checks(Protocol):
    """Of a session that would start in the current folder."""

    def hooks(self) -> Iterator[Result]:
        """Whether hookd's entries are loaded, and whole."""

    def settings(self) -> Iterator[Result]:
        """Whether anything in the client's files switches them off."""

    def program(self) -> Iterator[Result]:
        """The client's version, and how this user starts it."""

    def probes(self) -> Iterator[Result]:
        """Sends the calls of `engine.probe` through the entries."""

    def other_hooks(self) -> Iterator[Result]:
        """Other people's hooks that get lost, or get a call past hookd."""

    def search_tool(self) -> Iterator[Result]:
        """Nothing if the agent has a tool of its own for searching files."""


def ok(message: str) -> Result:
    return Result(Status.OK, message)


def note(message: str, fix: str = "") -> Result:
    return Result(Status.NOTE, message, fix)


def warn(message: str, fix: str) -> Result:
    return Result(Status.WARN, message, fix)


def fail(message: str, fix: str) -> Result:
    return Result(Status.FAIL, message, fix)
