"""Apply `hookd pause` and `hookd allow` to a verdict. What they cover leaves the reply, and stays in the ledger."""

import time

from msgspec.structs import replace

from hookd.engine.verdict import Verdict
from hookd.host import Host
from hookd.model.events import Event, Moment
from hookd.model.findings import Decision, Finding, Keep, notice
from hookd.model.paths import is_within
from hookd.model.session import Fact, Remember, Session
from hookd.store.fingerprints import grants_for
from hookd.store.overrides import Overrides
from hookd.store.pauses import PauseScope

# Otherwise the agent could make a pause last for ever.
NEVER_PAUSED = "self-protect"


def apply_overrides(verdict: Verdict, overrides: Overrides, event: Event, session: Session, host: Host) -> Verdict:
    for scope, until in pauses_over(event, overrides, host).items():
        paused = tuple(finding for finding in verdict.findings if _is_paused(finding, scope, host))
        verdict = replace(_without(paused, verdict), paused=verdict.paused + paused, is_overridden=True)
        verdict = _with_pause_notice(verdict, scope, until, session)
    verdict = _without_granted(verdict, event, session)
    refusing = refusals(verdict, event)
    # A file that cannot be copied gives its finding only later, when the journal has tried.
    may_be_refused = refusing or any(keep.otherwise for keep in verdict.keeps)
    if may_be_refused and overrides.use_allow(event, {finding.rule for finding in refusing}):
        verdict = replace(_without(refusing, verdict), allowed=verdict.allowed + refusing, is_overridden=True)
    return verdict


def pauses_over(event: Event, overrides: Overrides, host: Host) -> dict[PauseScope, float]:
    """The pauses that cover an event, each with the time of its end."""
    return {
        scope: until
        for scope, until in overrides.pauses.active.items()
        if scope.session in ("", event.session) and (not scope.project or _is_in(scope.project, host.cwd, host))
    }


def refusals(verdict: Verdict, event: Event) -> tuple[Finding, ...]:
    """The findings that keep a call from running."""
    if event.moment is not Moment.BEFORE_CALL:
        return ()
    return tuple(finding for finding in verdict.findings if finding.decision is not Decision.WARN)


def _is_in(project: str, path: str, host: Host) -> bool:
    return is_within(host.in_main_checkout(path), project)


def _is_paused(finding: Finding, scope: PauseScope, host: Host) -> bool:
    """One project's pause leaves the files of other projects guarded."""
    if finding.rule == NEVER_PAUSED:
        return False
    outside = (path for path in finding.paths if scope.project and not _is_in(scope.project, path, host))
    return not any(host.checkout_of(path) or host.profile_folder(path) for path in outside)


def _without_granted(verdict: Verdict, event: Event, session: Session) -> Verdict:
    """Lift what `hookd allow --for-session` covers. The call's other findings stand."""

    def is_granted(finding: Finding | None) -> bool:
        if finding is None or finding.decision is Decision.WARN:
            return False
        return all(session.knows(Fact.GRANTED, grant) for grant in grants_for(finding, event))

    granted = tuple(filter(is_granted, verdict.findings))
    keeps = tuple(Keep(keep.path) if is_granted(keep.otherwise) else keep for keep in verdict.keeps)
    return replace(_without(granted, verdict) if granted else verdict, allowed=granted, keeps=keeps)


def _without(overridden: tuple[Finding, ...], verdict: Verdict) -> Verdict:
    """The check after the call must not raise the same objections again."""
    call = verdict.call
    if call:
        excused = {(finding.rule, path) for finding in overridden for path in finding.paths}
        still_asked = frozenset(asked for asked in call.questions if (asked.rule, asked.path) not in excused)
        call = replace(call, excused=call.excused | excused, questions=still_asked)
    findings = tuple(finding for finding in verdict.findings if finding not in overridden)
    return replace(verdict, findings=findings, call=call)


def _with_pause_notice(verdict: Verdict, scope: PauseScope, until: float, session: Session) -> Verdict:
    told = Remember(Fact.TOLD, f"paused until {until}")
    if told in session.facts:
        return verdict
    clock = time.strftime("%H:%M", time.localtime(until))
    reminder = notice("pause", f"the rules are paused{scope.phrase} until {clock}. `hookd resume` ends that")
    return replace(verdict, facts=(*verdict.facts, told)).with_notices(reminder)
