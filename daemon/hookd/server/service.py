"""The daemon's pipeline, put together from its parts, and the chores that keep those in bounds."""

import asyncio
import math
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor

import structlog

from hookd import clients
from hookd.config.layers import Layers
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.host.garbage import collect_survivors
from hookd.journal.journal import Journal
from hookd.journal.sweep import Sweep
from hookd.model.places import Places
from hookd.pipeline.control import Control
from hookd.pipeline.pipeline import Pipeline
from hookd.pipeline.recorder import Recorder
from hookd.server.launcher import Launcher
from hookd.server.scheduler import Scheduler
from hookd.store.store import Store

MAX_THREADS = 32
TIDY_SECONDS = 2
SWEEP_SECONDS = 3600

log = structlog.get_logger()


class Service:
    def __init__(self, places: Places) -> None:
        settings = Layers(places)
        self.store = Store(clients.client(), places)
        self.launcher = Launcher(places.home)
        self._threads = ThreadPoolExecutor(MAX_THREADS)
        self._scheduler = Scheduler(settings, self._threads, self.launcher)
        self.journal, recorder = Journal(places, settings), Recorder(self.store, settings)
        self.pipeline = Pipeline(places, self._scheduler, self.store.sessions, self.journal, recorder)
        self.control = Control(places, recorder, self.journal)
        self._next_sweep = 0.0
        self._places = places
        self._journal_sweep = Sweep(self.journal.space, settings)
        self._sweeping: Future[None] | None = None

    async def answer(
        self,
        body: bytes,
        environment: dict[str, str] | None,
        pulse: Callable[[], None] = lambda: None,
        entries: str = clients.DEFAULT,
    ) -> bytes:
        return await self.pipeline.answer(clients.client(entries), body, environment, pulse)

    async def keep_tidy(self) -> None:
        self.control.undoing.start_migration()
        while True:
            try:
                await self.tidy()
            except Exception:
                log.exception("tidying failed")
            await asyncio.sleep(TIDY_SECONDS)

    async def tidy(self) -> None:
        collect_survivors()
        self.store.tidy()
        await self.journal.tidy()
        if self._journal_sweep.is_due and (self._sweeping is None or self._sweeping.done()):
            self._sweeping = self._threads.submit(self._sweep_journals)
        await self._scheduler.workers.dismiss()
        if time.monotonic() > self._next_sweep:
            self._next_sweep = time.monotonic() + SWEEP_SECONDS
            self.store.overrides.expire()

    def _sweep_journals(self) -> None:
        try:
            self._journal_sweep.run(Host(clients.client(), self._places, {}, self._places.home, Budget(math.inf)))
        except Exception:
            log.exception("the sweep of the journals failed")

    async def close(self) -> None:
        await self.journal.close()
        self.store.close()
        self._threads.shutdown(wait=False, cancel_futures=True)
        await self._scheduler.workers.dismiss(idle_seconds=0)
