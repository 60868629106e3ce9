"""Apply a person's overrides to a verdict."""

import time
from collections.abc import Callable

from msgspec.structs import replace

from hookd.engine.verdict import Verdict
from hookd.model.events import Event, Moment
from hookd.model.findings import Decision, Finding, notice
from hookd.model.session import Fact, Remember, Session
from hookd.store.overrides import Overrides

# Otherwise the agent could make a pause last for ever.
NEVER_PAUSED = "self-protect"


def lift(event: Event, verdict: Verdict, overrides: Overrides, session: Session) -> None:
    """Lifted findings leave the reply, and stay in the ledger with the decision `paused` or `allowed`."""
    if until := overrides.paused_until:
        _lift(verdict, "paused", lambda finding: finding.rule != NEVER_PAUSED)
        if not session.knows(Fact.TOLD, subject := f"paused until {until}"):
            verdict.facts.append(Remember(Fact.TOLD, subject))
            clock = time.strftime("%H:%M", time.localtime(until))
            verdict.notices.append(notice("pause", f"the rules are paused until {clock}. `hookd resume` ends that"))
    if not verdict.findings or event.moment is not Moment.BEFORE_CALL:
        return
    refusing = [verdict.entry_of[finding] for finding in verdict.findings if finding.decision is not Decision.WARN]
    if not refusing:
        return
    if overrides.use_allow(event, {entry.line.rule for entry in refusing}):
        _lift(verdict, "allowed", lambda finding: finding.decision is not Decision.WARN)
    else:
        overrides.note_refusal(event, refusing)
        line = refusing[0].line
        verdict.notices.append(notice(line.rule, f"`hookd allow {line.id}` lets this call through once"))


def _lift(verdict: Verdict, decision: str, applies: Callable[[Finding], bool]) -> None:
    lifted = list(filter(applies, verdict.findings))
    for finding in lifted:
        entry = verdict.entry_of[finding]
        verdict.entry_of[finding] = replace(entry, line=replace(entry.line, decision=decision))
    verdict.findings = [finding for finding in verdict.findings if finding not in lifted]
    verdict.is_lifted = True
    if verdict.watch:
        excused = {(finding.rule, path) for finding in lifted for path in finding.paths}
        suspect = replace(verdict.watch.suspect, excused=verdict.watch.suspect.excused | excused)
        verdict.watch = replace(verdict.watch, suspect=suspect)
