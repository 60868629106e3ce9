"""What to remember about a call until it ends."""

import time
from collections.abc import Iterable, Iterator, Sequence

from msgspec.structs import replace

from hookd.analysis.redaction import MAX_CHARACTERS
from hookd.analysis.results import digest_of_change
from hookd.catalogue.names import program_of
from hookd.engine.prediction import Prediction
from hookd.engine.written import writes_of
from hookd.model.effects import Action, Run
from hookd.model.events import RunShell
from hookd.model.findings import Decision, Finding
from hookd.model.observed import CallInFlight, Change, Observation, Question

MAX_RUNS = 200
# These run the repository's hooks, which often format files.
_HOOKED_GIT_COMMANDS = frozenset({"commit", "push", "am"})


def call_in_flight(
    prediction: Prediction,
    findings: Sequence[Finding] = (),
    folders: Iterable[str] = (),
    settings: int = 0,
    foreseen: frozenset[str] = frozenset(),
) -> CallInFlight | None:
    """None for a tool that cannot change files."""
    changes, request = prediction.changes, prediction.event.request
    is_open_ended = bool(prediction.unknowns or prediction.tree_changes or any(map(_runs_hooks, prediction.runs)))
    if not prediction.event.is_journaled:
        return None
    scripts = frozenset(script for effect in prediction.effects for script in effect.scripts)
    is_exact = not prediction.is_shell and not prediction.unknowns
    refusals = (finding for finding in findings if finding.certain and finding.decision is not Decision.WARN)
    return CallInFlight(
        command=request.command[: MAX_CHARACTERS + 1] if isinstance(request, RunShell) else prediction.event.tool,
        started=time.time(),
        folders=tuple(folders),
        settings=settings,
        is_exact=is_exact,
        is_understood=not (is_open_ended or prediction.discards),
        may_write=bool(changes or is_open_ended or prediction.discards),
        lingers=any(run.in_background for run in prediction.runs),
        runs=tuple(replace(run, input=None) for run in prediction.runs[:MAX_RUNS]),
        scripts=scripts,
        tree_operations=frozenset(change.operation for change in prediction.tree_changes),
        predicted=frozenset(change.path for change in changes),
        named=frozenset(change.path for change in changes if not (change.sweep or change.subtree)),
        mentioned=_mentioned(prediction),
        expendable=_expendable(prediction),
        writes=tuple(write.without_text() for write in writes_of(changes).values()),
        moves=tuple(change for change in changes if change.destination),
        foreseen=foreseen,
        creates=_new_paths(prediction),
        others_work=_others_work(prediction),
        excused=frozenset((finding.rule, path) for finding in refusals for path in finding.paths),
        questions=frozenset(_questions(prediction, findings) if is_exact and prediction.event.is_attended else ()),
    )


def with_rewritten_input(observation: Observation, prediction: Prediction) -> Observation:
    """Another hook can rewrite a call after hookd has judged it. Where no scan would show that, its effects do."""
    outcome, own = prediction.event.outcome, observation.own
    if observation.is_complete or not (outcome and outcome.succeeded and prediction.changes):
        return observation
    known = {change.path for change in observation.changes}.union(own.predicted if own else ())
    surprises = {
        change.path: Change(change.path, change.action)
        for change in prediction.changes
        if change.certain and change.path not in known
    }
    rewritten = call_in_flight(prediction) if surprises else None
    if rewritten is None:
        return observation
    rewritten = replace(rewritten, others_work=frozenset(), started=own.started if own else time.time())
    return replace(observation, changes=(*observation.changes, *surprises.values()), own=rewritten)


def _questions(prediction: Prediction, findings: Sequence[Finding]) -> Iterator[Question]:
    files = prediction.host.files
    for finding in findings:
        if finding.decision is Decision.ASK and finding.path:
            real = files.resolve(finding.path)
            if (text := prediction.results.text(real)) is not None:
                yield Question(finding.rule, finding.path, digest_of_change(files.read_text(real), text))


def _mentioned(prediction: Prediction) -> frozenset[str]:
    changed = (change.path for change in prediction.changes if not (change.sweep or change.scripts))
    given = (path for unknown in prediction.unknowns if not unknown.scripts for path in unknown.paths)
    return frozenset((*changed, *given))


def _expendable(prediction: Prediction) -> frozenset[str]:
    exposed = {file for risk in prediction.risks for file in risk.exposed}
    return frozenset(file for risk in prediction.risks for file in risk.files if file not in exposed)


def _new_paths(prediction: Prediction) -> frozenset[str]:
    """A file that is moved into place is not new."""
    moves = {change.step for change in prediction.changes if change.action is Action.MOVE}
    created = (change for change in prediction.changes if change.action is Action.CREATE and change.step not in moves)
    return frozenset(change.path for change in created if not prediction.host.files.exists(change.path))


def _others_work(prediction: Prediction) -> frozenset[str]:
    """Folders are left out: one that the session made counts as changed as soon as anyone adds to it."""
    paths = (change.path for change in prediction.changes if change.action is not Action.DELETE)
    others_work = filter(prediction.authorship.is_others_work, paths)
    return frozenset(path for path in others_work if not prediction.host.files.is_folder(path))


def _runs_hooks(run: Run) -> bool:
    return program_of(run) == "git" and not _HOOKED_GIT_COMMANDS.isdisjoint(run.arguments)
