"""One past call, put to the engine as the daemon would have put it."""

from msgspec import Struct

from hookd.config.registry import RESERVED_NAMES, policies
from hookd.engine.call import Call
from hookd.engine.judge import judge
from hookd.engine.lowering import effects_of
from hookd.engine.reading import files_seen
from hookd.engine.verdict import Verdict
from hookd.engine.watching import origins
from hookd.model.effects import Effect, FileEffect
from hookd.model.events import EditFile, Event, Moment, Outcome, RunShell, WriteFile
from hookd.model.findings import Audience, Decision
from hookd.model.session import Fact, Forget, Remember, Session
from hookd.reports.audit.machine import PastHost
from hookd.reports.audit.settings import PastSettings
from hookd.store.ledger import Line

AFTERWARDS = "afterwards"  # in the place of a decision: the call runs, and the agent is told to mend its result


class Judged(Struct):
    findings: dict[str, tuple[str, Line]]  # by rule, its strictest decision
    is_complete: bool  # no limit was met
    facts: list[Remember | Forget]
    finished: Call | None = None  # for a call that ran

    @property
    def is_stopped(self) -> bool:
        return any(decision in (Decision.DENY, Decision.ASK) for decision, _ in self.findings.values())


def judge_call(
    event: Event, outcome: Outcome | None, session: Session, host: PastHost, settings: PastSettings
) -> Judged:
    with host.files.pinned(_texts_before(event, outcome, host)):
        before = judge(event, session, host, settings)
        is_complete = all(finding.rule != "limits" for finding in before.findings)
        judged = Judged(_findings(before), is_complete, before.facts)
        if outcome is None or not is_complete:
            return judged
        ended = host.client.ending_of(event, outcome)
        call = judged.finished = Call(ended, _effects(ended, before.effects, host), session, host, lambda _: False)
        call.zones = host.zones
        if not (call.changes and settings.checks_afterwards()):  # a second judgement would add only these facts
            judged.facts += [Remember(Fact.READ, path, event.agent) for path in files_seen(ended, call.effects, host)]
            with host.files.pinned({}):
                judged.facts += origins(call)
            return judged
        written = _texts_after(call)
    with host.files.pinned(written):
        after = judge(ended, session, host, settings)
    judged.facts += after.facts
    for rule, (decision, line) in _findings(after).items():
        if not _compares_with_copies(rule):
            judged.findings.setdefault(rule, (decision if decision == Decision.WARN else AFTERWARDS, line))
    return judged


def _texts_before(event: Event, outcome: Outcome | None, host: PastHost) -> dict[str, str | None]:
    """Otherwise a file that the call made would count as one that it overwrote unread."""
    if not (outcome and isinstance(event.request, WriteFile | EditFile)):
        return {}
    path = host.resolve(event.request.path, host.cwd)
    starts_empty = isinstance(event.request, EditFile) and any(not one.old for one in event.request.replacements)
    if outcome.created or starts_empty:
        return {path: None}
    # A file that is gone stays gone: a shell command that read it gets no credit for that either.
    return {path: outcome.original} if outcome.original is not None and host.files.is_file(path) else {}


def _texts_after(call: Call) -> dict[str, str | None]:
    texts = {} if call.is_shell else {change.path: call.results.text(change.path) for change in call.changes}
    return {path: text for path, text in texts.items() if text is not None}


def _effects(ended: Event, foreseen: list[Effect], host: PastHost) -> list[Effect]:
    """A command's success can make a read or a write certain."""
    files = (effect for effect in foreseen if type(effect) is FileEffect and not effect.certain)
    is_open = any(effect.shown or effect.changes for effect in files)
    return effects_of(ended, host) if is_open and isinstance(ended.request, RunShell) else foreseen


def _findings(verdict: Verdict) -> dict[str, tuple[str, Line]]:
    """Of each rule, the first that the model would have been told."""
    found: dict[str, tuple[str, Line]] = {}
    for finding, entry in verdict.entry_of.items():
        if finding.rule not in RESERVED_NAMES and finding.audience is not Audience.USER:
            found.setdefault(finding.rule, (finding.decision.value, entry.line))
    return found


def _compares_with_copies(rule: str) -> bool:
    """After a call such a policy needs the daemon's scan from before it, and the past has none."""
    return rule in policies() and Moment.CHANGE_SEEN in policies()[rule].checks
