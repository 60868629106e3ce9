"""How long a judgement may take where it runs.

Judging changes nothing, so one that outgrows its place is abandoned and run again somewhere roomier.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from time import monotonic, thread_time

LOOP_PROCESSOR_SECONDS = 0.003
# On a busy machine time passes with no work done, and moving to a thread would not help with that.
LOOP_SECONDS = 0.01
CHECK_INTERVAL = 0.0005
# Work that cannot be interrupted is placed by the size of its input.
MAX_TEXT_ON_LOOP = 8 << 10
MAX_TEXT_IN_THREAD = 128 << 10
MAX_FILE_ON_LOOP = 256 << 10

_loaded: set[str] = set()


class Abandon(BaseException):
    """Not an `Exception`, so that no policy's own error handling swallows it."""


class WouldWait(Abandon):
    pass


class RanLong(Abandon):
    pass


class OutOfTime(Abandon):
    pass


class Budget:
    __slots__ = ("_next_check", "_processor_seconds", "_processor_start", "deadline", "may_wait")

    def __init__(self, seconds: float, *, processor_seconds: float = math.inf, may_wait: bool = True) -> None:
        now = monotonic()
        self.deadline = now + seconds
        self.may_wait = may_wait
        self._processor_seconds = processor_seconds
        self._processor_start: float | None = None
        self._next_check = now + CHECK_INTERVAL

    @classmethod
    def on_loop(cls) -> "Budget":
        return cls(LOOP_SECONDS, processor_seconds=LOOP_PROCESSOR_SECONDS, may_wait=False)

    @property
    def remaining(self) -> float:
        return self.deadline - monotonic()

    def check(self) -> None:
        """Call this in every loop whose length the input decides."""
        now = monotonic()
        if now < self._next_check:
            return
        self._next_check = now + CHECK_INTERVAL
        if self._processor_left() < 0:
            raise RanLong
        if now > self.deadline:
            raise OutOfTime if self.may_wait else WouldWait

    @contextmanager
    def at_most(self, seconds: float) -> Iterator[None]:
        """For work that a judgement can do without. When it takes longer, the block is left."""
        deadline = self.deadline
        self.deadline = min(deadline, monotonic() + seconds)
        try:
            yield
        except OutOfTime:
            if monotonic() > deadline:
                raise
        finally:
            self.deadline = deadline

    def before_processing(self, size: int) -> None:
        """Call this before work on `size` characters or bytes that has no `check` inside, such as a library's parse."""
        self.check()
        if size > MAX_TEXT_IN_THREAD:
            self.require_worker()
        if size > MAX_TEXT_ON_LOOP:
            self.wait()

    def before_reading(self, size: int) -> None:
        """Other threads run while a file is read or copied, so no size calls for a worker."""
        if size > MAX_FILE_ON_LOOP:
            self.wait()

    def require_worker(self) -> None:
        """Go on only where processor time has no limit: in a worker process or a command."""
        if self._processor_seconds < math.inf:
            raise RanLong

    def wait(self) -> None:
        """Announce a wait for another process or for a large file."""
        if not self.may_wait:
            raise WouldWait

    def load(self, *modules: str) -> None:
        """Import on first use. That happens off the loop and is free, or it would never happen in the daemon."""
        if not _loaded.issuperset(modules):
            self.wait()
            used = self._processor_used()
            for module in modules:
                import_module(module)
            _loaded.update(modules)
            self._processor_start = thread_time() - used

    def _processor_left(self) -> float:
        return self._processor_seconds - self._processor_used()

    def _processor_used(self) -> float:
        """That clock takes a system call, so a judgement that ends within the first interval never reads it."""
        now = thread_time()
        if self._processor_start is None:
            self._processor_start = now - CHECK_INTERVAL
        return now - self._processor_start
