"""Who gets a worker. Quick jobs share a few, since each costs a start, and slow ones must not use those up."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import ExitStack, asynccontextmanager
from weakref import WeakValueDictionary

MAX_FOR_SESSION = 3
MAX_QUICK = 8
QUICK_SECONDS = 1.0
MAX_WORKERS = 24


class WorkerLimits:
    def __init__(self) -> None:
        self._sessions = WeakValueDictionary[str, asyncio.Semaphore]()
        self._quick = asyncio.Semaphore(MAX_QUICK)
        self._all = asyncio.Semaphore(MAX_WORKERS)

    @asynccontextmanager
    async def of(self, session: str) -> AsyncIterator[None]:
        """A job that turns out to be slow carries on, but hands its place among the quick ones to the next."""
        async with self._sessions.setdefault(session, asyncio.Semaphore(MAX_FOR_SESSION)), self._all:
            await self._quick.acquire()
            with ExitStack() as place:
                place.callback(self._quick.release)
                place.callback(asyncio.get_running_loop().call_later(QUICK_SECONDS, place.close).cancel)
                yield
