"""What a person asks of the daemon: `allow`, `pause`, `resume` and `undo`. Each goes in the ledger."""

import asyncio
import os
import stat
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hookd.analysis.redaction import mask_stored
from hookd.host.copies import copy_path
from hookd.host.saving import write_atomically
from hookd.model.errors import HookdError
from hookd.model.events import Event, Moment
from hookd.model.findings import Finding
from hookd.model.paths import parent
from hookd.model.text import counted, printable
from hookd.server.service import Service
from hookd.store.copies import Copy
from hookd.store.ledger import new_id, timestamp

MAX_LISTED_COPIES = 1000


class Wish(Struct):
    cwd: str
    id: str = ""
    seconds: float = 0


async def allow(service: Service, wish: Wish) -> dict[str, Any]:
    refusal = service.books.overrides.allow(wish.id)
    refusal = replace(refusal, line=mask_stored(refusal.line))
    message = f"A person lets the call of {wish.id} through once."
    line = replace(refusal.line, id=new_id(), time=timestamp(), event="allow", decision="allow", message=message)
    service.books.append(replace(refusal, line=line))
    service.books.settle(service.books.outcomes.allow(refusal))
    return {"refusal": refusal.line}


async def pause(service: Service, wish: Wish) -> dict[str, Any]:
    was_paused = service.books.overrides.paused_until is not None
    service.books.overrides.pause(wish.seconds)
    if wish.seconds:
        await _note(service, wish, "pause", f"a person pauses the rules for {wish.seconds:g} seconds")
    elif was_paused:
        await _note(service, wish, "resume", "a person ends the pause")
    return {"until": service.books.overrides.paused_until, "was_paused": was_paused}


async def copies(service: Service, _wish: Wish) -> dict[str, Any]:
    return {"copies": list(map(_described, service.books.copies.newest(MAX_LISTED_COPIES)))}


async def undo(service: Service, wish: Wish) -> dict[str, Any]:
    """Nothing is touched unless every file can be put back, and everything that it replaces is kept."""
    wanted = service.books.copies.named(wish.id)
    if not wanted:
        raise HookdError(f"no copy has the id {wish.id!r}. `hookd undo` lists them.")
    paths, keeper = [copy.path for copy in wanted], service.watcher.keeper
    present = await service.watcher.copy(paths)
    for copy in wanted:
        if os.path.realpath(parent(copy.path)) != parent(copy.path):
            raise HookdError(f"a symlink now stands above {copy.path}. Remove it, and try again.")
        if os.path.lexists(copy.path) and not (copy.path in present and keeper.holds(present[copy.path])):
            raise HookdError(f"no copy can be kept of what is now at {copy.path}. Move it away, and try again.")
        if copy.digest and not keeper.refresh(copy.digest):
            raise HookdError(f"the copy of {copy.path} has left the store.")

    entry = await _note(
        service, wish, "undo", f"a person puts back {counted(len(wanted), 'file')} of {wish.id}", paths[0]
    )
    if not service.books.copies.add(Copy.of(path, present.get(path), "`hookd undo`", entry) for path in paths):
        raise HookdError("the state database cannot be written, so nothing was put back.")
    for copy in wanted:
        await asyncio.to_thread(_restore, copy, service)
    restored = await service.watcher.copy(paths)
    service.watcher.calls.accept({path: restored.get(path) for path in paths})
    return {"restored": list(map(_described, wanted)), "entry": entry}


def _restore(copy: Copy, service: Service) -> None:
    path = Path(copy.path)
    if copy.digest is None or path.is_symlink() or stat.S_ISLNK(copy.mode):
        path.unlink(missing_ok=True)
    if copy.digest:
        content = Path(copy_path(service.places, copy.digest)).read_bytes()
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


async def _note(service: Service, wish: Wish, name: str, what: str, path: str | None = None) -> str:
    entry = await service.entry_for(Finding(path, what, rule=name), Event(Moment.OTHER, name, "", wish.cwd))
    service.books.append(replace(entry, line=replace(entry.line, decision=name)))
    return entry.line.id


WISHES = {"allow": allow, "pause": pause, "copies": copies, "undo": undo}
