"""Everything in the state folder that the pipeline writes to."""

from collections.abc import Iterable

import structlog

from hookd.host.saving import make_private_folder
from hookd.model.client import Client
from hookd.model.places import Places
from hookd.store import ledger, outcomes
from hookd.store.database import Database
from hookd.store.overrides import Overrides
from hookd.store.sessions import StoredSessions
from hookd.store.tool_calls import ToolCalls

log = structlog.get_logger()


class Store:
    def __init__(self, client: Client, places: Places) -> None:
        make_private_folder(places.state)
        self._places = places
        self.database = Database(places.database)
        self.sessions = StoredSessions(self.database)
        self.overrides = Overrides(self.database)
        self.tool_calls = ToolCalls(client, places)

    @property
    def problem(self) -> str | None:
        """What the user has to hear about the database."""
        path = self._places.database
        if fault := self.database.fault:
            return f"{path} cannot be written ({fault}), so sessions, refusals and pauses are not saved"
        if self.database.was_replaced:
            return f"{path} was corrupt and is set aside, so earlier sessions, refusals and pauses are forgotten"
        return None

    def append(self, entry: ledger.Entry) -> None:
        """Raises `OSError`."""
        ledger.append(entry, self._places.state)

    def append_outcomes(self, settled: Iterable[tuple[ledger.Ref, outcomes.Result]]) -> None:
        try:
            for ref, result in settled:
                line = outcomes.OutcomeRecord(outcomes.FORMAT_VERSION, ref.id, result)
                ledger.append_beside(ref.project, self._places.state, outcomes.FILE_NAME, line, outcomes.ROTATE_BYTES)
        except OSError as error:
            log.error("an outcome could not be written", cause=str(error))

    def tidy(self) -> None:
        self.sessions.tidy()
        try:
            self.tool_calls.save()
        except OSError as error:
            log.error("the count of tool calls could not be saved", cause=str(error))

    def close(self) -> None:
        self.tidy()
        self.database.close()
