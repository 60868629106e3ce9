"""What a call did to the guarded files, as opposed to what it was predicted to do."""

from msgspec import Struct

from hookd.model.effects import Action, FileEffect, Run, TreeOperation


class Version(Struct, frozen=True, gc=False):
    """One file at one time."""

    stamp: tuple[int, ...]
    mode: int
    digest: str | None  # of its kept copy; None if there is none
    is_settled: bool  # False while it could still change without changing its stamp

    def is_like(self, other: "Version") -> bool:
        if self.digest and other.digest:
            return (self.digest, self.mode) == (other.digest, other.mode)
        return self.stamp == other.stamp


class Change(Struct, frozen=True):
    path: str
    action: Action
    before: Version | None = None


class CallInFlight(Struct, frozen=True, kw_only=True):
    """All that is kept about a call between the event before it and the event after it."""

    command: str  # or the tool's name. It is not redacted: `label_of` is for showing it.
    started: float = 0.0  # when it was judged, by the wall clock
    folders: tuple[str, ...] = ()  # whose profiles say what is guarded
    is_exact: bool = False  # a file tool, which changes only what is predicted
    is_understood: bool = False  # it runs no script, and each file that it changes is predicted
    lingers: bool = False  # it starts something with `&`
    runs: tuple[Run, ...] = ()
    scripts: frozenset[str] = frozenset()
    tree_operations: frozenset[TreeOperation] = frozenset()
    predicted: frozenset[str] = frozenset()
    writes: tuple[FileEffect, ...] = ()  # without their content
    moves: tuple[FileEffect, ...] = ()  # Afterwards they cannot be worked out, since their sources are gone.
    foreseen: frozenset[str] = frozenset()  # fingerprints of the new texts that were judged before it
    creates: frozenset[str] = frozenset()
    others_work: frozenset[str] = frozenset()  # others' files that it changes in the session's own folders
    excused: frozenset[tuple[str, str]] = frozenset()  # rule and path of findings that did not stop it


class Observation(Struct, frozen=True):
    changes: tuple[Change, ...] = ()
    own: CallInFlight | None = None  # the call that this event ends
    others: tuple[CallInFlight, ...] = ()  # overlapping and background calls
    is_complete: bool = False  # every guarded file was compared
    is_truncated: bool = False  # there were too many

    @property
    def calls(self) -> tuple[CallInFlight, ...]:
        """Those that may be behind the changes."""
        return (self.own, *self.others) if self.own else self.others
