"""From each path's timeline to steps that add up to a tree. Nothing here changes what a file holds."""

import os
import stat
from collections import defaultdict
from collections.abc import Callable, Container, Mapping
from functools import partial

from msgspec.structs import replace

from hookd.journal.layout import UNDO
from hookd.journal.manifest import Manifest
from hookd.journal.mirrors.git_folder import is_repository
from hookd.journal.states import REPOSITORY, State
from hookd.journal.undo.disk import Present, id_of_unreadable, look_at
from hookd.journal.undo.intent import Intent
from hookd.journal.undo.plan import Plan, Step
from hookd.journal.undo.rewinding import Conflict, rewind
from hookd.journal.undo.timelines import Timeline
from hookd.journal.undo.versions import Versions
from hookd.model.paths import child, is_within, parent, upwards

_BROUGHT_BACK = "SELECT 1 FROM changes JOIN calls ON number = call WHERE path = ? AND after_content = ? AND tool = ?"


class Planner:
    def __init__(self, versions: Versions, *, force: bool, intent: Intent | None = None) -> None:
        self._intent = intent
        self._versions = versions
        self._force = force
        self._plan = Plan()
        self._obstacles: dict[str, str | None] = {"/": None}

    def plan(self, timelines: Mapping[str, Timeline], advance: Callable[[], None]) -> Plan:
        for path, timeline in timelines.items():
            try:
                self._add(path, timeline)
            except Conflict as conflict:
                self._plan.conflicts[path] = str(conflict)
            except OSError as error:
                self._plan.left[path] = f"it cannot be read ({error.strerror})"
            advance()
        parked = self._intent.parked_files() if self._intent else []
        for path in parked:
            self._plan.steps[path] = Step(path, look_at(path), None, next(iter(timelines.values())).call)
        self._find_contents(parked)
        for path in set(parked) - {step.source for step in self._plan.steps.values()}:
            self._plan.leave(path, "an interrupted undo was renaming it, and its place is taken")
        for step in list(self._plan.steps.values()):
            if step.target:
                self._clear_way_to(step)
        for _, step in sorted(self._plan.steps.items(), reverse=True):
            if step.now and step.now.is_folder and not (step.target and step.target.is_folder):
                self._check_emptied(step)
        return self._plan

    def _add(self, path: str, timeline: Timeline) -> None:
        recorded = {state for change in timeline.changes for state in (change.before, change.after) if state}
        obstacle = self._obstacle_at(parent(path))
        present = Present() if obstacle else look_at(path, recorded)
        now, original = present.state, timeline.changes[-1].before
        if now and not (now.is_file or now.is_folder):
            self._plan.left[path] = "a pipe, socket or device is there now"
            return
        if timeline.rival and not self._force and now != original:
            self._plan.left[path] = (
                f"call {timeline.rival} of another session may have changed it. --force puts it back"
            )
            return
        if any(state.is_repository for state in recorded):
            self._add_repository(path, timeline, present)
            return
        if self._intent and (unfinished := self._intent.unfinished_target(path, now)):
            if unfinished != now:
                self._plan.steps[path] = Step(path, present, unfinished, timeline.call)
            return
        merge = partial(self._versions.merge, present=(now or State(0), path))
        try:
            target = original if timeline.is_copy else rewind(timeline.changes, now, merge, force=self._force)
        except Conflict:
            if obstacle:
                raise Conflict(_standing_above(obstacle)) from None
            raise
        if now and target and now.is_unread and now.size == target.size and not now.mode & stat.S_IRUSR:
            # The journal cannot tell that `chmod 0` left the content as it was.
            is_same = id_of_unreadable(path, now.mode) == target.content
            present = look_at(path, recorded)
            present = replace(present, state=replace(now, content=target.content)) if is_same else present
        if target != now:
            is_merged = bool(target and all(target.content != state.content for state in (*recorded, now) if state))
            self._plan.steps[path] = Step(path, present, target, timeline.call, is_merged)

    def _add_repository(self, path: str, timeline: Timeline, present: Present) -> None:
        """One that is there is never changed or deleted. At most it is set aside, inside the one that comes back."""
        original, database = timeline.changes[-1].before, timeline.call.project.database
        if not (original and original.is_repository):
            if present.state:
                self._plan.notes[path] = "this repository stays, since undo deletes none"
            return
        if present.state and present.state.is_folder:
            if is_repository(path):
                entry = Manifest(database).get(path)
                name = entry.state.content if entry else b""
                if (
                    name == original.content
                    or database.execute(_BROUGHT_BACK, (os.fsencode(path), name, UNDO)).fetchone()
                ):
                    return
                if not self._force:
                    self._plan.left[path] = "another repository is there now. --force sets that one aside"
                    return
            present = Present(State(REPOSITORY))
        elif present.state and present.state != timeline.changes[0].after and not self._force:
            raise Conflict("someone else has put something there")
        self._plan.steps[path] = Step(path, present, original, timeline.call)

    def _find_contents(self, parked: Container[str]) -> None:
        """Where no sound copy holds what a path needs, a file that was only renamed may."""
        steps = self._plan.steps.values()
        wanted = [(step, step.target) for step in steps if step.target and step.writes_file]
        intact = self._versions.intact(target for _, target in wanted)
        sources = defaultdict[bytes, list[str]](list)
        for step in sorted(steps, key=lambda step: step.path not in parked):
            if step.now and step.replaces_file:
                for name in {step.now.content, step.present.identity}:
                    sources[name].append(step.path)
        taken: set[str | None] = set()
        for step, target in wanted:
            source = next((path for path in sources[target.content] if path not in taken), None)
            if source and (target.content not in intact or source in parked):
                step.source = source
                taken.add(source)
        for step, target in wanted:
            if target.content not in intact and step.source is None:
                lack = "no copy of it was kept" if target.is_unread else "its copy is damaged, or has left the store"
                self._plan.leave(step.path, lack)

    def _clear_way_to(self, step: Step) -> None:
        """Every folder above the path has to be one afterwards. The restorer makes those that are missing."""
        obstacle, steps = self._obstacle_at(parent(step.path)), self._plan.steps
        if obstacle and obstacle not in steps:
            if obstacle in self._plan.conflicts:
                return
            if self._force and obstacle not in self._plan.left and is_within(parent(obstacle), step.call.project.root):
                steps[obstacle] = Step(obstacle, look_at(obstacle), None, step.call)
            elif self._force or obstacle in self._plan.left:
                self._plan.leave(step.path, _standing_above(obstacle))
            else:
                self._plan.conflicts[step.path] = _standing_above(obstacle)
        for above in upwards(parent(step.path)):
            if above in steps and (target := steps[above].target) and not target.is_folder:
                self._plan.leave(step.path, f"{above} becomes a file again")

    def _check_emptied(self, step: Step) -> None:
        """A folder goes only if the undo leaves nothing in it."""
        steps = self._plan.steps
        try:
            inside = [child(step.path, name) for name in os.listdir(step.path)]
            staying = [path for path in inside if path not in steps or steps[path].target]
            if staying and step.target is None:
                del steps[step.path]
                self._plan.notes[step.path] = "this folder stays, since other things are in it"
            elif staying and self._force:
                steps.update({inner.path: inner for inner in _removals_below(step)})
            elif staying:
                self._plan.conflicts[step.path] = "it is a folder now, and other things are in it"
        except OSError as error:
            self._plan.leave(step.path, f"it cannot be emptied ({error.strerror})")

    def _obstacle_at(self, folder: str) -> str | None:
        """The symlink or file that stands at or above what should be a folder."""
        unknown = []
        while folder not in self._obstacles:
            unknown.append(folder)
            folder = parent(folder)
        found = self._obstacles[folder]
        for path in reversed(unknown):
            if found is None and os.path.lexists(path) and not stat.S_ISDIR(os.lstat(path).st_mode):
                found = path
            self._obstacles[path] = found
        return found


def without_sound_copy(plan: Plan, versions: Versions, unheld: Container[str]) -> set[str]:
    """Of the files that would be replaced. The journal's word is taken only where the digest is not known."""
    replaced = {path: step.now for path, step in plan.steps.items() if step.now and step.replaces_file}
    intact = versions.intact(replaced.values())
    return {path for path, now in replaced.items() if (path in unheld if now.is_unread else now.content not in intact)}


def _removals_below(step: Step) -> list[Step]:
    paths = []
    for folder, folders, files in os.walk(step.path):
        if ".git" in folders:
            raise OSError(0, "a repository is in it")
        paths += [child(folder, name) for name in (*folders, *files)]
    return [Step(path, look_at(path), None, step.call) for path in paths]


def _standing_above(obstacle: str) -> str:
    return f"a {'symlink' if os.path.islink(obstacle) else 'file'} now stands above it, at {obstacle}"
