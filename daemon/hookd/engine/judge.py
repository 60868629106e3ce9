"""Judge one event. This changes nothing, so it can be abandoned and run again anywhere."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import islice

from msgspec.structs import replace

from hookd.config.earlier import settings_before
from hookd.config.isolation import PolicyFailure
from hookd.config.layers import Layers
from hookd.config.notices import settings_notices
from hookd.config.rules import Rule, plan_for
from hookd.engine.call import Call
from hookd.engine.entries import entry_for, stored_message
from hookd.engine.forecast import Forecast, forecast_of
from hookd.engine.lowering import by_tool, effects_of
from hookd.engine.probe import REFUSAL, is_probe
from hookd.engine.reading import files_seen, has_read
from hookd.engine.verdict import Verdict, failure
from hookd.engine.watching import completed, origins, watch_for
from hookd.host import Host
from hookd.model.effects import HOLE, Unknown
from hookd.model.events import SHOWN_MOMENTS, Event, Moment
from hookd.model.file_names import TOOL_FOLDERS
from hookd.model.findings import STRICTNESS, Context, Decision, Finding, Hold, Keep, notice
from hookd.model.launches import Launch, Output
from hookd.model.observed import Observation
from hookd.model.paths import moved, name_of, parent
from hookd.model.places import PROFILE_NAME
from hookd.model.session import Fact, Forget, Remember, Session, Summary
from hookd.shell.syntax import LimitExceeded

NOTHING = Observation()
MAX_FINDINGS = 20
MAX_ENTRIES_SEARCHED_FOR_PROFILES = 20_000
TOO_MANY_FILES = replace(notice("hookd", "there are too many guarded files to check them all after a call"), once=True)


def judge(
    event: Event,
    session: Session,
    host: Host,
    settings: Layers,
    observation: Observation = NOTHING,
    *,
    forecast: Forecast | None = None,
    outputs: Mapping[Launch, Output] = {},
    others: Sequence[Summary] = (),
) -> Verdict:
    verdict = Verdict(project=session.summary.project or host.project_of(host.cwd))
    if forecast and observation.changes and not forecast.has_rules_after:
        forecast = None  # policies will look after all, and it does not hold every effect
    try:
        verdict.effects = list(forecast.effects) if forecast else effects_of(event, host)
    except LimitExceeded as error:
        verdict.findings.append(failure(event, "limits", str(error)))
        verdict.effects = [Unknown(*by_tool(event, ""), str(error))]

    call = Call(event, verdict.effects, session, host, partial(has_read, event, session, host))
    call.outputs, call.others = outputs, others
    call.observation = completed(observation, call)
    if not forecast or forecast.has_rules_after or call.observation.changes:
        _apply_rules(call, settings, verdict)
    if is_probe(event) and call.changes:
        verdict.findings.append(REFUSAL)
    if call.observation.is_truncated:
        verdict.findings.append(TOO_MANY_FILES)
    if verdict.findings:
        _settle_findings(verdict, call)

    if event.moment is Moment.BEFORE_CALL:
        verdict.watch = watch_for(call, verdict.findings)
        verdict.forecast = forecast_of(call, is_watched=bool(verdict.watch)) if call.is_shell else None
        if call.may_write:
            verdict.keeps += map(Keep, dict.fromkeys(path for risk in call.risks for path in risk.files))
    else:
        verdict.facts += [Remember(Fact.READ, path, event.agent) for path in files_seen(event, call.effects, host)]
        verdict.facts += origins(call)
    return verdict


def _apply_rules(call: Call, settings: Layers, verdict: Verdict) -> None:
    host, moment, changes = call.host, call.event.moment, call.observation.changes
    as_before = settings_before(changes, host)  # a call is judged by the settings that it started with
    call.folders = frozenset(_governed_folders(call))
    call.layers = settings.above(call.folders, host, as_before)
    call.plan = plan = plan_for(call.layers, settings.trust(host).profiles)
    for rule in plan.active[moment]:
        _apply(rule, moment, call, verdict)
    for rule in plan.active[Moment.CHANGE_SEEN] if changes else ():
        _apply(rule, Moment.CHANGE_SEEN, call, verdict)
    if moment in SHOWN_MOMENTS:
        settled = tuple(layer for layer in call.layers if not (layer.is_held and layer.path in as_before))
        insist = bool(call.changes) and moment is Moment.BEFORE_CALL
        verdict.findings += settings_notices(settled, plan, host, insist=insist, afresh=moment is Moment.SESSION_START)
    verdict.launches += call.launches
    verdict.good_settings = settings.unremembered(call.layers)


def _settle_findings(verdict: Verdict, call: Call) -> None:
    findings = [finding for finding in _strictest_of_each(verdict.findings) if not _was_told(finding, call)]
    verdict.findings = findings
    verdict.entry_of = {finding: entry_for(finding, call.event, call.host) for finding in findings}
    verdict.facts += [Remember(Fact.TOLD, stored_message(finding, call.event)) for finding in findings if finding.once]


def _governed_folders(call: Call) -> Iterator[str]:
    """Every folder whose profiles have a say in this call."""
    yield call.host.cwd
    for look in call.looks:
        yield look.path if look.subtree else parent(look.path)
    for change in call.changes:
        yield parent(change.path)
        if change.alias:
            yield parent(change.alias)
        if change.subtree and change.step.group not in call.wipes:
            yield from _inner_profile_folders(change.path, call.host)
    for seen in call.observation.changes:
        yield parent(seen.path)
    for unknown in call.unknowns:
        yield from unknown.paths
        if unknown.target:
            yield parent(unknown.target.partition(HOLE)[0])


def _inner_profile_folders(folder: str, host: Host) -> Iterator[str]:
    for start in {folder, host.in_main_checkout(folder)}:
        below = host.files.walk(start, lambda inner: name_of(inner) not in TOOL_FOLDERS)
        for path, _ in islice(below, MAX_ENTRIES_SEARCHED_FOR_PROFILES):
            if path.endswith(PROFILE_NAME):
                yield moved(parent(path), start, folder)


def _apply(rule: Rule, moment: Moment, call: Call, verdict: Verdict) -> None:
    call.rule = rule
    try:
        for result in rule.policy.checks[moment](call, rule.settings):
            if isinstance(result, Hold):
                verdict.holds.append(result)
            elif isinstance(result, Remember | Forget):
                verdict.facts.append(result)
            elif isinstance(result, Context):
                verdict.contexts += [result.text] * (result.text not in verdict.contexts)
                verdict.stand_ins[result.text] = result.otherwise or result.text
            elif isinstance(result, Keep):
                verdict.keeps.append(Keep(result.path, result.otherwise and _configured(result.otherwise, rule)))
            else:
                finding = _configured(result, rule)
                # What a background call may have done is no ground for refusing the event at hand.
                is_gentle = moment is Moment.CHANGE_SEEN and call.observation.own is None
                verdict.findings.append(replace(finding, decision=Decision.WARN) if is_gentle else finding)
    except PolicyFailure as error:
        verdict.findings.append(replace(failure(call.event, rule.name, str(error)), remedy="Tell the user."))
    except Exception as error:
        verdict.findings.append(failure(call.event, rule.name, f"the policy raised {type(error).__name__}"))


def _configured(finding: Finding, rule: Rule) -> Finding:
    decision = finding.decision
    if rule.settings.action and decision is not Decision.WARN:
        decision = Decision(rule.settings.action)
    if decision is Decision.DENY and not finding.certain:
        decision = Decision.ASK
    return replace(finding, decision=decision, rule=rule.name, reason=finding.reason or rule.settings.reason)


def _strictest_of_each(findings: Iterable[Finding]) -> list[Finding]:
    """Layers that say the same thing say it once. The strictest findings come first."""
    kept = {}
    for finding in sorted(findings, key=lambda finding: (STRICTNESS[finding.decision], bool(finding.reason))):
        kept[finding.rule, finding.path, finding.problem] = finding
    ranked = sorted(kept.values(), key=lambda finding: -STRICTNESS[finding.decision])
    return list(islice((finding for finding in ranked if not _is_needless(finding, ranked)), MAX_FINDINGS))


def _is_needless(finding: Finding, others: Iterable[Finding]) -> bool:
    if not finding.unless or finding.reason:
        return False
    as_strict = (other for other in others if STRICTNESS[other.decision] >= STRICTNESS[finding.decision])
    return {path for other in as_strict if other.rule == finding.unless for path in other.paths} >= set(finding.paths)


def _was_told(finding: Finding, call: Call) -> bool:
    return finding.once and call.session.knows(Fact.TOLD, stored_message(finding, call.event))
