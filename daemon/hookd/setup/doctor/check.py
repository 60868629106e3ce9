"""What a check has to say."""

from enum import StrEnum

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


def ok(message: str) -> Result:
    return Result(Status.OK, message)


def note(message: str, fix: str = "") -> Result:
    return Result(Status.NOTE, message, fix)


def warn(message: str, fix: str) -> Result:
    return Result(Status.WARN, message, fix)


def fail(message: str, fix: str) -> Result:
    return Result(Status.FAIL, message, fix)
