"""Changed files that are known only by name so far, since there were too many to read at once.

Each has its place among the transitions already, so a call that begins meanwhile does not get its change.
"""

import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from msgspec import Struct

from hookd.journal.transitions import Transitions
from hookd.model.paths import name_of, parent, upwards
from hookd.model.places import PROFILE_NAMES

FILES_AT_ONCE = 50


class Waiting(Struct, frozen=True, gc=False):
    place: int  # the id that its transition will have
    arrived: float  # when a folder above it appeared


class Postponed:
    def __init__(self, transitions: Transitions) -> None:
        self.files: dict[str, Waiting] = {}
        self._transitions = transitions
        self._folders: dict[str, int] = {}  # those above the files, each with the first place below it
        self._to_read_first = math.inf

    @contextmanager
    def allowed(self) -> Iterator[None]:
        """Only with inotify, which tells if a file changes again while it waits."""
        self._to_read_first = FILES_AT_ONCE
        try:
            yield
        finally:
            self._to_read_first = math.inf

    @property
    def is_allowed(self) -> bool:
        return self._to_read_first < math.inf

    def takes(self, path: str, arrived: float = 0.0) -> bool:
        """Postpone a file, unless it is one of the first few."""
        self._to_read_first -= 1
        if self._to_read_first >= 0 or name_of(path) in PROFILE_NAMES:
            return False
        place = self._transitions.reserve(path)
        self.files[path] = Waiting(place, arrived)
        for folder in upwards(parent(path)):
            if folder in self._folders:
                break
            self._folders[folder] = place
        return True

    def first_place_among(self, paths: Iterable[str]) -> float:
        """Of the files that wait at or below these paths. It is infinite if there is none."""
        places = (self.files[path].place if path in self.files else self._folders.get(path) for path in paths)
        return min(filter(None, places), default=math.inf)

    def between(self, after: int, until: int) -> list[str]:
        return [path for path, waiting in self.files.items() if after < waiting.place <= until]

    def remove(self, paths: Iterable[str]) -> None:
        for path in paths:
            del self.files[path]
            self._transitions.cancel(path)
        if not self.files:
            self._folders.clear()
