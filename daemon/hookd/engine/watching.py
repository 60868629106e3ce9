"""What to watch around a call, and what its end adds to the session."""

import time
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from hookd.analysis.redaction import MAX_CHARACTERS
from hookd.analysis.unsaved.authorship import ran_between
from hookd.engine.call import Call
from hookd.engine.written import writes_of
from hookd.model.effects import Action, FileEffect, Run
from hookd.model.events import Moment, RunShell
from hookd.model.findings import Decision, Finding
from hookd.model.observed import Change, Observation, Suspect, Watch
from hookd.model.paths import is_within, name_of, parent
from hookd.model.session import Fact, Remember

MAX_RUNS = 200
MAX_UNDERSTOOD_CHANGES = 100
# The longest that the client is taken to need between a call's end and the event that reports it.
REPORT_SECONDS = 2.0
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
        started=time.time(),
    )
    if call.changes or call.tree_changes or findings:
        suspect = _with_predictions(suspect, call, findings)
    is_exact = not call.is_shell and not call.unknowns
    lingers = any(run.in_background for run in call.runs)
    is_wide = len(call.changes) > MAX_UNDERSTOOD_CHANGES or any(change.subtree for change in call.changes)
    is_understood = is_exact or not (is_open_ended or is_wide or suspect.scripts)
    return Watch(suspect, tuple(call.folders), is_exact, lingers, is_understood)


def _with_predictions(suspect: Suspect, call: Call, findings: Sequence[Finding]) -> Suspect:
    moves = {change.step for change in call.changes if change.action is Action.MOVE}
    refusals = (finding for finding in findings if finding.certain and finding.decision is not Decision.WARN)
    return replace(
        suspect,
        tree_operations=frozenset(change.operation for change in call.tree_changes),
        predicted=frozenset(change.path for change in call.changes),
        writes=tuple(replace(write, content=None, replacements=()) for write in writes_of(call.changes).values()),
        foreseen=frozenset(call.foreseen),
        creates=frozenset(new.path for new in call.changes if _makes_new(new, call) and new.step not in moves),
        excused=frozenset((finding.rule, path) for finding in refusals for path in finding.paths),
        guests=frozenset(c.path for c in call.changes if c.action is not Action.DELETE and _is_guest(c.path, call)),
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
    started = own.started if own else time.time()
    suspect = replace(watch.suspect, foreseen=frozenset(), guests=frozenset(), started=started) if watch else own
    return replace(observation, changes=(*observation.changes, *surprises.values()), own=suspect)


def origins(call: Call) -> Iterator[Remember]:
    """What the session has made. Others' work does not become its own by being moved or edited."""
    outcome, own = call.event.outcome, call.observation.own
    if call.event.moment is not Moment.AFTER_CALL or outcome is None or not (own or call.changes):
        return
    made = set(own.creates if own else ()) | {change.path for change in call.changes if outcome.created}
    yield from (
        Remember(Fact.CREATED, path) for path in made if parent(path) not in made and call.host.files.exists(path)
    )
    guests = own.guests if own else frozenset()
    yield from (Remember(Fact.MOVED_IN, path) for path in guests)
    for change in call.changes:
        if change.destination:
            yield from _moved(change, change.destination, guests, call)
    if own and (made or any(known.fact in (Fact.CREATED, Fact.RAN) for known in call.session.facts)):
        # The time that a call waited at a permission prompt is not part of it.
        now, delay = time.time(), max(0.0, time.monotonic() - call.event.received)
        yield ran_between(max(own.started, now - delay - outcome.seconds - REPORT_SECONDS), now)


def _moved(move: FileEffect, destination: str, guests: frozenset[str], call: Call) -> Iterator[Remember]:
    is_own = call.was_created(move.path) and move.path not in guests
    yield Remember(Fact.CREATED if is_own else Fact.MOVED_IN, destination)
    if is_own and call.host.files.is_folder(destination):
        for known in call.session.facts:
            if known.fact is Fact.MOVED_IN and is_within(known.subject, move.path):
                yield Remember(Fact.MOVED_IN, destination + known.subject.removeprefix(move.path))


def _is_guest(path: str, call: Call) -> bool:
    """A folder is left out: one that the session made counts as changed as soon as anyone adds to it."""
    return call.authorship.is_guest(path) and not call.host.files.is_folder(path)


def _makes_new(change: FileEffect, call: Call) -> bool:
    return change.action is Action.CREATE and not call.host.files.exists(change.path)


def _runs_hooks(run: Run) -> bool:
    return not _HOOKED_GIT_COMMANDS.isdisjoint(run.arguments) and name_of(run.arguments[0]) == "git"


def _label(call: Call) -> str:
    request = call.event.request
    return request.command[: MAX_CHARACTERS + 1] if isinstance(request, RunShell) else call.event.tool
