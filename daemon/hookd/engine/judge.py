"""Judge one event. This changes nothing, so it can be abandoned and run again anywhere."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TypeVar

from msgspec.structs import replace

from hookd.analysis.redaction import stored_message
from hookd.analysis.tool_commands import command_of
from hookd.config.earlier import settings_before
from hookd.config.isolation import PolicyFailure
from hookd.config.layers import Layers, fingerprint_of
from hookd.config.notices import held_notice, settings_notices
from hookd.config.registry import Result
from hookd.config.rules import Rule, plan_for
from hookd.engine.call import Call
from hookd.engine.findings import as_configured, only_possible, settled
from hookd.engine.governed import governed_folders
from hookd.engine.in_flight import call_in_flight, with_rewritten_input
from hookd.engine.keeping import files_to_keep
from hookd.engine.lowering import by_tool, effects_of
from hookd.engine.origins import origins
from hookd.engine.prediction import Prediction
from hookd.engine.probe import REFUSAL, is_probe
from hookd.engine.reading import files_seen
from hookd.engine.verdict import Verdict, failure
from hookd.engine.written import foreseen_texts
from hookd.host import Host
from hookd.model.effects import Effect, Unknown
from hookd.model.events import SHOWN_MOMENTS, Event, Moment, RunShell
from hookd.model.findings import Approve, Context, Decision, Finding, Hold, Keep, Rewrite
from hookd.model.launches import MAX_PROGRAM_SECONDS, Launch, Output
from hookd.model.observed import Authors, Observation
from hookd.model.session import Fact, Forget, Remember, Session, Summary
from hookd.shell.syntax import LimitExceeded

NOTHING_OBSERVED = Observation()

Kind = TypeVar("Kind")


def judge(
    event: Event,
    session: Session,
    host: Host,
    settings: Layers,
    observation: Observation = NOTHING_OBSERVED,
    *,
    outputs: Mapping[Launch, Output] = {},
    others: Sequence[Summary] = (),
    authors: Authors | None = None,
    revision: str | None = None,
) -> Verdict:
    # What the call would do, or did
    effects, results = _effects(event, host, settings)
    prediction = as_called = Prediction(event, effects, session, host)
    guess, faults = _guess(event, session, host, settings)
    if guess:
        effects = [*effects, *guess.effects]
        prediction = Prediction(event, effects, session, host)
    observation = with_rewritten_input(observation, prediction)

    # The rules in force there. A call is judged by the settings that it started with.
    folders = frozenset(governed_folders(prediction, observation))
    as_before = settings_before(observation.changes, host)
    layers = settings.above(folders, host, as_before)
    plan = plan_for(layers, settings.trust(host).profiles)

    def call_for(rule: Rule, predicted: Prediction = as_called) -> Call:
        return Call(
            prediction=predicted,
            rule=rule,
            layers=layers,
            plan=plan,
            observation=observation,
            outputs=outputs,
            others=others,
            authors=authors,
            revision=revision,
        )

    # What they have to say
    for moment in _moments(event, observation):
        for rule in plan.active[moment]:
            if rule.policy.name not in host.client.capabilities.skipped_policies:
                own = list(_check(call_for(rule), moment))
                results += own
                if guess and moment is Moment.BEFORE_CALL:
                    results += _guessed(call_for(rule, guess), own)
    results += faults
    is_before = event.moment is Moment.BEFORE_CALL
    holds, approvals = _only(Hold, results), _only(Approve, results)
    if event.moment in SHOWN_MOMENTS:
        approved = {approval.path for approval in approvals}  # `plan` is from before that
        unchanged = tuple(
            layer for layer in layers if not (layer.is_held and layer.path in as_before) and layer.path not in approved
        )
        insist, afresh = is_before and bool(prediction.changes), event.moment is Moment.SESSION_START
        results += settings_notices(unchanged, plan, host, insist=insist, afresh=afresh)
    if is_probe(event) and prediction.changes:
        results.append(REFUSAL)
    findings = settled(_only(Finding, results), event, session)

    # What has to be remembered
    results += (Remember(Fact.TOLD, stored_message(finding, event)) for finding in findings if finding.once)
    if event.moment in SHOWN_MOMENTS:  # The rule that holds a file has just said so.
        results += (Remember(Fact.TOLD, stored_message(held_notice(hold.path, host), event)) for hold in holds)
    call = None
    if is_before:
        judged_twice = (rule for rule in plan.active[Moment.AFTER_CALL] if Moment.BEFORE_CALL in rule.policy.checks)
        foreseen = frozenset(text for rule in judged_twice for text in foreseen_texts(call_for(rule)))
        call = call_in_flight(prediction, findings, folders, fingerprint_of(layers), foreseen)
        results += map(Keep, files_to_keep(prediction, plan))
    else:
        results += (Remember(Fact.READ, path, event.agent) for path in files_seen(event, effects, host))
        results += origins(prediction, observation)

    return Verdict(
        findings=findings,
        contexts=tuple({context.text: context for context in _only(Context, results)}.values()),
        rewrites=_only(Rewrite, results),
        facts=_only(Remember, results) + _only(Forget, results),
        good_settings=tuple(settings.unremembered(layers)),
        holds=holds,
        approvals=approvals,
        keeps=_only(Keep, results),
        launches=tuple(dict.fromkeys(_only(Launch, results))),
        call=call,
        project=session.summary.project or host.project_of(host.cwd),
        effects=tuple(effects),
    )


def _moments(event: Event, observation: Observation) -> Iterator[Moment]:
    yield event.moment
    if observation.changes or observation.losses:
        yield Moment.CHANGE_SEEN
    if event.outcome and event.outcome.texts:
        yield Moment.OUTPUT_SEEN


def _effects(event: Event, host: Host, settings: Layers) -> tuple[list[Effect], list[Result]]:
    layers = settings.above([host.cwd], host) if isinstance(event.request, RunShell) else ()
    try:
        return effects_of(event, host, [wrapper for layer in layers for wrapper in layer.document.wrappers]), []
    except LimitExceeded as error:
        return [Unknown(*by_tool(event, ""), str(error))], [failure(event, "limits", str(error))]


def _guess(event: Event, session: Session, host: Host, settings: Layers) -> tuple[Prediction | None, list[Result]]:
    """The call as a shell command, if it is to an MCP tool that seems to run one."""
    command = command_of(event) if event.moment is Moment.BEFORE_CALL else None
    if command is None:
        return None, []
    event = replace(event, request=command)
    effects, faults = _effects(event, host, settings)
    possible = [replace(effect, certain=False) for effect in effects]
    return Prediction(event, possible, session, host, is_guess=True), faults


def _guessed(call: Call, own: Sequence[Result]) -> Iterator[Result]:
    """What a rule adds for the command of an MCP tool. `own` is what it has said about the tool itself."""
    for result in _check(call, Moment.BEFORE_CALL):
        if result not in own:
            if isinstance(result, Finding):
                yield only_possible(result, call.event.tool)
            elif isinstance(result, Keep):
                yield Keep(result.path, result.otherwise and only_possible(result.otherwise, call.event.tool))


def _check(call: Call, moment: Moment) -> Iterator[Result]:
    """What one rule yields. A policy that fails gives a finding, and the other rules still run."""
    rule = call.rule
    try:
        for result in rule.policy.checks[moment](call, rule.settings):
            match result:
                case Hold() | Approve() | Remember() | Forget() | Context() | Rewrite():
                    yield result
                case Launch():
                    if not (rule.policy.runs_programs and moment in MAX_PROGRAM_SECONDS):
                        raise PolicyFailure("only `runs_programs` lets it run a program, after a call or at a finish")
                    yield result
                case Keep():
                    yield Keep(result.path, result.otherwise and as_configured(result.otherwise, rule))
                case _ if moment is Moment.CHANGE_SEEN and call.observation.own is None:
                    # What a background call may have done is no ground for refusing the event at hand.
                    yield replace(as_configured(result, rule), decision=Decision.WARN)
                case _:
                    yield as_configured(result, rule)
    except PolicyFailure as error:
        yield replace(failure(call.event, rule.name, str(error)), remedy="Tell the user.")
    except Exception as error:
        yield failure(call.event, rule.name, f"the policy raised {type(error).__name__}")


def _only(kind: type[Kind], results: Sequence[Result]) -> tuple[Kind, ...]:
    return tuple([result for result in results if isinstance(result, kind)])
