"""What judging returns: findings, and the changes that the daemon's loop has to make."""

from msgspec import Struct

from hookd.config.records import LastGood
from hookd.engine.entries import entry_for
from hookd.engine.forecast import Forecast
from hookd.model.effects import Effect
from hookd.model.events import Event, Moment
from hookd.model.findings import Audience, Decision, Finding, Hold, Keep, strictest
from hookd.model.launches import Launch
from hookd.model.observed import Watch
from hookd.model.session import Forget, Remember
from hookd.store.ledger import Entry

DEADLINE_SECONDS = 5.0


class Verdict(Struct):
    findings: list[Finding] = []
    entry_of: dict[Finding, Entry] = {}
    notices: list[Finding] = []  # for the user, and not for the ledger
    contexts: list[str] = []  # for the model, and not for the ledger
    stand_ins: dict[str, str] = {}  # for contexts that may not fit
    facts: list[Remember | Forget] = []
    good_settings: list[LastGood] = []
    holds: list[Hold] = []
    keeps: list[Keep] = []
    launches: list[Launch] = []  # run these, and judge again with their output
    watch: Watch | None = None
    is_lifted: bool = False  # by a person's exception
    forecast: Forecast | None = None
    project: str = ""
    effects: list[Effect] = []

    @classmethod
    def of(cls, finding: Finding, event: Event) -> "Verdict":
        return cls([finding], {finding: entry_for(finding, event)})

    @property
    def decision(self) -> Decision | None:
        return strictest(self.findings) if self.findings else None

    @property
    def is_denied(self) -> bool:
        return self.decision is Decision.DENY

    @property
    def is_asked(self) -> bool:
        return self.decision is Decision.ASK

    def entry_ids(self) -> dict[str, str]:
        """For each path, the ledger entry that tells of it."""
        return {path: entry.line.id for finding, entry in reversed(self.entry_of.items()) for path in finding.paths}


def failure(event: Event, rule: str, cause: str) -> Finding:
    """hookd could not tell. Before a call that is never a pass."""
    if event.moment is Moment.BEFORE_CALL:
        remedy = "Try the call in smaller or simpler steps."
        return Finding(None, f"this call could not be checked: {cause}", remedy, Decision.ASK, rule=rule)
    problem = f"this {event.name} event could not be checked: {cause}"
    return Finding(None, problem, decision=Decision.WARN, audience=Audience.BOTH, rule=rule)


def overran(event: Event) -> Finding:
    return failure(event, "limits", f"it took more than {DEADLINE_SECONDS:g} seconds")
