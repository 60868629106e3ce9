"""What an undo is about to do, written down first, so that the same undo can finish the job after `kill -9`."""

import hashlib
import os
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import DecodeError, Struct, msgpack

from hookd.host.saving import write_atomically
from hookd.journal.mirrors.git_folder import is_repository
from hookd.journal.states import State
from hookd.journal.undo.drafts import draft_for, parked_name
from hookd.journal.undo.plan import Plan
from hookd.journal.undo.timelines import Timeline
from hookd.model.findings import new_id
from hookd.model.paths import child, parent, upwards


class _Record(Struct):
    """Paths are bytes, since not all are UTF-8."""

    targets: dict[bytes, State] = {}  # of the paths that are not put back in one go
    parked: set[bytes] = set()  # each place where a renamed file may wait


class Intent:
    def __init__(self, timelines: Mapping[str, Timeline]) -> None:
        self._paths = list(timelines)
        changes = [(path, timeline.call.id) for path, timeline in timelines.items()]
        folder = next(iter(timelines.values())).call.project.folder
        self._file = Path(folder, f"undo-{hashlib.sha256(ascii(changes).encode()).hexdigest()[:20]}")
        try:
            self._record = msgpack.decode(self._file.read_bytes(), type=_Record)
        except (FileNotFoundError, DecodeError):
            self._record = _Record()

    def unfinished_target(self, path: str, now: State | None) -> State | None:
        """If a killed run has cleared the path, or has made a folder there that may lack its mode."""
        target = self._record.targets.get(os.fsencode(path))
        return target if target and (now is None or (now.is_folder and target.is_folder)) else None

    def parked_files(self) -> list[str]:
        return sorted(os.fsdecode(path) for path in self._record.parked if os.path.lexists(path))

    def clear_drafts(self) -> None:
        """A draft is a copy of what the store holds. A folder of that name is a repository that was set aside."""
        for path in self._paths:
            with suppress(OSError):
                if not is_repository(draft := draft_for(path)):
                    os.unlink(draft)
                elif is_repository(path):
                    os.rename(draft, child(path, f"replaced-{new_id()}"))

    def save(self, plan: Plan) -> None:
        """Raises `OSError`."""
        sources = {step.source for step in plan.steps.values()}
        for path, step in plan.steps.items():
            if path in sources:
                name = parked_name(path, step.present.identity)
                self._record.parked.update(os.fsencode(child(folder, name)) for folder in upwards(parent(path)))
            if step.target and (path in sources or step.target.is_folder or (step.now and step.now.is_folder)):
                self._record.targets[os.fsencode(path)] = step.target
        if self._record.targets or self._record.parked:
            write_atomically(str(self._file), msgpack.encode(self._record))

    def close(self) -> None:
        if not self.parked_files():
            self._file.unlink(missing_ok=True)
