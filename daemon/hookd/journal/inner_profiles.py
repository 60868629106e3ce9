"""The profiles inside a project. A call waits for the search only where that is quick, or has never been made."""

from time import monotonic

from msgspec import Struct

from hookd.config.scope import Area, Scope
from hookd.host import Host
from hookd.journal.scanner import Scanner, Search
from hookd.model.places import PROFILE_NAME

EVERY_CALL_SECONDS = 0.0005  # a search this quick is made for every call
WORTH_WAITING_SECONDS = 0.002
SHARE_OF_TIME = 0.005  # what slower ones may take
IDLE_SECONDS = 600


class _Survey(Struct):
    search: Search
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
        self._surveys: dict[str, _Survey] = {}

    def of(self, project: str, host: Host, *, may_be_old: bool) -> list[str]:
        if (survey := self._surveys.get(project)) is None:
            survey = self._surveys[project] = _Survey(Search(Scope((Area(project, [PROFILE_NAME]),)), project))
        survey.wanted = monotonic()
        if not (may_be_old and survey.made) and survey.took <= WORTH_WAITING_SECONDS and survey.is_due:
            self._make(survey, host)
        return survey.found

    def refresh(self, host: Host) -> None:
        """Search between calls too, for as long as a project is worked on."""
        for project, survey in list(self._surveys.items()):
            if monotonic() > survey.wanted + IDLE_SECONDS:
                self._surveys.pop(project, None)
            elif survey.is_due:
                self._make(survey, host)

    def _make(self, survey: _Survey, host: Host) -> None:
        start = monotonic()
        survey.found, _ = self._scanner.find(survey.search, host)
        survey.made, survey.took = start, monotonic() - start
