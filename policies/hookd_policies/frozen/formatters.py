"""Formatters and fixers that sweep over frozen files."""

import os
import shlex

from hookd.api import Call, FileEffect, Unknown
from hookd.model.effects import HOLE, Bookkeeping, Cause, GitStep
from hookd.model.paths import all_upwards, upwards

MAX_NAMED = 12


def is_task_sweep(effect: FileEffect | Unknown) -> bool:
    """Whether a formatter sweeps from inside the project's own task, where the agent cannot narrow it."""
    return effect.cause is Cause.TASK_FORMATTER and _sweeps(effect)


def stages_or_commits(call: Call) -> bool:
    kinds = (effect.operation.kind for effect in call.effects if isinstance(effect, GitStep))
    return any(kind in (Bookkeeping.STAGE, Bookkeeping.COMMIT) for kind in kinds)


def remedy_for_sweep(effect: FileEffect | Unknown, call: Call) -> str | None:
    """None for anything but a formatter's sweep."""
    if is_task_sweep(effect):
        return "Run the task in a call that does not stage or commit, so that its changes are checked first."
    if effect.cause is not Cause.FORMATTER or not _sweeps(effect):
        return None
    names = _free_places(effect, call)
    if not names:
        return "Name only folders that hold no frozen file."
    more = f" (and {len(names) - MAX_NAMED} more)" if len(names) > MAX_NAMED else ""
    return f"Name these instead: {shlex.join(names[:MAX_NAMED])}{more}"


def _sweeps(effect: FileEffect | Unknown) -> bool:
    return bool(effect.sweep) if isinstance(effect, FileEffect) else HOLE in (effect.target or "")


def _free_places(effect: FileEffect | Unknown, call: Call) -> list[str]:
    """The largest folders, then single files, that hold the rest of the sweep. They start from where it runs."""
    scopes = [rule.scope for rule in call.plan.guarding if rule.policy is call.rule.policy]
    swept = {change.path for change in call.changes if change.step == effect.step and change.cause is effect.cause}
    frozen = {path for path in swept if any(scope.covers(path, False, call.host) for scope in scopes)}
    if not frozen:
        return []
    taken = all_upwards(frozen)
    places = {[place for place in upwards(path) if place not in taken][-1] for path in swept - frozen}
    folder = next((run.folder for run in reversed(call.runs) if run.step == effect.step), call.host.cwd)
    names = (os.path.relpath(place, folder) for place in sorted(places, key=lambda place: (place in swept, place)))
    return [f"./{name}" if name.startswith("-") else name for name in names]
