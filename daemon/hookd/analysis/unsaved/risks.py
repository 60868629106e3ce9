"""Follow a command's effects in order, and say for each what it puts at risk."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import filterfalse

from msgspec import Struct
from msgspec.structs import astuple, replace

from hookd.analysis.losses import loss_of
from hookd.analysis.results import Results
from hookd.analysis.unsaved.authorship import Authorship
from hookd.analysis.unsaved.finder import Unsaved, UnsavedFinder
from hookd.analysis.zones import Zones
from hookd.host import Host
from hookd.model.effects import (
    HOLE,
    Action,
    Cause,
    Discard,
    Discarded,
    Effect,
    FileEffect,
    GitOperation,
    GitStep,
    Unknown,
    matching,
)
from hookd.model.paths import child, is_within, parent, upwards

_HARMS = frozenset({Action.DELETE, Action.OVERWRITE, Action.EDIT})
# An abort is the usual way out of a conflict, so a copy of what it discards is enough.
_ABORTS = frozenset({Discarded.MERGE, Discarded.REBASE})


class WorkAtRisk(Struct, frozen=True):
    """The unsaved work that one effect would destroy or change."""

    effect: FileEffect | Unknown | Discard
    target: str  # the file, folder or checkout, by the name that it has before the call
    files: Sequence[str] = ()  # the files to copy before the call
    lost: Sequence[str] = ()  # the files whose content would be gone, less the session's own
    exposed: Sequence[str] = ()  # those, and the edited ones: only a copy would bring them back as they are
    commits: Sequence[str] = ()
    stashes: Sequence[str] = ()
    is_named: bool = False  # one file, named literally
    is_certain: bool = True  # False where git could not tell
    is_cut_short: bool = False  # it reaches more files than are listed


def may_endanger(effect: Effect) -> bool:
    if isinstance(effect, Unknown) and effect.replaced:
        return True
    if isinstance(effect, FileEffect | Unknown):
        return effect.action in _HARMS or effect.action is Action.MOVE
    return type(effect) is Discard


def _is_arrival(effect: FileEffect, move: FileEffect) -> bool:
    is_placed = effect.action in (Action.CREATE, Action.OVERWRITE) and effect.step == move.step
    return is_placed and move.destination is not None and is_within(effect.path, move.destination)


class RiskAssessor:
    """Assesses one command. It tracks moves and copies, since a later step may use a file's new name."""

    def __init__(self, host: Host, zones: Zones, results: Results, authorship: Authorship) -> None:
        self._host = host
        self._zones = zones
        self._results = results
        self._was_created = authorship.is_own
        self._is_surely_own = partial(authorship.is_own, strictly=True)
        self._finder = UnsavedFinder(host, zones)
        self._steps: list[GitOperation] = []
        self._read: set[str] = set()
        self._last_made = ""
        self._backups: dict[str, list[FileEffect]] = {}  # by the file that they copy
        self._move: FileEffect | None = None  # the move whose files are still arriving
        self._vacated: set[str] = set()  # names that no longer hold what is on disk
        self._moved_here: dict[str, str] = {}  # from the new name to the one on disk
        self._moved_below: dict[str, list[str]] = {}  # from each folder above a new name to that name
        self._assessed: set[tuple[object, ...]] = set()  # a loop can repeat an unknown thousands of times

    def risks(self, effects: Iterable[Effect]) -> Iterator[WorkAtRisk]:
        for effect in effects:
            self._host.budget.check()
            if type(effect) is FileEffect:
                if self._move and not _is_arrival(effect, self._move):
                    self._finish_move(self._move)
                yield from self._of_file_effect(effect)
                self._track(effect)
            elif type(effect) is Unknown and effect.target and effect.action in _HARMS:
                yield from self._of_unknown(effect, effect.target)
            elif type(effect) is Unknown:
                yield from self._of_other_tool(effect)
            elif type(effect) is Discard and effect.what is not Discarded.REMOTE_BRANCHES:
                yield from self._of_discard(effect)
            elif type(effect) is GitStep:
                self._steps.append(effect.operation)

    def _track(self, effect: FileEffect) -> None:
        if effect.action in (Action.READ, Action.SEARCH):
            self._read.add(effect.path)
        elif effect.action is Action.CREATE:
            self._last_made = effect.path
        elif effect.action is Action.MOVE:
            self._move = effect
        elif effect.action is Action.OVERWRITE and effect.certain and not (self._move or effect.path in self._read):
            self._vacated.add(effect.path)
            self._moved_here.pop(effect.path, None)
        if effect.origin:
            self._backups.setdefault(effect.origin, []).append(effect)

    def _finish_move(self, move: FileEffect) -> None:
        origin = self._original_path(move.path)
        self._move = None
        self._vacated.update(filter(None, (move.path, move.destination)))
        self._moved_here.pop(move.path, None)
        if origin and move.destination:
            self._moved_here[move.destination] = origin
            for folder in upwards(parent(move.destination)):
                self._moved_below.setdefault(folder, []).append(move.destination)

    def _original_path(self, path: str) -> str | None:
        """The path before the call of the file that earlier steps have left at `path`."""
        if self._vacated:
            for above in upwards(path):
                if above in self._moved_here:
                    return self._moved_here[above] + path[len(above) :]
                if above in self._vacated:
                    return None
        return path if self._host.files.exists(path) else None

    def _of_file_effect(self, effect: FileEffect) -> Iterator[WorkAtRisk]:
        is_swept_by_git = effect.sweep and effect.cause.is_git and effect.action is not Action.EDIT
        if is_swept_by_git or not (effect.action in _HARMS or effect.destination == "/dev/null"):
            return  # what git sweeps away is in its `Discard`
        moved_in = self._moved_below.get(effect.path, ()) if effect.subtree else ()
        for path in (effect.path, *moved_in):
            target = self._original_path(path)
            if target and not self._zones.is_worthless(target):
                yield self._of_path(effect, target)

    def _of_path(self, effect: FileEffect, target: str) -> WorkAtRisk:
        in_core = self._finder.repository_broken_by(target) is not None
        is_named = not (effect.sweep or effect.subtree or in_core)
        found = self._unsaved_at(target, effect, is_named=is_named)
        stayed = [file for file in found.files if file == target or not self._was_moved_out(file, target)]
        files = [file for file in stayed if not self._zones.is_disposable(file)]
        if self._lives_on(effect, target) and not in_core:
            return WorkAtRisk(effect, target, files, is_named=is_named)
        exposed = self._only_copies(files)
        risk = WorkAtRisk(effect, target, files, exposed=exposed, is_named=is_named, is_cut_short=found.is_cut_short)
        if self._is_edit(effect) and (not in_core or target.endswith("/config")):
            return risk
        lost = list(filterfalse(self._was_created, exposed))
        if self._was_created(target) and all(map(self._has_own_history, found.repositories)):
            return replace(risk, lost=lost)
        return replace(risk, lost=lost, commits=found.commits, stashes=found.stashes, is_certain=found.is_certain)

    def _unsaved_at(self, target: str, effect: FileEffect | Unknown, *, is_named: bool) -> Unsaved:
        """A small named file is taken to be unsaved. If no copy of it can be kept, the journal asks git after all."""
        if (
            is_named
            and self._finder.is_small(target)
            and (effect.cause is Cause.TOOL or not self._finder.may_be_output(target))
        ):
            return Unsaved([target])
        found = self._finder.below(target, self._steps)
        if found.is_cut_short:  # The session's own files must not hide someone else's.
            return self._finder.files_below(target, self._steps, lambda file: not self._is_surely_own(file))
        return found

    def _only_copies(self, files: Iterable[str]) -> list[str]:
        return [file for file in files if not self._is_surely_own(file) and not self._has_backup(file)]

    def _of_other_tool(self, effect: Unknown) -> Iterator[WorkAtRisk]:
        for path in effect.replaced:
            if not (self._zones.is_worthless(path) or self._zones.is_vital(path)):
                found = self._unsaved_at(path, effect, is_named=True)
                exposed = self._only_copies(found.files)
                yield WorkAtRisk(effect, path, found.files, exposed=exposed, is_cut_short=found.is_cut_short)

    def _of_unknown(self, effect: Unknown, target: str) -> Iterator[WorkAtRisk]:
        """The risk of a change whose path is partly known. One that is wholly unknown is left to the journal."""
        host, is_anywhere = self._host, target.startswith(HOLE)
        key = (*astuple(effect), len(self._steps))
        if key in self._assessed or effect.cause.is_git or not target.strip(f"{HOLE}/."):
            return
        self._assessed.add(key)
        folder = host.project_of(host.cwd) if is_anywhere else parent(target.partition(HOLE)[0])
        if self._zones.is_worthless(f"{folder}/{HOLE}"):
            return

        def is_wanted(file: str) -> bool:
            return bool(matching(target, [file], subtree=effect.subtree)) and not self._is_surely_own(file)

        is_vital = self._zones.is_vital(folder) or folder in self._zones.temp_folders
        if is_vital:  # It is too large to walk.
            entries = (child(folder, name) for name in host.files.entries(folder))
            found = self._finder.among((), list(filter(is_wanted, filter(host.files.is_file, entries))))
        else:
            found = self._finder.files_below(folder, self._steps, is_wanted)
        files = [file for file in found.files if not self._zones.is_disposable(file)]
        empties_folder = effect.action is Action.DELETE and not (is_anywhere or is_vital)
        lost = list(filterfalse(self._was_created, files)) if empties_folder else []
        exposed = [] if effect.cause is Cause.TRASH else files
        yield WorkAtRisk(effect, folder, files, lost, exposed, is_cut_short=found.is_cut_short)

    def _of_discard(self, effect: Discard) -> Iterator[WorkAtRisk]:
        host, checkout, pathspecs = self._host, effect.place.checkout, effect.selection.pathspecs
        if pathspecs and len(effect.named) == len(pathspecs):
            return  # each of them has a file effect
        if self._zones.is_worthless(checkout) and self._zones.is_worthless(host.main_checkout(checkout)):
            return
        loss = loss_of(host, effect, lambda path: bool(self._results.at_or_above(path)))
        if loss is None:
            yield WorkAtRisk(effect, checkout, is_certain=False)
            return
        spares_checkouts = effect.what is Discarded.UNTRACKED and not effect.selection.repositories
        found = self._finder.among(loss.unsaved, loss.ignored, spares_checkouts=spares_checkouts)
        yield from (
            WorkAtRisk(effect, file, [file], [file], self._only_copies([file]), is_named=True)
            for file in effect.named
            if file in found.files
        )
        lost = [
            file
            for file in found.files
            if file not in effect.named
            and effect.what not in _ABORTS
            and not (effect.what is Discarded.UNTRACKED and self._was_created(file))
            and not self._has_backup(file)
        ]
        yield WorkAtRisk(
            effect,
            checkout,
            files=[*found.files, *loss.conflicted],
            lost=lost,
            exposed=self._only_copies([*found.files, *loss.conflicted]),
            is_cut_short=found.is_cut_short,
            commits=(*loss.commits, *found.commits),
            stashes=(*loss.stashes, *found.stashes),
            is_certain=found.is_certain,
        )

    def _has_own_history(self, checkout: str) -> bool:
        """Whether the session was the last to commit, stash or switch there."""
        reflog = f"{checkout}/.git/logs/HEAD"
        return self._was_created(reflog if self._host.files.exists(reflog) else f"{checkout}/.git/HEAD")

    def _lives_on(self, effect: FileEffect, target: str) -> bool:
        """Whether the content stays as it is: written again, compressed, or in the trash."""
        if effect.action is Action.OVERWRITE and effect.sweep:
            old = self._host.files.read_bytes(target) if effect.origin else None
            return old is not None and old == self._host.files.read_bytes(effect.origin or "")
        if effect.action is Action.DELETE:
            shorter, longer = sorted((effect.path, self._last_made), key=len)
            is_converted = effect.path in self._read and longer.rpartition(".")[0] == shorter
            return is_converted or effect.cause is Cause.TRASH
        return False

    def _is_edit(self, effect: FileEffect) -> bool:
        """A file that is rewritten from itself counts."""
        if effect.action is Action.OVERWRITE and effect.sweep:
            return effect.path in self._read and effect.content != ""
        return effect.action is Action.EDIT

    def _was_moved_out(self, file: str, folder: str) -> bool:
        """Whether an earlier step moved the file out of the folder."""
        vacated = self._vacated.intersection(upwards(file)) if self._vacated else ()
        return any(above != folder and is_within(above, folder) for above in vacated)

    def _has_backup(self, file: str) -> bool:
        """Whether the command has made a copy of its own, and leaves that alone."""
        return any(self._results.steps(copy.path)[-1] is copy for copy in self._backups.get(file, ()))
