"""Where judging runs. It starts on the loop, and moves away when it would hold up other sessions."""

import asyncio
from concurrent.futures import Executor
from contextlib import suppress
from copy import copy
from time import monotonic

import structlog
from msgspec.structs import replace

from hookd.config.layers import Layers
from hookd.engine.verdict import DEADLINE_SECONDS, Verdict, failure, overran
from hookd.host.budget import Budget, OutOfTime, RanLong, WouldWait
from hookd.host.recent import RecentView
from hookd.model.client import BadEvent
from hookd.model.events import Event
from hookd.model.session import Session
from hookd.server.log import describe
from hookd.server.worker import Job
from hookd.server.workers import Workers

# A thread that computes holds the interpreter lock, but a worker takes far longer than this to start.
THREAD_PROCESSOR_SECONDS = 0.02
# Until another event comes, it holds up nobody. This much more is still less than a worker's start.
SPARE_SECONDS = 0.2
OUTLINE_SECONDS = 5

log = structlog.get_logger()


class Scheduler:
    def __init__(self, settings: Layers, threads: Executor, view: RecentView) -> None:
        self.workers = Workers()
        self._settings = settings
        self._threads = threads
        self._view = view
        self._spared: Budget | None = None

    async def outline(self, body: bytes) -> Event:
        """Raises `BadEvent`, as `decode` does."""
        try:
            async with asyncio.timeout(OUTLINE_SECONDS):
                return await self.workers.outline(body, monotonic() + OUTLINE_SECONDS)
        except (OSError, EOFError, MemoryError):  # also out of time
            raise BadEvent(f"its {len(body) >> 20} MB could not be decoded in {OUTLINE_SECONDS} s", None) from None

    async def judge(self, job: Job) -> Verdict:
        if self._spared:
            self._spared.spare_seconds, self._spared = 0, None
        try:
            try:
                if not job.body:
                    return job.run(self._settings, self._view.host(job.environment, job.event.cwd, job.event.received))
            except (WouldWait, RanLong):
                pass
            async with asyncio.timeout(DEADLINE_SECONDS):
                return await self._off_loop(job, monotonic() + DEADLINE_SECONDS)
        except (TimeoutError, OutOfTime):
            return Verdict.of(overran(job.event), job.event)
        except Exception as error:
            log.error("judging failed", event_name=job.event.name, tool=job.event.tool, failure=describe(error))
            return Verdict.of(failure(job.event, "hookd", f"hookd failed with {type(error).__name__}"), job.event)

    async def _off_loop(self, job: Job, deadline: float) -> Verdict:
        job = replace(job, session=Session(copy(job.session.summary), set(job.session.facts)))

        if not job.body:
            budget = Budget(deadline - monotonic(), processor_seconds=THREAD_PROCESSOR_SECONDS)
            if not self.workers.has_idle:
                budget.spare_seconds, self._spared = SPARE_SECONDS, budget
            with suppress(RanLong):
                loop = asyncio.get_running_loop()
                return await loop.run_in_executor(self._threads, lambda: job.run(self._settings, job.host(budget)))
        return await self.workers.run(job, deadline)
