"""The control requests around `hookd undo`. Their work may outlast a request, so the command asks until it is done."""

import asyncio
import os
from collections.abc import Callable
from functools import partial
from typing import Any

import structlog

from hookd.host import Host
from hookd.journal.journal import Journal
from hookd.journal.migration import migrate
from hookd.journal.recording import Recording

PATIENCE_SECONDS = 2.0
PENDING = {"pending": True}

log = structlog.get_logger()

OwnCallTask = Callable[[str, tuple[str, ...], Recording, Host], frozenset[str]]


class Undoing:
    def __init__(self, journal: Journal, host_at: Callable[[str], Host]) -> None:
        self._journal = journal
        self._host_at = host_at
        self._tasks: dict[tuple[OwnCallTask, str, str], asyncio.Future[frozenset[str]]] = {}
        self._migration: asyncio.Task[None] | None = None

    def start_migration(self) -> asyncio.Task[None]:
        """Once in a daemon's life."""
        if self._migration is None:
            self._migration = asyncio.create_task(migrate(self._journal, self._host_at("/")))
            self._migration.add_done_callback(_log_failure)
        return self._migration

    async def await_migration(self) -> dict[str, Any]:
        if not await _is_done_in_time(migration := self.start_migration()):
            return PENDING
        migration.result()
        return {}

    async def run(self, task: OwnCallTask, entry: str, root: str, paths: tuple[str, ...]) -> dict[str, Any]:
        key = (task, entry, root)
        if key not in self._tasks:
            submitted = self._journal.project_at(root).submit(partial(task, entry, paths), self._host_at(root))
            self._tasks[key] = asyncio.wrap_future(submitted)
        if not await _is_done_in_time(self._tasks[key]):
            return PENDING
        return {"unheld": [os.fsencode(path).hex() for path in self._tasks.pop(key).result()]}


async def _is_done_in_time(future: asyncio.Future[Any]) -> bool:
    done, _ = await asyncio.wait([future], timeout=PATIENCE_SECONDS)
    return bool(done)


def _log_failure(migration: asyncio.Task[None]) -> None:
    if not migration.cancelled() and (error := migration.exception()):
        log.error("the copies of an earlier hookd could not be moved", cause=str(error))
