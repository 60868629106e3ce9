"""What a person asks of the daemon: `allow`, `pause`, `resume` and `undo`. Each goes in the ledger."""

import asyncio
import math
import os
from collections.abc import Awaitable, Callable
from functools import partial
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookd import clients
from hookd.analysis.redaction import mask_stored
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.journal.forgetting import forget
from hookd.journal.journal import Journal
from hookd.journal.recording import Recording
from hookd.journal.undo import own_call
from hookd.model.events import Event, Moment
from hookd.model.findings import Finding, new_id
from hookd.model.places import Places
from hookd.pipeline.entries import entry_for
from hookd.pipeline.recorder import Recorder
from hookd.pipeline.undoing import OwnCallTask, Undoing
from hookd.store.ledger import timestamp


class ControlRequest(Struct):
    cwd: str
    id: str = ""
    seconds: float = 0
    journals: tuple[str, ...] = ()  # projects' roots, as the hex of their bytes
    forgotten: tuple[str, ...] = ()  # paths, as the hex of their bytes
    everything: bool = False
    paths: tuple[str, ...] = ()  # in hex too
    what: str = ""  # for the ledger


Handler = Callable[[ControlRequest], Awaitable[dict[str, Any]]]


class Control:
    def __init__(self, places: Places, recorder: Recorder, journal: Journal) -> None:
        self._places = places
        self._store = recorder.store
        self._outcomes = recorder.outcomes
        self._journal = journal
        self.undoing = Undoing(journal, self._host_at)
        self.handlers: dict[str, Handler] = {
            "record": self.record,
            "allow": self.allow,
            "pause": self.pause,
            "forget": self.forget,
            "migrate": lambda _: self.undoing.await_migration(),
            "undo-begin": partial(self._own_call, own_call.begin),
            "undo-end": partial(self._own_call, own_call.end),
            "undo": self.undo,
            "session-times": self.session_times,
        }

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

    async def record(self, request: ControlRequest) -> dict[str, Any]:
        """Record what these projects' open calls have done so far."""
        for root in map(_decoded, request.journals):
            host = self._host_at(root)
            await asyncio.wrap_future(self._journal.project_at(root).submit(Recording.record_so_far, host))
        return {}

    async def forget(self, request: ControlRequest) -> dict[str, Any]:
        paths = None if request.everything else list(map(_decoded, request.forgotten))
        return msgspec.structs.asdict(await forget(self._journal, self._store.database, self._places, paths))

    async def undo(self, request: ControlRequest) -> dict[str, Any]:
        """The command has written the files."""
        await self._note(request, "undo", request.what, next(map(_decoded, request.paths), None), request.id)
        return {}

    async def session_times(self, request: ControlRequest) -> dict[str, Any]:
        """Those of its first and last event, if it is known."""
        sessions = self._store.sessions
        summary = sessions.look_up(request.id).summary if request.id in sessions.named(request.id) else None
        return {"times": [summary.started, summary.last_seen] if summary else []}

    async def _own_call(self, task: OwnCallTask, request: ControlRequest) -> dict[str, Any]:
        return await self.undoing.run(
            task, request.id, _decoded(request.journals[0]), tuple(map(_decoded, request.paths))
        )

    def _host_at(self, folder: str) -> Host:
        return Host(clients.client(), self._places, {}, folder, Budget(math.inf))

    async def _note(self, request: ControlRequest, name: str, what: str, path: str | None = None, id_: str = "") -> str:
        """Put the request in the ledger, and return the entry's id."""
        finding, event = Finding(path, what, rule=name, id=id_ or new_id()), Event(Moment.OTHER, name, "", request.cwd)
        host = self._host_at(request.cwd)
        self._store.append(await asyncio.to_thread(entry_for, finding, name, event, host))
        return finding.id


def _decoded(spelled: str) -> str:
    return os.fsdecode(bytes.fromhex(spelled))
