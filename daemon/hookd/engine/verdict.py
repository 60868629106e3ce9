"""What judging returns: findings, and the changes that the pipeline has to make."""

from msgspec import Struct
from msgspec.structs import replace

from hookd.config.records import LastGood
from hookd.model.client import Reply
from hookd.model.effects import Effect
from hookd.model.events import Event, Moment
from hookd.model.findings import Approve, Audience, Context, Decision, Finding, Hold, Keep, Rewrite, new_id, strictest
from hookd.model.launches import Launch
from hookd.model.observed import CallInFlight
from hookd.model.session import Forget, Remember

DEADLINE_SECONDS = 5.0


class Verdict(Struct, frozen=True, kw_only=True):
    findings: tuple[Finding, ...] = ()
    paused: tuple[Finding, ...] = ()  # those that a pause took out of the reply
    allowed: tuple[Finding, ...] = ()  # those that `hookd allow` did
    notices: tuple[Finding, ...] = ()  # for the user, and not for the ledger
    contexts: tuple[Context, ...] = ()  # for the model, and not for the ledger
    rewrites: tuple[Rewrite, ...] = ()  # of the call's result
    facts: tuple[Remember | Forget, ...] = ()
    good_settings: tuple[LastGood, ...] = ()
    holds: tuple[Hold, ...] = ()
    approvals: tuple[Approve, ...] = ()
    keeps: tuple[Keep, ...] = ()
    launches: tuple[Launch, ...] = ()  # run these, and judge again with their output
    call: CallInFlight | None = None  # before a call that may change something
    is_overridden: bool = False  # a pause or an `allow` covers this call
    was_question: bool = False  # its refusal stands for a question that the client cannot ask
    project: str = ""
    effects: tuple[Effect, ...] = ()

    @classmethod
    def of(cls, finding: Finding) -> "Verdict":
        return cls().with_finding(finding)

    @property
    def decision(self) -> Decision | None:
        return strictest(self.findings)

    @property
    def all_findings(self) -> tuple[Finding, ...]:
        """Those that the ledger gets."""
        return self.findings + self.paused + self.allowed

    @property
    def reply(self) -> Reply:
        return Reply(self.findings + self.notices, self.contexts, self.rewrites)

    def with_finding(self, finding: Finding) -> "Verdict":
        return replace(self, findings=(*self.findings, replace(finding, id=new_id())))

    def with_notices(self, *notices: Finding) -> "Verdict":
        return replace(self, notices=self.notices + notices)


def failure(event: Event, rule: str, cause: str) -> Finding:
    """hookd could not tell. Before a call that is never a pass."""
    if event.moment is Moment.BEFORE_CALL:
        remedy = "Try the call in smaller or simpler steps."
        return Finding(None, f"this call could not be checked: {cause}", remedy, Decision.ASK, rule=rule)
    problem = f"this {event.name} event could not be checked: {cause}"
    return Finding(None, problem, decision=Decision.WARN, audience=Audience.BOTH, rule=rule)


def overran(event: Event) -> Finding:
    return failure(event, "limits", f"it took more than {DEADLINE_SECONDS:g} seconds")
