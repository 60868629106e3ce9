"""Carries out a plan's steps. One that fails is moved to `left`, and the others go on."""

import errno
import os
import shutil
import stat
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path

from hookd.host.stamps import stamp_of
from hookd.journal.mirrors.git_folder import is_repository
from hookd.journal.mirrors.restoring import CannotRestore
from hookd.journal.states import State
from hookd.journal.undo.drafts import draft_for, parked_name
from hookd.journal.undo.plan import Plan, Step
from hookd.journal.undo.versions import Versions
from hookd.model.errors import HookdError
from hookd.model.findings import new_id
from hookd.model.paths import child, parent, upwards


class Restorer:
    def __init__(self, plan: Plan, versions: Versions, advance: Callable[[], None]) -> None:
        self._plan = plan
        self._versions = versions
        self._advance = advance
        self._done: set[str] = set()
        self._ready: set[str] = {"/"}  # folders that exist, and that the owner may write to
        self._modes: dict[str, int] = {}  # what folders get at the end
        self._parked: dict[str, str] = {}  # where each file that is being renamed back waits

    def run(self) -> None:
        try:
            self._each(self._check_unchanged)
            self._each(self._park_source)
            self._each(self._remove, deepest_first=True)
            self._each(self._restore_without_copy)
            self._write_files()
        finally:
            self._return_parked()
            for folder, mode in sorted(self._modes.items(), reverse=True):
                with self._trying(folder):
                    os.chmod(folder, stat.S_IMODE(mode))
        for path in self._plan.steps.keys() - self._done:
            self._plan.leave(path, "its copy has left the store")

    def _each(self, action: Callable[[Step], None], *, deepest_first: bool = False) -> None:
        for path in sorted(self._plan.steps, reverse=deepest_first):
            if step := self._plan.steps.get(path):
                with self._trying(path):
                    action(step)

    @contextmanager
    def _trying(self, path: str) -> Iterator[None]:
        try:
            yield
        except (OSError, HookdError, CannotRestore) as error:
            self._plan.leave(path, getattr(error, "strerror", None) or str(error))

    def _finish(self, step: Step) -> None:
        self._done.add(step.path)
        self._advance()

    def _check_unchanged(self, step: Step) -> None:
        if step.present.stamp is not None and stamp_of(os.lstat(step.path)) != step.present.stamp:
            raise HookdError("it changed while the undo ran")

    def _park_source(self, step: Step) -> None:
        """Renamed files wait in a folder that stays, so that they can swap names with each other or with a folder."""
        if step.source:
            folder = next(above for above in upwards(parent(step.source)) if above not in self._plan.steps)
            self._open(parent(step.source))
            self._open(folder)
            parked = child(folder, parked_name(step.source, self._plan.steps[step.source].present.identity))
            os.rename(step.source, parked)
            self._parked[step.source] = parked

    def _return_parked(self) -> None:
        for source, parked in self._parked.items():
            with suppress(OSError):
                if not os.path.lexists(source):
                    self._open(parent(source))
                    os.rename(parked, source)
            if os.path.lexists(parked):
                self._plan.left[source] = f"it could not be renamed back, and is now {parked}"

    def _remove(self, step: Step) -> None:
        """A file that takes another's place replaces it in one go, later."""
        now, target = step.now, step.target
        if now is None or now.is_repository or step.is_mode_change or (target and target.is_file and now.is_file):
            return
        self._open(parent(step.path))
        if now.is_folder:
            os.rmdir(step.path)
            self._ready.discard(step.path)
            self._modes.pop(step.path, None)
        elif step.path not in self._parked:
            os.unlink(step.path)
        if target is None:
            self._finish(step)

    def _restore_without_copy(self, step: Step) -> None:
        target = step.target
        if target is None or (step.writes_file and not step.source):
            return
        if target.is_folder:
            self._open(step.path)
            self._modes[step.path] = target.mode
        elif target.is_repository:
            self._restore_repository(step, target)
        elif step.source:
            self._make_room(step)
            os.rename(self._parked[step.source], step.path)
            del self._parked[step.source]
        if stat.S_ISREG(target.mode):
            os.chmod(step.path, stat.S_IMODE(target.mode))
        self._finish(step)

    def _restore_repository(self, step: Step, target: State) -> None:
        self._open(parent(step.path))
        if is_repository(step.path):
            os.rename(step.path, draft_for(step.path))
        aside = draft_for(step.path) if is_repository(draft_for(step.path)) else None  # or by a run that was killed
        try:
            lacks = step.call.project.contents.mirrors.restore(target.content.decode(), step.path)
        except BaseException:
            if aside:
                shutil.rmtree(step.path, ignore_errors=True)
                os.rename(aside, step.path)
            raise
        if lacks:
            self._plan.left[step.path] = f"part of it is missing: {'; '.join(lacks)}"
        if aside:
            os.rename(aside, kept := child(step.path, f"replaced-{new_id()}"))
            self._plan.notes[step.path] = f"the repository that was there is now {kept}"

    def _write_files(self) -> None:
        waiting = defaultdict[bytes, list[tuple[Step, State]]](list)
        for step in self._plan.steps.values():
            if step.target and step.path not in self._done:
                waiting[step.target.content].append((step, step.target))
        for id_, content in self._versions.read([steps[0][1] for steps in waiting.values()]):
            for step, target in waiting[id_]:
                with self._trying(step.path):
                    self._make_room(step)
                    _write(step.path, content, target.mode)
                    self._finish(step)

    def _make_room(self, step: Step) -> None:
        """Whatever is at the path by now has to be what the plan saw there."""
        self._open(parent(step.path))
        with suppress(FileNotFoundError):
            status = os.lstat(step.path)
            # Unlike the stamp, this stays the same when another hard link to the file is replaced.
            if State.unread(status).content != step.present.identity:
                raise HookdError("it changed while the undo ran")

    def _open(self, folder: str) -> None:
        """Make the folder if it is missing, and writable for now. No symlink is followed on the way."""
        if folder in self._ready:
            return
        missing, way = list[str](), list(upwards(folder))
        for above in reversed(way):
            if missing or not os.path.lexists(above):
                missing.append(above)
            elif above not in self._ready and not stat.S_ISDIR(os.lstat(above).st_mode):
                raise OSError(errno.ENOTDIR, f"{above} is not a folder")
        nearest = way[len(missing)]
        status = os.lstat(nearest)
        if status.st_uid == os.geteuid() and status.st_mode & stat.S_IRWXU != stat.S_IRWXU:
            os.chmod(nearest, status.st_mode | stat.S_IRWXU)
            self._modes.setdefault(nearest, status.st_mode)
        for path in missing:
            os.mkdir(path, 0o700)  # private until it is known that it was not
            self._modes[path] = os.lstat(nearest).st_mode & 0o775
        self._ready.update((nearest, *missing))


def _write(path: str, content: bytes | Path, mode: int) -> None:
    """Nobody sees half of the file, and a symlink that is there is replaced, not followed."""
    draft = draft_for(path)
    try:
        if stat.S_ISLNK(mode):
            assert isinstance(content, bytes)
            os.symlink(content, draft)
        else:
            with open(draft, "xb", opener=partial(os.open, mode=0o600)) as file:
                if isinstance(content, Path):
                    with content.open("rb") as source:
                        shutil.copyfileobj(source, file)
                else:
                    file.write(content)
                file.flush()
                os.fchmod(file.fileno(), stat.S_IMODE(mode))
        os.replace(draft, path)
    except BaseException:
        with suppress(OSError):
            os.unlink(draft)
        raise
