"""The steps of an undo, and what it cannot or will not do."""

import stat

from msgspec import Struct

from hookd.journal.history import PastCall
from hookd.journal.states import State
from hookd.journal.undo.disk import Present


class Step(Struct, gc=False):
    path: str
    present: Present
    target: State | None
    call: PastCall  # the last that changed the path; its journal records the step
    is_merged: bool = False
    source: str | None = None  # the file that is renamed to it, where no copy holds the content

    @property
    def now(self) -> State | None:
        return self.present.state

    @property
    def is_about_folders(self) -> bool:
        return all(state.is_folder for state in (self.now, self.target) if state)

    @property
    def is_mode_change(self) -> bool:
        now, target = self.now, self.target
        return bool(
            now and target and (stat.S_IFMT(now.mode), now.content) == (stat.S_IFMT(target.mode), target.content)
        )

    @property
    def replaces_file(self) -> bool:
        return bool(self.now and self.now.is_file and not self.is_mode_change)

    @property
    def replaces_unread(self) -> bool:
        return bool(self.now and self.now.is_unread and self.replaces_file)

    @property
    def writes_file(self) -> bool:
        return bool(self.target and self.target.is_file and not self.is_mode_change)


class Plan(Struct):
    """Each of the others gives a reason by path."""

    steps: dict[str, Step] = {}
    conflicts: dict[str, str] = {}  # With one of these, nothing is touched.
    left: dict[str, str] = {}  # not put back, while the rest is
    notes: dict[str, str] = {}  # no failure, but the user should know

    def leave(self, path: str, reason: str) -> None:
        """A file that was to be renamed to it stays too."""
        self.left[path] = reason
        step = self.steps.pop(path, None)
        if step and step.source in self.steps:
            assert step.source
            self.leave(step.source, "it holds the only copy of a file that cannot be put back")

    def settle_unheld(self, unheld: set[str], *, force: bool) -> None:
        """Content that no journal holds is replaced only by force."""
        while pending := unheld.intersection(self.steps).difference(step.source for step in self.steps.values()):
            for path in sorted(pending):
                if force:
                    self.notes[path] = "no copy can be kept of what was there, so that is gone for good"
                else:
                    self.leave(path, "no copy can be kept of what is there now. --force replaces it for good")
            unheld = unheld - pending
