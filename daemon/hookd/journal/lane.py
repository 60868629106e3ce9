"""A thread that does one project's work in order: tasks as they come, and chores while there are none."""

import os
import select
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, Protocol, TypeVar

import structlog

Result = TypeVar("Result")

log = structlog.get_logger()


class Chores(Protocol):
    def __call__(self) -> tuple[float, int | None]:
        """Do a little. Returns the seconds until there is more, and a descriptor whose input would be more."""


class Lane:
    def __init__(self, chores: Chores) -> None:
        self._chores = chores
        self._is_stopped = False
        self._tasks: SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None] = SimpleQueue()
        self._outlet, self._inlet = os.pipe()
        os.set_blocking(self._inlet, False)
        threading.Thread(target=self._run, name="journal", daemon=True).start()

    def submit(self, task: Callable[[], Result]) -> Future[Result]:
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()  # A task is done even if nobody waits for it any more.
        self._tasks.put((future, task))
        self._wake()
        return future

    def stop(self) -> None:
        """The thread ends after the tasks that it has."""
        self._tasks.put(None)
        self._is_stopped = True
        os.close(self._inlet)

    def _wake(self) -> None:
        if not self._is_stopped:
            with suppress(BlockingIOError):
                os.write(self._inlet, b".")

    def _run(self) -> None:
        while self._do_tasks():
            seconds, descriptor = 1.0, None
            try:
                seconds, descriptor = self._chores()
            except Exception:
                log.exception("a chore of the journal failed")
            poller = select.poll()
            for source in (self._outlet, descriptor):
                if source is not None:
                    poller.register(source, select.POLLIN)
            if any(source == self._outlet for source, _ in poller.poll(seconds * 1000)):
                os.read(self._outlet, 4096)
        os.close(self._outlet)

    def _do_tasks(self) -> bool:
        while not self._tasks.empty():
            item = self._tasks.get()
            if item is None:
                return False
            future, task = item
            try:
                future.set_result(task())
            except Exception as error:
                future.set_exception(error)
        return True
