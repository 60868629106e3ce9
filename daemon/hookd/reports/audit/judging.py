"""One past call, put through the pipeline."""

from msgspec import Struct

from hookd import clients
from hookd.config.registry import RESERVED_NAMES, policies
from hookd.engine.prediction import Prediction
from hookd.engine.verdict import Verdict
from hookd.model.events import EditFile, Event, Moment, Outcome, WriteFile
from hookd.model.findings import Audience, Decision
from hookd.model.session import Forget, Remember, Session
from hookd.pipeline.entries import entry_for
from hookd.pipeline.pipeline import Pipeline
from hookd.pipeline.runner import InlineRunner
from hookd.reports.audit.machine import PastHost
from hookd.reports.audit.settings import PastSettings
from hookd.store.ledger import Line
from hookd.store.sessions import Sessions

AFTERWARDS = "afterwards"  # in the place of a decision: the call runs, and the agent is told to mend its result


class Judged(Struct):
    findings: dict[str, tuple[str, Line]]  # by rule, its strictest decision
    is_complete: bool  # no limit was met
    facts: tuple[Remember | Forget, ...]
    finished: Prediction | None = None  # for a call that ran

    @property
    def is_stopped(self) -> bool:
        return any(decision in (Decision.DENY, Decision.ASK) for decision, _ in self.findings.values())

    @property
    def is_blocked_afterwards(self) -> bool:
        """A call that would have been stopped does not count twice."""
        return not self.is_stopped and any(decision == AFTERWARDS for decision, _ in self.findings.values())


async def judge_call(
    event: Event, outcome: Outcome | None, session: Session, host: PastHost, settings: PastSettings
) -> Judged:
    """Send the events before and after the call, each with the files as they were then."""
    session.summary.id = event.session  # A forked transcript starts with its parent's calls.
    pipeline = Pipeline(host.places, InlineRunner(settings, lambda _: host), Sessions(session))
    with host.files.pinned(_texts_before(event, outcome, host)):
        before = await pipeline.handle(host.client, event, None)
        findings = _findings(before, event, host)
        is_complete = all(finding.rule != "limits" for finding in before.findings)
        if outcome is None or not is_complete:
            return Judged(findings, is_complete, before.facts)
        written = _texts_after(Prediction(event, before.effects, session, host))
    ended = clients.past_sessions().ending_of(event, outcome)
    with host.files.pinned(written):
        after = await pipeline.handle(host.client, ended, None)
    for rule, (decision, line) in _findings(after, ended, host).items():
        if _compares_with_copies(rule):
            continue
        if decision == Decision.WARN:
            findings.setdefault(rule, (decision, line))
        elif rule not in findings or findings[rule][0] == Decision.WARN:
            findings[rule] = AFTERWARDS, line
    return Judged(findings, is_complete, before.facts + after.facts, Prediction(ended, after.effects, session, host))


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


def _texts_after(prediction: Prediction) -> dict[str, str | None]:
    paths = [] if prediction.is_shell else [change.path for change in prediction.changes]
    return {path: text for path in paths if (text := prediction.results.text(path)) is not None}


def _findings(verdict: Verdict, event: Event, host: PastHost) -> dict[str, tuple[str, Line]]:
    """Of each rule, the first that the model would have been told."""
    found: dict[str, tuple[str, Line]] = {}
    for finding in verdict.findings:
        if finding.rule not in (*RESERVED_NAMES, *found) and finding.audience is not Audience.USER:
            decision = finding.decision.value
            found[finding.rule] = decision, entry_for(finding, decision, event, host).line
    return found


def _compares_with_copies(rule: str) -> bool:
    """After a call such a policy needs the daemon's scan from before it, and the past has none."""
    return rule in policies() and Moment.CHANGE_SEEN in policies()[rule].checks
