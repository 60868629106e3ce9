"""Connections, and hanging up on callers that never finish a request. aiohttp would wait for them for ever."""

import asyncio
from collections.abc import Sequence
from time import monotonic
from typing import Any, cast

from aiohttp import web

from hookd_shim.call import DEADLINE_SECONDS, MAX_EVENT_BYTES

LOOK_SECONDS = 0.5
MAX_STALLED = 256


class Connection(web.RequestHandler):
    peername = sockname = None  # Nothing needs them, and asking takes six system calls.
    received = 0.0  # when its last bytes came
    is_heard = False  # its last request came whole

    def __init__(self, server: web.Server, **limits: int) -> None:
        loop = asyncio.get_running_loop()
        options: dict[str, Any] = {"access_log": None, "tcp_keepalive": False, **limits}
        super().__init__(server, loop=loop, **options)

    def data_received(self, data: bytes) -> None:
        self.received = monotonic()
        super().data_received(data)


def connection_of(request: web.BaseRequest) -> Connection:
    return cast(Connection, request.protocol)


async def hear(request: web.BaseRequest) -> bytes:
    """The whole body, for which the caller gets only so long."""
    length, connection = request.content_length or 0, connection_of(request)
    if length > MAX_EVENT_BYTES or "Transfer-Encoding" in request.headers:
        cause = f"a request needs a length of at most {MAX_EVENT_BYTES >> 20} MB"
        raise web.HTTPRequestEntityTooLarge(MAX_EVENT_BYTES, length, text=cause)
    connection.is_heard = False
    body = request.content.read_nowait() if request.content.is_eof() else await request.content.read()
    connection.is_heard = True
    return body


class Callers:
    def __init__(self) -> None:
        self.patience: float = DEADLINE_SECONDS  # by then a shim has given up
        self._stalled_since: dict[Connection, float] = {}

    async def watch(self, servers: Sequence[web.Server]) -> None:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            self._drop_stalled([cast(Connection, one) for server in servers for one in server.connections])

    def _drop_stalled(self, connections: list[Connection]) -> None:
        now = monotonic()
        self._stalled_since = {one: self._stalled_since.get(one, now) for one in connections if not one.is_heard}
        newest_first = sorted(self._stalled_since.items(), key=lambda pair: -pair[1])
        for rank, (connection, since) in enumerate(newest_first):
            if now - since >= self.patience or (rank >= MAX_STALLED and since < now):
                connection.force_close()
