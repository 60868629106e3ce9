"""What to watch around a call, and what its end adds to the session."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from hookd.call import Call
from hookd.call.written import writes_of
from hookd.common.paths import name_of, parent
from hookd.model.effects import Action, FileEffect, Run
from hookd.model.events import Moment, RunShell
from hookd.model.findings import Decision, Finding
from hookd.model.observed import Change, Observation, Suspect, Watch
from hookd.model.session import Fact, Remember

MAX_RUNS = 200
MAX_UNDERSTOOD_CHANGES = 100
# These run the repository's hooks, which often format files.
_HOOKED_GIT_COMMANDS = frozenset({"commit", "push", "am"})


def watch_for(call: Call, findings: Sequence[Finding]) -> Watch | None:
    """None for a call that is known to be read-only."""
    is_open_ended = call.unknowns or call.tree_changes or any(map(_runs_hooks, call.runs))
    if not (call.changes or is_open_ended):
        return None
    suspect = Suspect(
        _label(call),
        tuple([replace(run, input=None) for run in call.runs[:MAX_RUNS]]),
        frozenset([script for effect in call.effects for script in effect.scripts]),
    )
    if call.changes or call.tree_changes or findings:
        suspect = _with_predictions(suspect, call, findings)
    is_exact = not call.is_shell and not call.unknowns
    lingers = any(run.in_background for run in call.runs)
    is_wide = len(call.changes) > MAX_UNDERSTOOD_CHANGES or any(change.subtree for change in call.changes)
    is_understood = is_exact or not (is_open_ended or is_wide or suspect.scripts)
    return Watch(suspect, tuple(call.folders), is_exact, lingers, is_understood)


def _with_predictions(suspect: Suspect, call: Call, findings: Sequence[Finding]) -> Suspect:
    moves = {change.source for change in call.changes if change.action is Action.MOVE}
    refusals = (finding for finding in findings if finding.certain and finding.decision is not Decision.WARN)
    return replace(
        suspect,
        tree_operations=frozenset(change.operation for change in call.tree_changes),
        predicted=frozenset(change.path for change in call.changes),
        writes=tuple(replace(write, content=None, replacements=()) for write in writes_of(call.changes).values()),
        foreseen=frozenset(call.foreseen),
        creates=frozenset(new.path for new in call.changes if _makes_new(new, call) and new.source not in moves),
        excused=frozenset((finding.rule, path) for finding in refusals for path in finding.paths),
    )


def completed(observation: Observation, call: Call) -> Observation:
    """Another hook can rewrite a call after hookd has judged it. Where no scan would show that, its effects do."""
    outcome, own = call.event.outcome, observation.own
    if observation.is_complete or not (outcome and outcome.succeeded and call.changes):
        return observation
    known = {change.path for change in observation.changes}.union(own.predicted if own else ())
    surprises = {c.path: Change(c.path, c.action) for c in call.changes if c.certain and c.path not in known}
    if not surprises:
        return observation
    watch = watch_for(call, ())
    suspect = replace(watch.suspect, foreseen=frozenset()) if watch else own
    return replace(observation, changes=(*observation.changes, *surprises.values()), own=suspect)


def origins(call: Call) -> Iterator[Remember]:
    """What the session has made. Work that it moves into a folder of its own does not become its own."""
    outcome, own = call.event.outcome, call.observation.own
    if call.event.moment is not Moment.AFTER_CALL or outcome is None or not (own or call.changes):
        return
    made = set(own.creates if own else ()) | {change.path for change in call.changes if outcome.created}
    yield from (
        Remember(Fact.CREATED, path) for path in made if parent(path) not in made and call.host.files.exists(path)
    )
    for change in call.changes:
        if change.destination and not call.was_created(change.path):
            yield Remember(Fact.MOVED_IN, change.destination)
        elif change.destination:
            yield Remember(Fact.CREATED, change.destination)


def _makes_new(change: FileEffect, call: Call) -> bool:
    return change.action is Action.CREATE and not call.host.files.exists(change.path)


def _runs_hooks(run: Run) -> bool:
    return not _HOOKED_GIT_COMMANDS.isdisjoint(run.arguments) and name_of(run.arguments[0]) == "git"


def _label(call: Call) -> str:
    request = call.event.request
    return request.command.strip().partition("\n")[0][:500] if isinstance(request, RunShell) else call.event.tool
