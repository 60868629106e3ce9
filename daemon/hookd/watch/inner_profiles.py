"""The profiles inside a project. A call waits for the search only where that is quick, or has never been made."""

from time import monotonic

from msgspec import Struct

from hookd.common.places import PROFILE_NAME
from hookd.config.scope import Area, Scope
from hookd.host import Host
from hookd.watch.scanner import Scanner

EVERY_CALL_SECONDS = 0.0005  # a search this quick is made for every call
WORTH_WAITING_SECONDS = 0.002
SHARE_OF_TIME = 0.005  # what slower ones may take
IDLE_SECONDS = 600


class _Search(Struct):
    scope: Scope
    found: list[str] = []
    took: float = 0
    made: float = 0
    wanted: float = 0

    @property
    def is_due(self) -> bool:
        return self.took <= EVERY_CALL_SECONDS or monotonic() >= self.made + self.took / SHARE_OF_TIME


class InnerProfiles:
    def __init__(self, scanner: Scanner) -> None:
        self._scanner = scanner
        self._searches: dict[str, _Search] = {}

    def of(self, project: str, host: Host) -> list[str]:
        search = self._searches.get(project) or _Search(Scope((Area(project, [PROFILE_NAME]),)))
        search.wanted, self._searches[project] = monotonic(), search
        if search.took <= WORTH_WAITING_SECONDS and search.is_due:
            self._search(project, search, host)
        return search.found

    def refresh(self, host: Host) -> None:
        """Make the slow searches between calls, for as long as their projects are worked on."""
        for project, search in list(self._searches.items()):
            if monotonic() > search.wanted + IDLE_SECONDS:
                self._searches.pop(project, None)
            elif search.took > WORTH_WAITING_SECONDS and search.is_due:
                self._search(project, search, host)

    def _search(self, project: str, search: _Search, host: Host) -> None:
        start = monotonic()
        search.found, _ = self._scanner.find(search.scope, project, host)
        search.made, search.took = start, monotonic() - start
