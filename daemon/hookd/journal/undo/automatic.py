"""Put back some files of the call that has just ended. It runs on the project's lane, and is an undo like any other."""

import tempfile
from collections.abc import Collection
from contextlib import closing

from hookd.host import Host
from hookd.journal.history import PastCall, PathChange, ProjectHistory, Selection
from hookd.journal.recording import Recording
from hookd.journal.undo import own_call
from hookd.journal.undo.commits import has_switched_since
from hookd.journal.undo.plan import Plan
from hookd.journal.undo.planning import Planner, without_sound_copy
from hookd.journal.undo.restoring import Restorer
from hookd.journal.undo.timelines import timelines_of
from hookd.journal.undo.versions import Versions
from hookd.model.paths import all_upwards, parent


def put_back(call_id: str, paths: Collection[str], entry: str, recording: Recording, host: Host) -> dict[str, str]:
    """`entry` becomes the id that reverses it. Returns the paths that stay as they are, each with the reason."""
    history = ProjectHistory(recording.folder)
    with closing(history.database), tempfile.TemporaryDirectory(prefix="hookd-undo-") as scratch:
        calls = list(history.calls(Selection(id=call_id)))
        way = all_upwards(paths)
        for call in calls:
            call.changes = [change for change in call.changes if change.path in way and not _is_folder_mode(change)]
        history.mark_shared(calls)
        versions = Versions([recording.contents], scratch)
        plan = Planner(versions, force=False).plan(timelines_of(calls), _no_progress)
        for call in calls:
            _leave_doubtful(plan, call, host)
        if plan.steps:
            _carry_out(plan, versions, entry, recording, host)
    reasons = plan.conflicts | plan.left
    return {path: reasons.get(path, "no change to it is recorded") for path in paths if path not in plan.steps}


def _is_folder_mode(change: PathChange) -> bool:
    return bool(change.before and change.after and change.is_of_folder)


def _leave_doubtful(plan: Plan, call: PastCall, host: Host) -> None:
    """With no person to look at the result, nothing is merged."""
    checkouts = {change.path: host.checkout_of(parent(change.path)) for change in call.changes}
    switched = {top for top in set(checkouts.values()) if top and has_switched_since(call.time, top, host)}
    for change in call.changes:
        step = plan.steps.get(change.path)
        if checkouts[change.path] in switched:
            plan.leave(change.path, "the call ran a git operation on the whole tree")
        elif change.shared_with:
            plan.leave(change.path, "the call overlapped another")
        elif step and step.is_merged:
            plan.leave(change.path, "it has changed again since")


def _carry_out(plan: Plan, versions: Versions, entry: str, recording: Recording, host: Host) -> None:
    paths = tuple(plan.steps)
    unheld = own_call.begin(entry, paths, recording, host)
    try:
        for path in without_sound_copy(plan, versions, unheld):
            plan.leave(path, "no copy can be kept of what is there now")
        Restorer(plan, versions, _no_progress).run()
    finally:
        own_call.end(entry, paths, recording, host.afresh())


def _no_progress() -> None:
    pass
