"""What `hookd audit` and `hookd reflect` need of a client: its past sessions, its rule files and its memories."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from msgspec import Struct

from hookd.host import Host
from hookd.model.events import Event, Outcome
from hookd.model.places import Places


class BaseStep(Struct):
    agent: str
    line: int


class Called(BaseStep):
    event: Event  # as a hook would have had it before the call
    time: float
    outcome: Outcome | None = None  # None for a call that was refused or cut short
    branch: str = ""  # the one that was checked out, where the transcript says


class Attached(BaseStep):
    path: str


class RuleLoaded(BaseStep):
    path: str
    id: str
    time: float


class Compacted(BaseStep):
    """What came before `line` has left the context."""


Step = Called | Attached | RuleLoaded | Compacted


class Feedback(NamedTuple):
    """A correction that the user has given the agent."""

    description: str
    text: str


class History(Protocol):
    """One transcript, read once."""

    skipped: Counter[str]  # `broken` lines, `unknown` rows and `invalid` calls

    def calls(self) -> Iterator[tuple[str, float]]:
        """Only the id and time of each, which is much quicker than `steps`."""

    def steps(self) -> Iterator[Step]:
        """A call comes where it ended."""


class Histories(Protocol):
    rules_folder: str  # in a project

    def folder(self, places: Places) -> str:
        """The one that holds every transcript."""

    def transcripts_at(self, path: str) -> Iterator[str]:
        """Those in a folder, or a session's own with those of its subagents."""

    def start_folder(self, transcript: str) -> str:
        """Where its session started. Empty if it does not say."""

    def read(self, file: BinaryIO) -> History: ...

    def ending_of(self, event: Event, outcome: Outcome) -> Event:
        """What the client sent once the call that `event` announces had ended."""

    def scoped_rules(self, project: str, host: Host) -> list[str]:
        """The project's rule files that load only for some paths."""

    def rules_covering(self, path: str, start: str, host: Host) -> list[str]:
        """The rule files that load on demand for `path`, in a session that began in `start`."""

    def memory_files(self, project: str, places: Places) -> list[Path]: ...

    def feedback_in(self, memory: str) -> Feedback | None:
        """None for the text of any other kind of memory."""
