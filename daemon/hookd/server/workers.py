"""Worker processes, started on demand and killed at the deadline or when idle."""

import asyncio
import pickle
import sys
from asyncio.subprocess import DEVNULL, PIPE, Process
from contextlib import suppress
from time import monotonic
from typing import Any, cast

from msgspec.structs import replace

from hookd.engine.verdict import Verdict
from hookd.model.client import Client
from hookd.model.events import Event
from hookd.pipeline.runner import Job
from hookd.server.worker import LENGTH, framed
from hookd.server.worker_limits import WorkerLimits

IDLE_SECONDS = 60


class Workers:
    def __init__(self) -> None:
        self._idle: list[tuple[float, Process]] = []
        self._killed: list[Process] = []
        self._limits = WorkerLimits()

    async def judge(self, job: Job, deadline: float) -> Verdict:
        return cast(Verdict, await self._ask(replace(job, body=b""), job.body, deadline))

    async def summarise(self, client: Client, body: bytes, deadline: float) -> Event:
        return cast(Event, await self._ask(client, body, deadline))

    async def _ask(self, task: Job | Client, body: bytes, deadline: float) -> Any:
        """Cancelling this kills the worker. The body follows the pickle, which would copy it."""
        async with self._limits.of(task.event.session if isinstance(task, Job) else ""):
            worker = await self._take()
            assert worker.stdin and worker.stdout
            try:
                worker.stdin.write(framed((task, deadline - monotonic(), len(body))))
                worker.stdin.write(body)
                (length,) = LENGTH.unpack(await worker.stdout.readexactly(LENGTH.size))
                answer = pickle.loads(await worker.stdout.readexactly(length))
            except BaseException:
                _kill(worker)
                self._killed.append(worker)
                raise
            self._idle.append((monotonic(), worker))
        if isinstance(answer, BaseException):
            raise answer
        return answer

    async def dismiss(self, idle_seconds: float = IDLE_SECONDS) -> None:
        while self._idle and monotonic() - self._idle[0][0] >= idle_seconds:
            _, worker = self._idle.pop(0)
            _kill(worker)
            self._killed.append(worker)
        while self._killed:
            await self._killed.pop().communicate()  # which closes its pipes

    async def _take(self) -> Process:
        while self._idle:
            _, worker = self._idle.pop()
            if worker.returncode is None:
                return worker
        program = "from hookd.server.worker import main; main()"
        return await asyncio.create_subprocess_exec(
            sys.executable, "-I", "-c", program, stdin=PIPE, stdout=PIPE, stderr=DEVNULL
        )


def _kill(worker: Process) -> None:
    with suppress(ProcessLookupError):
        worker.kill()
