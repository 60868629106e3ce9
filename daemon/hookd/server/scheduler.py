"""Where the daemon's work runs. It starts on the loop, and moves away when it would hold up other sessions."""

import asyncio
import math
from collections.abc import Callable
from concurrent.futures import Executor
from contextlib import suppress
from copy import copy
from time import monotonic

import structlog
from msgspec.structs import replace

from hookd.config.layers import Layers
from hookd.engine.verdict import DEADLINE_SECONDS, Verdict, failure, overran
from hookd.host import Host
from hookd.host.budget import Budget, OutOfTime, RanLong, WouldWait
from hookd.model.client import BadEvent, Client
from hookd.model.events import Event
from hookd.model.launches import MAX_PROGRAM_SECONDS, Launch, Output
from hookd.model.session import Session
from hookd.pipeline.runner import Job, Result
from hookd.server.large_events import MAX_LOOP_BYTES
from hookd.server.launcher import Launcher
from hookd.server.log import describe
from hookd.server.workers import Workers

# A thread that computes holds the interpreter lock, but a worker takes far longer than this to start.
THREAD_PROCESSOR_SECONDS = 0.02
DECODE_SECONDS = 5
PULSE_SECONDS = 2

log = structlog.get_logger()


class Scheduler:
    """The daemon's `Runner`."""

    def __init__(self, settings: Layers, threads: Executor, launcher: Launcher) -> None:
        self.workers = Workers()
        self._settings = settings
        self._threads = threads
        self._launcher = launcher

    async def decode(self, client: Client, body: bytes) -> tuple[Event, bytes]:
        if len(body) <= MAX_LOOP_BYTES:
            return client.decode(body), b""
        try:
            async with asyncio.timeout(DECODE_SECONDS):
                return await self.workers.summarise(client, body, monotonic() + DECODE_SECONDS), body
        except (OSError, EOFError, MemoryError):  # also out of time
            raise BadEvent(f"its {len(body) >> 20} MB could not be decoded in {DECODE_SECONDS} s", None) from None

    async def judge(self, job: Job) -> Verdict:
        try:
            if not job.body:
                with suppress(WouldWait, RanLong):
                    return job.run(self._settings, job.host(Budget.on_loop()))
            async with asyncio.timeout(DEADLINE_SECONDS):
                return await self._judge_off_loop(job, monotonic() + DEADLINE_SECONDS)
        except (TimeoutError, OutOfTime):
            return Verdict.of(overran(job.event))
        except Exception as error:
            log.error("judging failed", event_name=job.event.name, tool=job.event.tool, failure=describe(error))
            return Verdict.of(failure(job.event, "hookd", f"hookd failed with {type(error).__name__}"))

    async def run_programs(self, job: Job, verdict: Verdict, pulse: Callable[[], None]) -> dict[Launch, Output]:
        async def keep_pulsing() -> None:
            while True:
                pulse()
                await asyncio.sleep(PULSE_SECONDS)

        pulsing = asyncio.create_task(keep_pulsing())
        try:
            return await self._launcher.run(verdict.launches, job.environment, MAX_PROGRAM_SECONDS[job.event.moment])
        finally:
            pulsing.cancel()

    async def with_host(self, job: Job, work: Callable[[Host], Result]) -> Result:
        with suppress(WouldWait, RanLong):
            return work(job.host(Budget.on_loop()))
        return await self._in_thread(lambda: work(job.host(Budget(math.inf))))

    async def _judge_off_loop(self, job: Job, deadline: float) -> Verdict:
        # The loop goes on changing the session meanwhile.
        job = replace(job, session=Session(copy(job.session.summary), set(job.session.facts)))
        if not job.body:
            budget = Budget(deadline - monotonic(), processor_seconds=THREAD_PROCESSOR_SECONDS)
            with suppress(RanLong):
                return await self._in_thread(lambda: job.run(self._settings, job.host(budget)))
        return await self.workers.judge(job, deadline)

    async def _in_thread(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)
