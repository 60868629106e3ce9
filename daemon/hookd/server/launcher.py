"""Run the programs that a judgement asks for. Events share no queue, so one session never waits for another's."""

import asyncio
import os
import re
import signal
from asyncio.subprocess import DEVNULL
from collections.abc import Mapping, Sequence
from contextlib import suppress
from time import monotonic

from hookd.model.launches import Ending, Launch, Output

MAX_AT_ONCE = 4  # for one event
KEPT_BYTES = 32 << 10  # from each end of the output
READ_BYTES = 64 << 10
MAX_PIPE_BYTES = 1 << 20

_ESCAPES = re.compile(
    r"\x1b(?:\[[0-?]*[ -/]*[@-~]|[\]PX^_][^\x07\x1b\n]*\x07?|[ -/]*[0-~])|[\x00-\x08\x0b-\x1f\x7f-\x9f]"
)
_INTERRUPTED = Output(Ending.INTERRUPTED, "was cut short, because hookd is stopping")


class Launcher:
    def __init__(self, home: str) -> None:
        self._environment = {"HOME": home, "LANG": os.environ.get("LANG", "C.UTF-8"), "PATH": os.defpath}
        self._groups: set[int] = set()
        self._is_stopping = False

    async def run(self, launches: Sequence[Launch], session: Mapping[str, str], seconds: float) -> dict[Launch, Output]:
        """`session` holds the session's variables, and `seconds` is the time for all the launches together."""
        environment = self._environment | {name: session[name] for name in ("PATH", "TMPDIR") if name in session}
        deadline, slots = monotonic() + seconds, asyncio.Semaphore(MAX_AT_ONCE)

        async def in_turn(launch: Launch, earlier: set[asyncio.Task[Output]]) -> Output:
            await asyncio.gather(*earlier)
            async with slots:
                return await self._run_one(launch, environment, min(launch.seconds, deadline - monotonic()))

        tasks: dict[Launch, asyncio.Task[Output]] = {}
        last_on: dict[str, asyncio.Task[Output]] = {}
        async with asyncio.TaskGroup() as group:
            for launch in launches:
                earlier = {last_on[path] for path in launch.files if path in last_on}
                tasks[launch] = group.create_task(in_turn(launch, earlier))
                last_on |= dict.fromkeys(launch.files, tasks[launch])
        return {launch: task.result() for launch, task in tasks.items()}

    def stop(self) -> None:
        self._is_stopping = True
        for group in self._groups:
            _kill(group)

    async def _run_one(self, launch: Launch, environment: dict[str, str], seconds: float) -> Output:
        if self._is_stopping:
            return _INTERRUPTED
        if seconds <= 0:
            return Output(Ending.TIMED_OUT, "did not get its turn in time")
        with _Capture() as capture:
            try:
                process = await asyncio.create_subprocess_exec(
                    *launch.arguments,
                    cwd=launch.folder,
                    env=environment,
                    stdin=DEVNULL,
                    stdout=capture.inlet,
                    stderr=capture.inlet,
                    start_new_session=True,
                )
            except OSError as error:
                return Output(Ending.NOT_STARTED, f"could not be started: {error.strerror}")
            self._groups.add(process.pid)
            status = None
            try:
                with suppress(TimeoutError):
                    status = await asyncio.wait_for(process.wait(), 0 if self._is_stopping else seconds)
            finally:
                self._groups.remove(process.pid)
                _kill(process.pid)  # also whatever it leaves behind
            return _INTERRUPTED if self._is_stopping else _output(status, seconds, capture.text())


def _output(status: int | None, seconds: float, text: str) -> Output:
    if status is None:
        return Output(Ending.TIMED_OUT, f"was stopped after {round(seconds, 1):g} s", text=text)
    account = f"exited with status {status}" if status >= 0 else f"was killed by signal {-status}"
    return Output(Ending.EXITED, account, status == 0, text)


def _kill(group: int) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(group, signal.SIGKILL)


class _Capture:
    """Both ends of what is written to a pipe. Nothing waits for its end of file, which a stray child can hold off."""

    def __enter__(self) -> "_Capture":
        self._outlet, self.inlet = os.pipe()
        self._kept = bytearray()
        os.set_blocking(self._outlet, False)
        asyncio.get_running_loop().add_reader(self._outlet, self._read, READ_BYTES)
        return self

    def __exit__(self, *_: object) -> None:
        asyncio.get_running_loop().remove_reader(self._outlet)
        os.close(self._outlet)
        os.close(self.inlet)

    def text(self) -> str:
        self._read(MAX_PIPE_BYTES)
        return _ESCAPES.sub("", self._kept.decode(errors="replace")).strip()

    def _read(self, size: int) -> None:
        with suppress(BlockingIOError):
            self._kept += os.read(self._outlet, size)
        if len(self._kept) > 2 * KEPT_BYTES:
            self._kept[KEPT_BYTES:-KEPT_BYTES] = b"\n...\n"
