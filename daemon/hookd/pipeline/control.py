"""What a person asks of the daemon: `allow`, `pause`, `resume` and `undo`. Each goes in the ledger."""

import asyncio
import math
import os
import time
from collections.abc import Awaitable, Callable
from functools import cache, partial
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
from hookd.model.errors import HookdError
from hookd.model.events import Event, Moment
from hookd.model.findings import Finding, new_id
from hookd.model.places import Places
from hookd.pipeline.entries import entry_for
from hookd.pipeline.overrides import NEVER_PAUSED
from hookd.pipeline.recorder import Recorder
from hookd.pipeline.undoing import OwnCallTask, Undoing
from hookd.store.ledger import timestamp
from hookd.store.overrides import Refusal
from hookd.store.pauses import EVERYWHERE, PauseScope
from hookd.store.report import describe_pause


class ControlRequest(Struct):
    cwd: str
    id: str = ""
    seconds: float = 0
    project: str = ""  # a folder in it, as the hex of its bytes
    session: str = ""  # its id, or the start of it
    for_session: bool = False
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
            "resume": self.resume,
            "forget": self.forget,
            "migrate": lambda _: self.undoing.await_migration(),
            "undo-begin": partial(self._own_call, own_call.begin),
            "undo-end": partial(self._own_call, own_call.end),
            "undo": self.undo,
            "session-times": self.session_times,
        }

    async def allow(self, request: ControlRequest) -> dict[str, Any]:
        overrides = self._store.overrides
        refusal = overrides.refusal_named(request.id) if request.id else self._last_refusal(request)
        entry = replace(refusal.entry, line=mask_stored(refusal.entry.line))
        if request.for_session:
            self._grant(refusal)
            message = f"A person lifts the findings of {entry.line.id} until the session ends."
        else:
            overrides.allow(entry.line.id)
            message = f"A person lets the call of {entry.line.id} through once."
        line = replace(entry.line, id=new_id(), time=timestamp(), event="allow", decision="allow", message=message)
        self._store.append(replace(entry, line=line))
        self._store.append_outcomes(self._outcomes.allow(entry))
        return {"refusal": entry.line, "rules": list(dict.fromkeys(refusal.rules))}

    async def pause(self, request: ControlRequest) -> dict[str, Any]:
        pauses, scope = self._store.overrides.pauses, self._scope(request)
        pauses.start(scope, request.seconds)
        await self._note(request, "pause", f"a person pauses the rules{scope.phrase} for {request.seconds:g} seconds")
        return {"pause": describe_pause(scope, time.time() + request.seconds)}

    async def resume(self, request: ControlRequest) -> dict[str, Any]:
        pauses = self._store.overrides.pauses
        ended = pauses.end(self._scope(request))
        for scope in ended:
            await self._note(request, "resume", f"a person ends the pause{scope.phrase}")
        return {"ended": len(ended), "pauses": [describe_pause(*pause) for pause in pauses.active.items()]}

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

    def _last_refusal(self, request: ControlRequest) -> Refusal:
        project = self._project_of(_decoded(request.project))
        refusal = self._store.overrides.last_refusal(cache(lambda folder: self._project_of(folder) == project))
        if NEVER_PAUSED in refusal.rules:  # The agent may have tried `hookd pause` after what the person saw refused.
            line = mask_stored(refusal.entry.line)
            raise HookdError(
                f"the last refusal is by {NEVER_PAUSED}, so it takes its id, {line.id}: "
                f"{line.command or line.path or line.message}. `hookd log` lists the earlier ones."
            )
        return refusal

    def _grant(self, refusal: Refusal) -> None:
        session, sessions = refusal.entry.line.session, self._store.sessions
        if NEVER_PAUSED in refusal.rules:
            raise HookdError(f"{NEVER_PAUSED} is lifted for one call at a time. Leave out --for-session.")
        if not session or sessions.look_up(session).summary.ended:
            raise HookdError("the session of that call has ended. Leave out --for-session.")
        if not refusal.grants:
            raise HookdError("an earlier hookd refused that call. Have the agent try it again, and allow that one.")
        sessions.grant(session, refusal.grants)

    def _scope(self, request: ControlRequest) -> PauseScope:
        if not request.session:
            return PauseScope(project=self._project_of(_decoded(request.project))) if request.project else EVERYWHERE
        sessions = self._store.sessions.named(request.session)
        if len(sessions) != 1:
            found = f"{len(sessions)} sessions have" if sessions else "no session has"
            raise HookdError(f"{found} an id that starts with {request.session!r}. `hookd status` lists them.")
        return PauseScope(session=sessions.pop())

    def _project_of(self, folder: str) -> str:
        host = self._host_at(folder)
        return host.main_checkout(host.project_of(host.cwd))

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
