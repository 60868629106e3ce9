"""What a call did to files, as opposed to what it was predicted to do."""

from collections.abc import Collection, Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct
from msgspec.structs import replace

from hookd.model.effects import Action, FileEffect, Run, TreeOperation

if TYPE_CHECKING:
    from hookd.host.budget import Budget

MAX_TEXT_BYTES = 4 << 20
# The revision of a session that has changed nothing since it began.
FIRST_REVISION = "first"


class Content(Protocol):
    def read(self, budget: "Budget") -> bytes | None: ...


class Version(Struct, frozen=True):
    """A file as it was."""

    mode: int
    size: int
    content: Content | None  # None if the journal does not hold it

    def text(self, budget: "Budget") -> str | None:
        data = self.content.read(budget) if self.content and self.size <= MAX_TEXT_BYTES else None
        return None if data is None else data.decode(errors="surrogateescape")


class Change(Struct, frozen=True):
    path: str
    action: Action
    before: Version | None = None


class PastChange(Struct, frozen=True):
    sessions: frozenset[str]  # several where their calls overlapped
    before: str | None  # git's id for the content; None where there was no file
    after: str | None


class Authors(Protocol):
    """The journal's record of which session changed which file."""

    def paths_changed_by(self, sessions: Collection[str]) -> set[str]: ...

    def changes_to(self, paths: Iterable[str]) -> dict[str, list[PastChange]]:
        """Newest first."""


class Fate(StrEnum):
    DELETED = "deleted"
    EMPTIED = "emptied"
    REVERTED = "reverted"  # to a version that git holds


class LostWork(Struct, frozen=True):
    """An unsaved file, or a repository with unpushed commits, that a call destroyed without naming it."""

    call_id: str  # the journal's
    culprit: str  # the call, as a message names it
    path: str
    fate: Fate
    is_held: bool  # an undo brings it back
    in_background: bool = False  # so a person may have done it
    commits: int = 0  # for a repository


class Question(Struct, frozen=True):
    """A file tool's change that a rule put to a person. If the call then ran, the answer was yes."""

    rule: str
    path: str
    change: str  # its digest


class CallInFlight(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """All that is kept about a call between the event before it and the event after it."""

    command: str  # or the tool's name. It is not redacted: `label_of` is for showing it.
    started: float = 0.0  # when it was judged, by the wall clock
    folders: tuple[str, ...] = ()  # whose profiles say what is guarded
    settings: int = 0  # the fingerprint of the settings files in force for it
    is_exact: bool = False  # a file tool, which changes only what is predicted
    is_understood: bool = False  # it is expected to change only what is predicted
    may_write: bool = True  # False for a shell command that is known to be read-only
    is_hookds: bool = False  # a linter or a gate
    lingers: bool = False  # it starts something with `&`
    runs: tuple[Run, ...] = ()
    scripts: frozenset[str] = frozenset()
    tree_operations: frozenset[TreeOperation] = frozenset()
    predicted: frozenset[str] = frozenset()
    named: frozenset[str] = frozenset()  # those of `predicted` that it spells out
    mentioned: frozenset[str] = frozenset()  # what its own words name, to any program; not what its scripts do
    expendable: frozenset[str] = frozenset()  # unsaved files that it backs up or compresses, and the session's own
    writes: tuple[FileEffect, ...] = ()  # without their content
    moves: tuple[FileEffect, ...] = ()  # Afterwards they cannot be worked out, since their sources are gone.
    foreseen: frozenset[str] = frozenset()  # fingerprints of the new texts that were judged before it
    creates: frozenset[str] = frozenset()
    others_work: frozenset[str] = frozenset()  # others' files that it changes in the session's own folders
    excused: frozenset[tuple[str, str]] = frozenset()  # rule and path of findings that did not stop it
    questions: frozenset[Question] = frozenset()

    def also_changing(self, paths: Iterable[str]) -> "CallInFlight":
        return replace(self, predicted=self.predicted.union(paths))


class EndedCall(Struct, frozen=True):
    """How far the record of a call can be relied on."""

    id: str  # the journal's
    root: str  # of its project
    is_fully_recorded: bool  # it is over, and changed nothing in the project but what is recorded
    doubt: str | None  # why its changes may be someone else's, such as "overlapped another"


class Observation(Struct, frozen=True):
    changes: tuple[Change, ...] = ()
    own: CallInFlight | None = None  # the call that this event ends
    others: tuple[CallInFlight, ...] = ()  # overlapping and background calls
    is_complete: bool = False  # every covered file was compared
    call_ids: tuple[str, ...] = ()  # the journal's, of the calls that made the changes
    losses: tuple[LostWork, ...] = ()
    ended: EndedCall | None = None

    @property
    def calls(self) -> tuple[CallInFlight, ...]:
        """Those that may be behind the changes."""
        return (self.own, *self.others) if self.own else self.others

    def joined(self, *more: "Observation") -> "Observation":
        both = self
        for other in more:
            both = Observation(
                changes=both.changes + other.changes,
                own=both.own or other.own,
                others=both.others + other.others,
                is_complete=both.is_complete or other.is_complete,
                call_ids=both.call_ids + other.call_ids,
                losses=both.losses + other.losses,
                ended=both.ended or other.ended,
            )
        return both

    def as_past(self) -> "Observation":
        """For a later event than the one that ended the call."""
        return replace(self, own=None, ended=None, others=self.calls if self.changes else (), is_complete=False)
