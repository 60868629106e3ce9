"""Hang up on callers that connect and never finish a request. aiohttp would wait for them for ever."""

import asyncio
from collections.abc import Sequence
from time import monotonic

from aiohttp import web

from hookd_shim.call import DEADLINE_SECONDS, MAX_EVENT_BYTES

LOOK_SECONDS = 0.5
MAX_STALLED = 256

Connection = web.RequestHandler


class Callers:
    def __init__(self) -> None:
        self.patience: float = DEADLINE_SECONDS  # by then a shim has given up
        self.heard: set[Connection] = set()  # their last request came whole
        self._stalled_since: dict[Connection, float] = {}

    async def hear(self, request: web.BaseRequest) -> bytes:
        """The whole body, for which the caller gets only so long."""
        if (request.content_length or 0) > MAX_EVENT_BYTES or "Transfer-Encoding" in request.headers:
            cause = f"a request needs a length of at most {MAX_EVENT_BYTES >> 20} MB"
            raise web.HTTPRequestEntityTooLarge(MAX_EVENT_BYTES, request.content_length or 0, text=cause)
        self.heard.discard(request.protocol)
        body = await request.content.read()
        self.heard.add(request.protocol)
        return body

    async def watch(self, servers: Sequence[web.Server]) -> None:
        while True:
            await asyncio.sleep(LOOK_SECONDS)
            self._drop_stalled({connection for server in servers for connection in server.connections})

    def _drop_stalled(self, connections: set[Connection]) -> None:
        now = monotonic()
        self.heard &= connections
        self._stalled_since = {one: self._stalled_since.get(one, now) for one in connections - self.heard}
        newest_first = sorted(self._stalled_since.items(), key=lambda pair: -pair[1])
        for rank, (connection, since) in enumerate(newest_first):
            if now - since >= self.patience or (rank >= MAX_STALLED and since < now):
                connection.force_close()
