"""Put a verdict on disk. A failure here is reported, and never opens the guard."""

from collections.abc import Iterator, Mapping

import structlog
from msgspec.structs import replace

from hookd.config.layers import Layers
from hookd.engine.verdict import Verdict
from hookd.model.caching import BoundedDict
from hookd.model.client import Client
from hookd.model.events import SHOWN_MOMENTS, Event, Moment
from hookd.model.findings import Audience, Decision, Finding, notice
from hookd.pipeline.outcomes import OutcomeTracker
from hookd.pipeline.overrides import refusals
from hookd.store.ledger import Entry
from hookd.store.sessions import MAX_IN_MEMORY
from hookd.store.store import Store

log = structlog.get_logger()


class Recorder:
    def __init__(self, store: Store, settings: Layers) -> None:
        self.store = store
        self.outcomes = OutcomeTracker()
        self._settings = settings
        self._told = BoundedDict[str, str](MAX_IN_MEMORY)  # the store's problem that each session last heard of

    def record(self, client: Client, event: Event, verdict: Verdict, entries: Mapping[str, Entry]) -> list[Finding]:
        """Returns what the user has to hear about it."""
        if event.session:
            self.store.append_outcomes(self.outcomes.follow(event, verdict, entries))
            if event.moment is Moment.BEFORE_CALL and verdict.project:
                self.store.tool_calls.unsaved[verdict.project] += 1
        self._save_settings(verdict)
        notices = [*self._append(entries), *self._store_notices(event)]
        if event.request and (refusing := refusals(verdict, event)):
            self.store.overrides.note_refusal(event, refusing, entries)
            return [*_way_through(refusing[0], client, event, verdict), *notices]
        return notices

    def _append(self, entries: Mapping[str, Entry]) -> Iterator[Finding]:
        try:
            for entry in entries.values():
                self.store.append(entry)
        except OSError as error:
            log.error("the ledger could not be written", cause=str(error))
            yield notice("ledger", f"this finding could not be recorded: {error}")

    def _store_notices(self, event: Event) -> Iterator[Finding]:
        """Each session hears of a problem once, at an event whose reply is shown."""
        problem = self.store.problem
        if problem and event.moment in SHOWN_MOMENTS and self._told.get(event.session) != problem:
            self._told[event.session] = problem
            yield notice("hookd", problem)

    def _save_settings(self, verdict: Verdict) -> None:
        try:
            for hold in verdict.holds:
                self._settings.hold(hold)
            for approval in verdict.approvals:
                self._settings.approve(approval)
            for version in verdict.good_settings:
                self._settings.remember(version)
        except OSError as error:
            log.error("a version of the settings could not be kept", cause=str(error))


def _way_through(refusal: Finding, client: Client, event: Event, verdict: Verdict) -> Iterator[Finding]:
    """The `hookd allow` line. The model gets it only for a question that may reach the person in no other way."""
    line = f"`hookd allow {refusal.id}` lets this call through once"
    is_asked, shows_user = verdict.decision is Decision.ASK, client.capabilities.shows_user
    if verdict.was_question or (is_asked and not shows_user):
        problem = f"a person has to approve this. Unless there is another way, ask the user: {line}"
        yield replace(notice(refusal.rule, problem), audience=Audience.BOTH)
    elif shows_user and not (is_asked and event.is_attended):
        # An open prompt shows notices only after a yes, when there is nothing left to allow.
        yield notice(refusal.rule, line)
