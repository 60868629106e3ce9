"""Put a verdict on disk before its reply goes out. A failure here is reported, and never opens the guard."""

import structlog

from hookd.common.files import make_private_folder
from hookd.common.places import Places
from hookd.config.layers import Layers
from hookd.engine.verdict import Verdict
from hookd.model.events import Event, Moment
from hookd.model.findings import Finding, notice
from hookd.server.outcomes import Outcomes, Settled
from hookd.state import ledger, sequels
from hookd.state.copies import Copies
from hookd.state.database import Database
from hookd.state.exceptions import Exceptions
from hookd.state.sessions import Sessions
from hookd.state.tool_calls import ToolCalls

log = structlog.get_logger()


class Books:
    def __init__(self, places: Places, settings: Layers) -> None:
        make_private_folder(places.state)
        self._places = places
        self._settings = settings
        self._database = Database(places.database)
        self.sessions = Sessions(self._database)
        self.copies = Copies(self._database)
        self.exceptions = Exceptions(self._database)
        self.outcomes = Outcomes()
        self._calls = ToolCalls(places)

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
        return []

    def append(self, entry: ledger.Entry) -> None:
        ledger.append(entry, self._places.state)

    def settle(self, settled: Settled) -> None:
        try:
            for ref, result in settled:
                line = sequels.Sequel(sequels.FORMAT_VERSION, ref.id, result)
                ledger.append_beside(ref.project, self._places.state, sequels.FILE_NAME, line, sequels.ROTATE_BYTES)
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
        self._database.connection.close()

    def _save_settings(self, verdict: Verdict) -> None:
        try:
            for hold in verdict.holds:
                self._settings.hold(hold)
            for version in verdict.good_settings:
                self._settings.remember(version)
        except OSError as error:
            log.error("a version of the settings could not be kept", cause=str(error))
