"""Hanging up: on callers that never finish a request, and on everyone once the daemon is leaving."""

import asyncio
from collections.abc import Collection
from time import monotonic

from hookd.server.connection import Connection, Door
from hookd_shim.call import DEADLINE_SECONDS
from hookd_shim.launch import POLL_SECONDS

LOOK_SECONDS = 0.5
PARTING_PATIENCE_SECONDS = 1  # The successor cannot start until this daemon has left.
MAX_STALLED = 256


async def watch(doors: Collection[Door]) -> None:
    while True:
        await asyncio.sleep(LOOK_SECONDS)
        _drop_stalled(doors, DEADLINE_SECONDS)  # by then a shim has given up


async def see_off(doors: Collection[Door]) -> None:
    """Wait until every call has its reply, also one whose body is still arriving."""
    for door in doors:
        door.is_closing = True
    deadline = monotonic() + DEADLINE_SECONDS
    while monotonic() < deadline:
        await asyncio.sleep(POLL_SECONDS)  # One that was just accepted is not on the list yet.
        if not _connections(doors):
            return
        _drop_stalled(doors, PARTING_PATIENCE_SECONDS)
        for connection in _connections(doors):
            if connection.is_idle and not connection.awaited_since:  # The client stays connected between calls.
                connection.transport.close()


def _drop_stalled(doors: Collection[Door], patience: float) -> None:
    now = monotonic()
    waits = {one: now - one.awaited_since for one in _connections(doors) if one.awaited_since}
    for rank, connection in enumerate(sorted(waits, key=waits.__getitem__)):
        if waits[connection] >= (patience if rank < MAX_STALLED else LOOK_SECONDS):
            connection.transport.abort()


def _connections(doors: Collection[Door]) -> list[Connection]:
    return [connection for door in doors for connection in door.connections]
