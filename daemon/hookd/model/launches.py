"""Programs that a policy wants run, and what came of them. Judging only asks; the daemon runs them."""

import shlex
from enum import Enum

from msgspec import Struct

from hookd.model.events import Moment
from hookd.model.text import shorten

# For all the programs of one event together. At no other moment may a program run.
MAX_PROGRAM_SECONDS = {Moment.AFTER_CALL: 60, Moment.FINISH: 600}


class Launch(Struct, frozen=True):
    """A check yields this. The daemon runs it and judges the event again, with its result in `call.outputs`."""

    arguments: tuple[str, ...]
    folder: str
    seconds: float
    files: tuple[str, ...] = ()  # files that it may rewrite; launches that share a file run in turn

    @property
    def command(self) -> str:
        return shlex.join(self.arguments)


class Ending(Enum):
    EXITED = "exited"
    NOT_STARTED = "not started"
    TIMED_OUT = "timed out"
    INTERRUPTED = "interrupted"  # the daemon is stopping


class Output(Struct, frozen=True):
    ending: Ending
    account: str  # such as "exited with status 1"
    passed: bool = False
    text: str = ""  # both streams, without escapes

    def excerpt(self, limit: int) -> str:
        """The start and the end of the text, since some programs put what matters first and others last."""
        if len(self.text) <= limit:
            return self.text
        head, tail = self.text[: limit // 2], self.text[-limit // 2 :]
        return "\n".join((head.rpartition("\n")[0] or head, "…", tail.partition("\n")[2] or tail))


def check_arguments(arguments: tuple[str, ...]) -> None:
    """Raise `ValueError` unless a table's `run` is a usable list of arguments."""
    if not arguments or not arguments[0]:
        raise ValueError('`run` needs a program, as in ["make", "check"]')
    if any("\0" in word for word in arguments):
        raise ValueError("`run` holds a NUL character")
    if " " in arguments[0] and "/" not in arguments[0].partition(" ")[0]:
        raise ValueError(f"`run` is not given to a shell: make each word of `{shorten(arguments[0], 40)}` an item")
