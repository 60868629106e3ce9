"""The path of an event through the daemon."""

import asyncio
import math
import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import structlog
from msgspec.structs import replace

from hookd import clients
from hookd.clients.claude.decode import decode
from hookd.clients.claude.reply import encode_reply
from hookd.config.layers import Layers
from hookd.engine.entries import entry_for
from hookd.engine.probe import is_probe
from hookd.engine.verdict import Verdict, failure
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.host.copies import MAX_CALL_BYTES
from hookd.host.garbage import collect_survivors
from hookd.host.recent import RecentView
from hookd.journal.watcher import Watcher
from hookd.model.client import BadEvent
from hookd.model.events import Event, Moment
from hookd.model.findings import Finding
from hookd.model.launches import MAX_PROGRAM_SECONDS
from hookd.model.observed import Observation
from hookd.model.places import Places
from hookd.model.session import Summary
from hookd.server.books import Books
from hookd.server.foresight import Foresight
from hookd.server.launcher import Launcher
from hookd.server.lifting import lift
from hookd.server.outline import MAX_LOOP_BYTES
from hookd.server.safeguards import Safeguards
from hookd.server.scheduler import Scheduler
from hookd.server.worker import Job
from hookd.store.ledger import Entry

MAX_THREADS = 32
TIDY_SECONDS = 2
SWEEP_SECONDS = 3600
PULSE_SECONDS = 2

log = structlog.get_logger()


class Service:
    def __init__(self, places: Places) -> None:
        settings, view = Layers(places), RecentView(clients.client(), places)
        self.places = places
        self.books = Books(places, settings)
        self._threads = ThreadPoolExecutor(MAX_THREADS)
        self.watcher = Watcher(clients.client(), places, settings, self._threads, view)
        self.launcher = Launcher(places.home)
        self._scheduler = Scheduler(settings, self._threads, view)
        self._foresight = Foresight()
        self._safeguards = Safeguards(self.watcher, self.books.copies, self.entry_for)
        self._next_sweep = 0.0

    async def answer(
        self,
        body: bytes,
        environment: dict[str, str] | None,
        received: float | None = None,
        pulse: Callable[[], None] = lambda: None,
    ) -> bytes:
        """Raises `BadEvent` when not even the event's name can be read. `pulse` asks the caller to keep waiting.

        An event that comes with no `environment` gets the one that the shim last sent for its session.
        """
        large = body if len(body) > MAX_LOOP_BYTES else b""
        try:
            event = await self._scheduler.outline(large) if large else decode(body)
        except BadEvent as error:
            if error.event is None:
                raise
            event, verdict = error.event, Verdict.of(failure(error.event, "hookd", str(error)), error.event)
        else:
            if is_probe(event):
                return await self._answer_probe(event, environment or {})
            verdict = await self._decide(
                replace(event, received=received or time.monotonic()), large, environment, pulse
            )
        verdict.notices += self.books.record(event, verdict)
        return encode_reply(event, verdict.findings + verdict.notices, verdict.contexts, verdict.stand_ins)

    async def entry_for(self, finding: Finding, event: Event) -> Entry:
        """For a finding that comes from no judgement. Choosing its ledger may take git."""
        host = Host(clients.client(), self.places, {}, event.cwd, Budget(math.inf))
        return await asyncio.get_running_loop().run_in_executor(self._threads, entry_for, finding, event, host)

    async def keep_tidy(self) -> None:
        while True:
            try:
                await self.tidy()
            except Exception:
                log.exception("tidying failed")
            await asyncio.sleep(TIDY_SECONDS)

    async def tidy(self) -> None:
        collect_survivors()
        self.books.tidy()
        await self.watcher.tidy()
        await self._scheduler.workers.dismiss()
        if time.monotonic() > self._next_sweep or self.watcher.keeper.bytes_since_sweep > MAX_CALL_BYTES / 4:
            self._next_sweep = time.monotonic() + SWEEP_SECONDS
            self.books.copies.drop(await self.watcher.sweep())
            self.books.overrides.expire()

    async def close(self) -> None:
        self.books.close()
        self._threads.shutdown(wait=False, cancel_futures=True)
        await self._scheduler.workers.dismiss(idle_seconds=0)

    async def _answer_probe(self, event: Event, environment: dict[str, str]) -> bytes:
        """A probe never runs, so there is nothing to keep, watch, lift or record."""
        job = Job(event, self.books.sessions.look_up(event.session), environment, self.places, Observation())
        return encode_reply(event, (await self._scheduler.judge(job)).findings)

    async def _decide(
        self, event: Event, body: bytes, environment: dict[str, str] | None, pulse: Callable[[], None]
    ) -> Verdict:
        observation, notices = await self._safeguards.observe(event)
        session = self.books.sessions.get(event.session)
        if environment is not None:
            session.summary.environment = environment
        environment = session.summary.environment or {"PATH": os.environ.get("PATH", "")}
        forecast = self._foresight.take(event)
        job = Job(event, session, environment, self.places, observation, self._others(event), forecast, body=body)
        verdict = await self._scheduler.judge(job)
        if verdict.launches and not self.books.overrides.paused_until:
            verdict = await self._judge_with_outputs(job, verdict, pulse)
        verdict.notices += notices
        lift(event, verdict, self.books.overrides, session)
        if observation.changes:
            await self._safeguards.list_changed(observation, verdict)
        if event.moment is Moment.BEFORE_CALL and not verdict.is_denied:
            self._foresight.keep(event, verdict)
            await self._safeguards.before(event, verdict, environment)
        elif event.moment is Moment.SESSION_START:
            self._safeguards.prepare(event)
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
            event = replace(job.event, received=time.monotonic())  # the programs may have changed files
            return await self._scheduler.judge(replace(job, event=event, outputs=outputs))
        finally:
            pulsing.cancel()
