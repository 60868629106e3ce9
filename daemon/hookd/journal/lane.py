"""A thread that does one project's work in order: tasks as they come, and chores while there are none.

A session's long task can give way to those of other sessions, which then run in the middle of it.
"""

import os
import select
import threading
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any, NamedTuple, Protocol, TypeVar

import structlog

Result = TypeVar("Result")
MayPass = Callable[[str, str], bool]  # whether the first session's task may run in the middle of the second's

log = structlog.get_logger()


class Chores(Protocol):
    def __call__(self) -> tuple[float, int | None]:
        """Do a little. Returns the seconds until there is more, and a descriptor whose input would be more."""


class _Task(NamedTuple):
    run: Callable[[], Any]
    future: Future[Any]
    session: str | None


class Lane:
    def __init__(self, chores: Chores) -> None:
        self._chores = chores
        self._is_stopped = False
        self._tasks: deque[_Task | None] = deque()
        self._under_way: list[str | None] = []  # each task's session
        self._outlet, self._inlet = os.pipe()
        os.set_blocking(self._inlet, False)
        threading.Thread(target=self._run, name="journal", daemon=True).start()

    @property
    def is_giving_way(self) -> bool:
        return len(self._under_way) > 1

    def submit(self, task: Callable[[], Result], session: str | None = None) -> Future[Result]:
        """A task with no `session` overtakes no other, and is not overtaken."""
        future: Future[Result] = Future()
        future.set_running_or_notify_cancel()  # A task is done even if nobody waits for it any more.
        self._tasks.append(_Task(task, future, session))
        self._wake()
        return future

    def stop(self) -> None:
        """The thread ends after the tasks that it has."""
        self._tasks.append(None)
        self._is_stopped = True
        os.close(self._inlet)

    def give_way(self, may_pass: MayPass) -> None:
        """The running task lets one other run. Raises what that one raises, since they share a transaction."""
        task = self._take_passing(may_pass)
        if task and (error := self._do(task)):
            raise error

    def _take_passing(self, may_pass: MayPass) -> _Task | None:
        running = self._under_way[-1] if self._under_way else None
        for place, task in enumerate(self._tasks.copy()):  # The loop may append meanwhile.
            if not (running and task and task.session):
                break
            if task.session not in self._under_way and may_pass(task.session, running):
                del self._tasks[place]
                return task
        return None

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
        while self._tasks:
            task = self._tasks.popleft()
            if task is None:
                return False
            self._do(task)
        return True

    def _do(self, task: _Task) -> Exception | None:
        self._under_way.append(task.session)
        try:
            task.future.set_result(task.run())
        except Exception as error:
            task.future.set_exception(error)
            return error
        finally:
            self._under_way.pop()
        return None
