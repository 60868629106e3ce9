"""Apply `hookd pause` and `hookd allow` to a verdict. What they cover leaves the reply, and stays in the ledger."""

import time

from msgspec.structs import replace

from hookd.engine.verdict import Verdict
from hookd.model.events import Event, Moment
from hookd.model.findings import Decision, Finding, notice
from hookd.model.session import Fact, Remember, Session
from hookd.store.overrides import Overrides

# Otherwise the agent could make a pause last for ever.
NEVER_PAUSED = "self-protect"


def apply_overrides(verdict: Verdict, overrides: Overrides, event: Event, session: Session) -> Verdict:
    if until := overrides.paused_until:
        paused = tuple(finding for finding in verdict.findings if finding.rule != NEVER_PAUSED)
        verdict = _with_pause_notice(replace(_without(paused, verdict), paused=paused), until, session)
    refusing = refusals(verdict, event)
    # A file that cannot be copied gives its finding only later, when the journal has tried.
    may_be_refused = refusing or any(keep.otherwise for keep in verdict.keeps)
    if may_be_refused and overrides.use_allow(event, {finding.rule for finding in refusing}):
        verdict = replace(_without(refusing, verdict), allowed=refusing)
    return verdict


def refusals(verdict: Verdict, event: Event) -> tuple[Finding, ...]:
    """The findings that keep a call from running."""
    if event.moment is not Moment.BEFORE_CALL:
        return ()
    return tuple(finding for finding in verdict.findings if finding.decision is not Decision.WARN)


def _without(overridden: tuple[Finding, ...], verdict: Verdict) -> Verdict:
    """The check after the call must not raise the same objections again."""
    call = verdict.call
    if call:
        excused = {(finding.rule, path) for finding in overridden for path in finding.paths}
        still_asked = frozenset(asked for asked in call.questions if (asked.rule, asked.path) not in excused)
        call = replace(call, excused=call.excused | excused, questions=still_asked)
    findings = tuple(finding for finding in verdict.findings if finding not in overridden)
    return replace(verdict, findings=findings, call=call, is_overridden=True)


def _with_pause_notice(verdict: Verdict, until: float, session: Session) -> Verdict:
    told = Remember(Fact.TOLD, f"paused until {until}")
    if told in session.facts:
        return verdict
    clock = time.strftime("%H:%M", time.localtime(until))
    reminder = notice("pause", f"the rules are paused until {clock}. `hookd resume` ends that")
    return replace(verdict, facts=(*verdict.facts, told)).with_notices(reminder)
