"""What a person asks of the daemon: `allow`, `pause`, `resume` and `undo`. Each goes in the ledger."""

import asyncio
import math
import os
import stat
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hookd import clients
from hookd.analysis.redaction import mask_stored
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.host.copies import copy_path
from hookd.host.saving import write_atomically
from hookd.journal.watcher import Watcher
from hookd.model.errors import HookdError
from hookd.model.events import Event, Moment
from hookd.model.findings import Finding, new_id
from hookd.model.paths import parent
from hookd.model.places import Places
from hookd.model.text import counted, printable
from hookd.pipeline.entries import entry_for
from hookd.pipeline.recorder import Recorder
from hookd.store.copies import Copy
from hookd.store.ledger import timestamp

MAX_LISTED_COPIES = 1000


class ControlRequest(Struct):
    cwd: str
    id: str = ""
    seconds: float = 0


class Control:
    def __init__(self, places: Places, recorder: Recorder, watcher: Watcher) -> None:
        self._places = places
        self._store = recorder.store
        self._outcomes = recorder.outcomes
        self._watcher = watcher
        self.handlers = {"allow": self.allow, "pause": self.pause, "copies": self.copies, "undo": self.undo}

    async def allow(self, request: ControlRequest) -> dict[str, Any]:
        refusal = self._store.overrides.allow(request.id)
        refusal = replace(refusal, line=mask_stored(refusal.line))
        message = f"A person lets the call of {request.id} through once."
        line = replace(refusal.line, id=new_id(), time=timestamp(), event="allow", decision="allow", message=message)
        self._store.append(replace(refusal, line=line))
        self._store.append_outcomes(self._outcomes.allow(refusal))
        return {"refusal": refusal.line}

    async def pause(self, request: ControlRequest) -> dict[str, Any]:
        overrides = self._store.overrides
        was_paused = overrides.paused_until is not None
        overrides.pause(request.seconds)
        if request.seconds:
            await self._note(request, "pause", f"a person pauses the rules for {request.seconds:g} seconds")
        elif was_paused:
            await self._note(request, "resume", "a person ends the pause")
        return {"until": overrides.paused_until, "was_paused": was_paused}

    async def copies(self, _request: ControlRequest) -> dict[str, Any]:
        return {"copies": list(map(_described, self._store.copies.newest(MAX_LISTED_COPIES)))}

    async def undo(self, request: ControlRequest) -> dict[str, Any]:
        """Nothing is touched unless every file can be put back, and everything that it replaces is kept."""
        wanted = self._store.copies.named(request.id)
        if not wanted:
            raise HookdError(f"no copy has the id {request.id!r}. `hookd undo` lists them.")
        paths, keeper = [copy.path for copy in wanted], self._watcher.keeper
        present = await self._watcher.copy(paths)
        for copy in wanted:
            if os.path.realpath(parent(copy.path)) != parent(copy.path):
                raise HookdError(f"a symlink now stands above {copy.path}. Remove it, and try again.")
            if os.path.lexists(copy.path) and not (copy.path in present and keeper.holds(present[copy.path])):
                raise HookdError(f"no copy can be kept of what is now at {copy.path}. Move it away, and try again.")
            if copy.digest and not keeper.refresh(copy.digest):
                raise HookdError(f"the copy of {copy.path} has left the store.")

        entry = await self._note(
            request, "undo", f"a person puts back {counted(len(wanted), 'file')} of {request.id}", paths[0]
        )
        if not self._store.copies.add(Copy.of(path, present.get(path), "`hookd undo`", entry) for path in paths):
            raise HookdError("the state database cannot be written, so nothing was put back.")
        for copy in wanted:
            await asyncio.to_thread(_restore, copy, self._places)
        restored = await self._watcher.copy(paths)
        self._watcher.calls.accept({path: restored.get(path) for path in paths})
        return {"restored": list(map(_described, wanted)), "entry": entry}

    async def _note(self, request: ControlRequest, name: str, what: str, path: str | None = None) -> str:
        """Put the request in the ledger, and return the entry's id."""
        finding, event = Finding(path, what, rule=name, id=new_id()), Event(Moment.OTHER, name, "", request.cwd)
        host = Host(clients.client(), self._places, {}, request.cwd, Budget(math.inf))
        self._store.append(await asyncio.to_thread(entry_for, finding, name, event, host))
        return finding.id


def _restore(copy: Copy, places: Places) -> None:
    path = Path(copy.path)
    if copy.digest is None or path.is_symlink() or stat.S_ISLNK(copy.mode):
        path.unlink(missing_ok=True)
    if copy.digest:
        content = Path(copy_path(places, copy.digest)).read_bytes()
        path.parent.mkdir(parents=True, exist_ok=True)
        if stat.S_ISLNK(copy.mode):
            path.symlink_to(os.fsdecode(content))
        else:
            write_atomically(path, content, stat.S_IMODE(copy.mode))


def _described(copy: Copy) -> dict[str, Any]:
    return {
        "id": copy.id,
        "entry": copy.entry,
        "time": copy.time,
        "path": copy.path.encode(errors="replace").decode(),
        "existed": copy.digest is not None,
        "cause": printable(copy.cause),
    }
