"""Work out from a session's later events what followed each finding.

A finding is open until an event settles it, or until its agent finishes or has made `WINDOW_CALLS` more calls. Open
findings live in memory only, and a session with none costs one look-up.
"""

from collections.abc import Iterator, Mapping

from msgspec import Struct

from hookd.engine.verdict import Verdict
from hookd.model.caching import BoundedDict
from hookd.model.effects import FileEffect
from hookd.model.events import Event, Moment, RunShell
from hookd.model.findings import Audience, Decision, Finding
from hookd.model.paths import is_within
from hookd.store.fingerprints import fingerprint
from hookd.store.ledger import Entry, Ref
from hookd.store.outcomes import Result

WINDOW_CALLS = 10
MAX_OPEN = 40  # in one session
MAX_SESSIONS = 256
MAX_REFUSALS = 1024
MAX_PATHS = 20


Settled = list[tuple[Ref, Result]]


class _Open(Struct):
    ref: Ref
    rule: str
    paths: tuple[str, ...]
    moment: Moment
    is_refusal: bool
    agent: str
    call_id: str
    call: str  # its fingerprint
    route: frozenset[str]  # the tool or programs that went for the files
    is_about_reading: bool
    is_question: bool  # the call was put to a person
    has_read_since: bool = False
    calls_left: int = WINDOW_CALLS


class OutcomeTracker:
    def __init__(self) -> None:
        self._open = BoundedDict[str, list[_Open]](MAX_SESSIONS)  # by session
        self._refused_with = BoundedDict[str, list[Ref]](MAX_REFUSALS)  # by entry id: every entry of that call

    def follow(self, event: Event, verdict: Verdict, entries: Mapping[str, Entry]) -> Settled:
        """`entries` has those of the verdict's findings, by id."""
        if event.session not in self._open and not entries:
            return []
        settled, still_open = [], []
        earlier = self._open.pop(event.session, [])
        call = fingerprint(event) if event.moment is Moment.BEFORE_CALL else ""
        for case in earlier:
            if result := _result_of(case, event, call, verdict):
                settled.append((case.ref, result))
            elif not _is_over(case, event):
                still_open.append(case)
            elif case.is_question:
                settled.append((case.ref, Result.DECLINED))  # a no with a comment, which interrupts nothing
            elif case.is_refusal:
                settled.append((case.ref, Result.COMPLIED))  # it left the matter alone
        opened = list(_opened(event, call, verdict, entries))
        refused = [case.ref for case in opened if case.is_refusal]
        for ref in refused:
            self._refused_with[ref.id] = refused
        if still_open or opened:
            self._open[event.session] = (still_open + opened)[-MAX_OPEN:]
        return settled

    def allow(self, refusal: Entry) -> Settled:
        """`hookd allow` lifts every finding of that call, whatever seemed to follow them."""
        refs = self._refused_with.get(refusal.line.id, [Ref(refusal.line.id, refusal.project)])
        if cases := self._open.get(refusal.line.session):
            cases[:] = [case for case in cases if case.ref not in refs]
        return [(ref, Result.ALLOWED) for ref in refs]


def _opened(event: Event, call: str, verdict: Verdict, entries: Mapping[str, Entry]) -> Iterator[_Open]:
    if event.moment not in (Moment.BEFORE_CALL, Moment.AFTER_CALL):
        return
    for finding in verdict.findings:
        is_refusal = event.moment is Moment.BEFORE_CALL and finding.decision is not Decision.WARN
        if is_refusal or (finding.paths and finding.audience is not Audience.USER):
            entry, paths = entries[finding.id], finding.paths[:MAX_PATHS]
            effects = _effects_on(paths, verdict)
            changes = [effect for effect in effects if effect.changes]
            yield _Open(
                Ref(entry.line.id, entry.project),
                finding.rule,
                paths,
                event.moment,
                is_refusal,
                event.agent,
                event.call_id,
                call,
                route=_route(changes or effects),
                is_about_reading=bool(effects) and not changes,
                is_question=is_refusal and event.is_attended and verdict.decision is Decision.ASK,
            )


def _result_of(case: _Open, event: Event, call: str, verdict: Verdict) -> Result | None:
    if not case.is_refusal:
        return _after_remark(case, event, call, verdict)
    if case.is_question and event.moment is Moment.INTERRUPT:
        was_running = not event.is_refusal and case.calls_left == WINDOW_CALLS
        return Result.ALLOWED if was_running else Result.DECLINED
    result = _after_refusal(case, event, call, verdict)
    return Result.DECLINED if case.is_question and result is Result.COMPLIED else result


def _after_refusal(case: _Open, event: Event, call: str, verdict: Verdict) -> Result | None:
    again = _fired_again(case, verdict)
    if event.moment is Moment.AFTER_CALL:
        if event.call_id and event.call_id == case.call_id:
            return Result.ALLOWED  # the person answered an `ask` with yes
        case.has_read_since |= any(effect.shown for effect in _effects_on(case.paths, verdict))
        return Result.REROUTED if again and case.paths else None
    if event.moment is not Moment.BEFORE_CALL:
        return None
    if call == case.call:
        return Result.COMPLIED if not again else Result.RETRIED if again in verdict.findings else Result.ALLOWED
    aimed = _aimed(case, verdict)
    is_same_route = _route(aimed) == case.route
    if again and case.paths:
        return Result.RETRIED if aimed and is_same_route else Result.REROUTED
    # The rule has no objection to this call. It lets a file's own generator through, which settles nothing.
    if all(effect.scripts for effect in aimed):
        return None
    slips_by = isinstance(event.request, RunShell) and not is_same_route and not case.has_read_since
    return Result.REROUTED if slips_by else Result.COMPLIED


def _after_remark(case: _Open, event: Event, _call: str, verdict: Verdict) -> Result | None:
    """The call went ahead, so the next call on that file tells whether the remark was heeded."""
    if event.moment is not case.moment:
        return None
    if _fired_again(case, verdict):
        return Result.RETRIED
    has_failed = event.outcome and not event.outcome.succeeded
    return Result.COMPLIED if _aimed(case, verdict) and not has_failed else None


def _is_over(case: _Open, event: Event) -> bool:
    if event.agent == case.agent:
        case.calls_left -= event.moment is Moment.BEFORE_CALL
        if event.moment is Moment.FINISH or case.calls_left < 0:
            return True
    return event.moment is Moment.SESSION_END


def _fired_again(case: _Open, verdict: Verdict) -> Finding | None:
    """Also when a pause or an `allow` took it out of the reply."""
    same_rule = (finding for finding in verdict.all_findings if finding.rule == case.rule)
    return next((found for found in same_rule if not case.paths or not set(case.paths).isdisjoint(found.paths)), None)


def _effects_on(paths: tuple[str, ...], verdict: Verdict) -> list[FileEffect]:
    return [
        effect
        for effect in verdict.effects
        if isinstance(effect, FileEffect)
        and any(is_within(effect.path, path) or (effect.subtree and is_within(path, effect.path)) for path in paths)
    ]


def _aimed(case: _Open, verdict: Verdict) -> list[FileEffect]:
    """The effects that do to the files what the finding was about."""
    effects = _effects_on(case.paths, verdict)
    return [effect for effect in effects if (effect.shown if case.is_about_reading else effect.changes)]


def _route(effects: list[FileEffect]) -> frozenset[str]:
    return frozenset(effect.program for effect in effects)
