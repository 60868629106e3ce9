"""The path of an event through the daemon."""

import asyncio
import math
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import islice

import structlog
from msgspec.structs import replace

from hookd.common.places import Places
from hookd.config.layers import Layers
from hookd.engine.entries import entry_for
from hookd.engine.probe import is_probe
from hookd.engine.verdict import Verdict, failure
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.host.copies import MAX_CALL_BYTES
from hookd.model.events import Event, Moment
from hookd.model.findings import Audience, Finding, notice
from hookd.model.launches import MAX_PROGRAM_SECONDS
from hookd.model.observed import Observation, Suspect, Version, Watch
from hookd.model.session import Summary
from hookd.protocol.decode import BadEvent, decode
from hookd.protocol.reply import encode_reply
from hookd.server.books import Books
from hookd.server.foresight import Foresight
from hookd.server.launcher import Launcher
from hookd.server.lifting import lift
from hookd.server.outline import MAX_LOOP_BYTES
from hookd.server.placement import Placement
from hookd.server.worker import Job
from hookd.state.copies import Copy
from hookd.state.ledger import Entry
from hookd.watch.watcher import Watcher

MAX_THREADS = 32
COPIES_AT_ONCE = 100
TIDY_SECONDS = 2
SWEEP_SECONDS = 3600
PULSE_SECONDS = 2
TOO_SLOW = "the guarded files could not be scanned in time"

log = structlog.get_logger()


class Service:
    def __init__(self, places: Places) -> None:
        settings = Layers(places)
        self.places = places
        self.books = Books(places, settings)
        self._threads = ThreadPoolExecutor(MAX_THREADS)
        self.watcher = Watcher(places, settings, self._threads)
        self.launcher = Launcher(places.home)
        self._placement = Placement(settings, self._threads)
        self._foresight = Foresight()
        self._preparing: set[asyncio.Task[None]] = set()
        self._next_sweep = 0.0

    async def answer(
        self, body: bytes, environment: dict[str, str] | None, pulse: Callable[[], None] = lambda: None
    ) -> bytes:
        """Raises `BadEvent` when not even the event's name can be read. `pulse` asks the caller to keep waiting.

        An event that comes with no `environment` gets the one that the shim last sent for its session.
        """
        large = body if len(body) > MAX_LOOP_BYTES else b""
        try:
            event = await self._placement.outline(large) if large else decode(body)
        except BadEvent as error:
            if error.event is None:
                raise
            event, verdict = error.event, Verdict.of(failure(error.event, "hookd", str(error)), error.event)
        else:
            if is_probe(event):
                return await self._answer_probe(event, environment or {})
            verdict = await self._decide(event, large, environment, pulse)
        verdict.notices += self.books.record(event, verdict)
        return encode_reply(event, verdict.findings + verdict.notices, verdict.contexts, verdict.stand_ins)

    async def entry_for(self, finding: Finding, event: Event) -> Entry:
        """For a finding that comes from no judgement. Choosing its ledger may take git."""
        host = Host(self.places, {}, event.cwd, Budget(math.inf))
        return await asyncio.get_running_loop().run_in_executor(self._threads, entry_for, finding, event, host)

    async def keep_tidy(self) -> None:
        while True:
            try:
                await self.tidy()
            except Exception:
                log.exception("tidying failed")
            await asyncio.sleep(TIDY_SECONDS)

    async def tidy(self) -> None:
        self.books.tidy()
        await self.watcher.tidy()
        await self._placement.workers.dismiss()
        if time.time() > self._next_sweep or self.watcher.keeper.bytes_since_sweep > MAX_CALL_BYTES / 4:
            self._next_sweep = time.time() + SWEEP_SECONDS
            self.books.copies.drop(await self.watcher.sweep())
            self.books.exceptions.expire()

    async def close(self) -> None:
        self.books.close()
        self._threads.shutdown(wait=False, cancel_futures=True)
        await self._placement.workers.dismiss(idle_seconds=0)

    async def _answer_probe(self, event: Event, environment: dict[str, str]) -> bytes:
        """A probe never runs, so there is nothing to keep, watch, lift or record."""
        job = Job(event, self.books.sessions.look_up(event.session), environment, self.places, Observation())
        return encode_reply(event, (await self._placement.judge(job)).findings)

    async def _decide(
        self, event: Event, body: bytes, environment: dict[str, str] | None, pulse: Callable[[], None]
    ) -> Verdict:
        unchecked = None
        try:
            observation = await self.watcher.after(event)
        except TimeoutError:
            observation, unchecked = Observation(), notice("hookd", f"a call was not checked afterwards: {TOO_SLOW}")
        session = self.books.sessions.get(event.session)
        if environment is not None:
            session.summary.environment = environment
        environment = session.summary.environment or {"PATH": os.environ.get("PATH", "")}
        forecast = self._foresight.take(event)
        job = Job(event, session, environment, self.places, observation, self._others(event), forecast, body=body)
        verdict = await self._placement.judge(job)
        if verdict.launches and not self.books.exceptions.paused_until:
            verdict = await self._judge_with_outputs(job, verdict, pulse)
        if unchecked:
            verdict.notices.append(unchecked)
        lift(event, verdict, self.books.exceptions, session)
        if observation.changes:
            await self._list_changed(observation, verdict)
        if event.moment is Moment.BEFORE_CALL and not verdict.is_denied:
            self._foresight.keep(event, verdict)
            await self._safeguard(event, verdict)
        elif event.moment is Moment.SESSION_START:
            task = asyncio.create_task(self._prepare(event))
            self._preparing.add(task)
            task.add_done_callback(self._preparing.discard)
        return verdict

    def _others(self, event: Event) -> tuple[Summary, ...]:
        if event.moment not in (Moment.SESSION_START, Moment.FINISH):
            return ()
        return tuple(replace(other) for other in self.books.sessions.live() if other.id != event.session)

    async def _judge_with_outputs(self, job: Job, first: Verdict, pulse: Callable[[], None]) -> Verdict:
        async def keep_pulsing() -> None:
            while True:
                pulse()
                await asyncio.sleep(PULSE_SECONDS)

        pulsing = asyncio.create_task(keep_pulsing())
        try:
            async with self.watcher.aware_of(first.launches, first.project):
                outputs = await self.launcher.run(
                    first.launches, job.environment, MAX_PROGRAM_SECONDS[job.event.moment]
                )
            return await self._placement.judge(replace(job, outputs=outputs))
        finally:
            pulsing.cancel()

    async def _safeguard(self, event: Event, verdict: Verdict) -> None:
        """The call may run: keep what it would destroy, and note the guarded files."""
        if verdict.keeps:
            await self._keep(event, verdict)
        if verdict.watch:
            try:
                await self.watcher.before(event, verdict.watch)
            except TimeoutError:
                verdict.notices.append(notice("hookd", f"this call will not be checked afterwards: {TOO_SLOW}"))

    async def _keep(self, event: Event, verdict: Verdict) -> None:
        versions = {}
        with suppress(TimeoutError):
            versions = await self.watcher.copy([keep.path for keep in verdict.keeps])
        cause = verdict.watch.suspect.label if verdict.watch else event.tool
        kept = {copy.path for copy in await self._list_copies(versions.items(), cause, verdict)}
        unkept = next((keep.otherwise for keep in verdict.keeps if keep.otherwise and keep.path not in kept), None)
        if unkept and not verdict.is_lifted:
            verdict.findings.append(unkept)
            verdict.entry_of[unkept] = await self.entry_for(unkept, event)

    async def _list_changed(self, observation: Observation, verdict: Verdict) -> None:
        cause = " or ".join(suspect.label for suspect in observation.suspects[:3])
        earlier = ((change.path, change.before) for change in observation.changes)
        copies = await self._list_copies(earlier, cause, verdict)
        told = {entry.line.id for finding, entry in verdict.entry_of.items() if finding.audience is not Audience.MODEL}
        for entry in dict.fromkeys(copy.entry for copy in copies if copy.entry in told):
            verdict.notices.append(notice("undo", f"`hookd undo {entry}` puts back what was there"))

    async def _list_copies(
        self, versions: Iterable[tuple[str, Version | None]], cause: str, verdict: Verdict
    ) -> list[Copy]:
        """The versions that `hookd undo` can now put back. Other events go between batches."""
        entries, pending, listed = verdict.entry_ids(), iter(versions), []
        while batch := list(islice(pending, COPIES_AT_ONCE)):
            restorable = (
                (path, version) for path, version in batch if not version or self.watcher.keeper.holds(version)
            )
            copies = [Copy.of(path, version, cause, entries.get(path)) for path, version in restorable]
            if self.books.copies.add(copies):
                listed += copies
            await asyncio.sleep(0)
        return listed

    async def _prepare(self, event: Event) -> None:
        with suppress(TimeoutError):
            await self.watcher.prepare(event.cwd, Watch(Suspect(""), (event.cwd,), is_exact=False, lingers=False))
