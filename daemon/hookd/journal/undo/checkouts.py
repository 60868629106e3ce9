"""The git folders of linked worktrees and submodules, which lie inside another repository's and have no steps."""

import os
from collections.abc import Mapping

from hookd.journal.mirrors import CannotRestore
from hookd.journal.mirrors.git_folder import content_of, pointer_in
from hookd.journal.undo.plan import Plan
from hookd.journal.undo.timelines import Timeline
from hookd.model.paths import name_of


def reconnect(timelines: Mapping[str, Timeline], plan: Plan) -> None:
    """Bring back the git folder that each restored `.git` file names. One that stays broken goes to `left`."""
    for path, timeline in timelines.items():
        if name_of(path) != ".git" or path in plan.left or not timeline.changes[-1].before:
            continue
        if not content_of(path).startswith(b"gitdir: "):
            continue
        git_folder = pointer_in(path)
        if os.path.isfile(f"{git_folder}/HEAD"):
            if os.path.isfile(back := f"{git_folder}/gitdir") and pointer_in(back) != os.path.realpath(path):
                plan.left[path] = f"its git folder, {git_folder}, now belongs to {pointer_in(back)}"
            continue
        try:
            if lacks := timeline.call.project.contents.mirrors.restore_inner(git_folder, path):
                plan.left[path] = f"its git folder is back, but {'; '.join(lacks)}"
            else:
                plan.notes[path] = f"its git folder, {git_folder}, is back"
        except CannotRestore as error:
            plan.left[path] = f"git does not work there, since {git_folder} cannot be put back: {error}"
