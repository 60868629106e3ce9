"""Put a verdict on disk before its reply goes out. A failure here is reported, and never opens the guard."""

import structlog

from hookd import clients
from hookd.config.layers import Layers
from hookd.engine.verdict import Verdict
from hookd.host.saving import make_private_folder
from hookd.model.caching import BoundedDict
from hookd.model.events import SHOWN_MOMENTS, Event, Moment
from hookd.model.findings import Finding, notice
from hookd.model.places import Places
from hookd.server.outcomes import Outcomes, Settled
from hookd.store import ledger
from hookd.store import outcomes as outcome_file
from hookd.store.copies import Copies
from hookd.store.database import Database
from hookd.store.overrides import Overrides
from hookd.store.sessions import MAX_IN_MEMORY, Sessions
from hookd.store.tool_calls import ToolCalls

log = structlog.get_logger()


class Books:
    def __init__(self, places: Places, settings: Layers) -> None:
        make_private_folder(places.state)
        self._places = places
        self._settings = settings
        self.database = Database(places.database)
        self.sessions = Sessions(self.database)
        self.copies = Copies(self.database)
        self.overrides = Overrides(self.database)
        self.outcomes = Outcomes()
        self._calls = ToolCalls(clients.client(), places)
        self._told = BoundedDict[str, str](MAX_IN_MEMORY)  # by session

    def record(self, event: Event, verdict: Verdict) -> list[Finding]:
        """Returns what the user has to hear about it."""
        if event.session:
            self.sessions.record(event, verdict.project, verdict.facts, verdict.findings)
            self.settle(self.outcomes.follow(event, verdict))
            if event.moment is Moment.BEFORE_CALL and verdict.project:
                self._calls.unsaved[verdict.project] += 1
        try:
            for entry in verdict.entry_of.values():
                self.append(entry)
        except OSError as error:
            log.error("the ledger could not be written", cause=str(error))
            return [notice("ledger", f"this finding could not be recorded: {error}")]
        finally:
            self._save_settings(verdict)
        return self._database_notices(event)

    def append(self, entry: ledger.Entry) -> None:
        ledger.append(entry, self._places.state)

    def settle(self, settled: Settled) -> None:
        try:
            for ref, result in settled:
                line = outcome_file.OutcomeRecord(outcome_file.FORMAT_VERSION, ref.id, result)
                ledger.append_beside(
                    ref.project, self._places.state, outcome_file.FILE_NAME, line, outcome_file.ROTATE_BYTES
                )
        except OSError as error:
            log.error("an outcome could not be written", cause=str(error))

    def tidy(self) -> None:
        self.sessions.tidy()
        try:
            self._calls.save()
        except OSError as error:
            log.error("the count of tool calls could not be saved", cause=str(error))

    def close(self) -> None:
        self.tidy()
        self.database.close()

    def _database_notices(self, event: Event) -> list[Finding]:
        """Each session hears of a fault once, at an event whose reply is shown."""
        problem = self._database_problem()
        if not problem or event.moment not in SHOWN_MOMENTS or self._told.get(event.session) == problem:
            return []
        self._told[event.session] = problem
        return [notice("hookd", problem)]

    def _database_problem(self) -> str | None:
        path = self._places.database
        if fault := self.database.fault:
            return f"{path} cannot be written ({fault}), so no copies are kept, and calls that need one get `ask`"
        if self.database.was_replaced:
            return f"{path} was corrupt and is set aside, so `hookd undo` no longer lists the copies from before"
        return None

    def _save_settings(self, verdict: Verdict) -> None:
        try:
            for hold in verdict.holds:
                self._settings.hold(hold)
            for version in verdict.good_settings:
                self._settings.remember(version)
        except OSError as error:
            log.error("a version of the settings could not be kept", cause=str(error))
