"""HTTP on one socket, served by aiohttp: the size limit, error replies, stalled callers and an orderly close."""

import asyncio
import math
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import Any

import structlog
from aiohttp import web

from hookd.model.client import BadEvent
from hookd_shim.call import DEADLINE_SECONDS, MAX_EVENT_BYTES
from hookd_shim.launch import POLL_SECONDS

CHECK_SECONDS = 0.5
CLOSING_PATIENCE_SECONDS = 1  # The successor cannot start until this daemon has left.
MAX_STALLED = 256

# A route takes a request's body and gives the reply's JSON. A router picks one from the head, before the body is read.
# Either turns a request away by raising one of aiohttp's HTTP errors.
Route = Callable[[bytes], Awaitable[bytes]]
Router = Callable[[web.BaseRequest], Route]

log = structlog.get_logger()


class Listener(web.Server):
    """A protocol factory for `loop.create_server`."""

    def __init__(self, router: Router, **limits: Any) -> None:
        super().__init__(
            self._handle,
            access_log=None,
            auto_decompress=False,
            # Idle connections stay open: closing one just as the client sends on it would leave that call unguarded.
            keepalive_timeout=math.inf,
            lingering_time=CLOSING_PATIENCE_SECONDS,  # for a refused request's body, even after its caller has gone
            **limits,
        )
        self._router = router
        self._is_closing = False
        self._idle: set[web.RequestHandler] = set()  # connections that are kept open between requests
        self._awaited_since: dict[web.RequestHandler, float] = {}  # callers that owe a request, or have to hang up

    def connection_made(self, handler: web.RequestHandler, transport: asyncio.Transport) -> None:
        super().connection_made(handler, transport)
        self._awaited_since[handler] = monotonic()

    def connection_lost(self, handler: web.RequestHandler, exc: BaseException | None = None) -> None:
        super().connection_lost(handler, exc)
        self._idle.discard(handler)
        self._awaited_since.pop(handler, None)

    async def keep_dropping_stalled(self) -> None:
        while True:
            await asyncio.sleep(CHECK_SECONDS)
            self._drop_stalled(DEADLINE_SECONDS)  # by then a shim has given up

    async def drain(self) -> None:
        """Wait until every call has its reply, also one whose body is still arriving."""
        self._is_closing = True
        deadline = monotonic() + DEADLINE_SECONDS
        while monotonic() < deadline:
            await asyncio.sleep(POLL_SECONDS)  # A connection that was just accepted is not listed yet.
            if not self.connections:
                return
            self._drop_stalled(CLOSING_PATIENCE_SECONDS)
            for connection in self._idle:
                if connection.transport:
                    connection.transport.close()

    def _drop_stalled(self, patience: float) -> None:
        now = monotonic()
        newest_first = sorted(self._awaited_since.items(), key=lambda item: -item[1])
        for rank, (connection, since) in enumerate(newest_first):
            if connection.transport and now - since >= (patience if rank < MAX_STALLED else CHECK_SECONDS):
                connection.transport.abort()

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        connection = request.protocol
        self._idle.discard(connection)
        self._await_caller(connection)
        response = await self._respond(request)
        if response.status != 200 or not request.keep_alive or self._is_closing:
            response.force_close()
            self._await_caller(connection)
        elif connection.transport:
            self._idle.add(connection)
        return response

    def _await_caller(self, connection: web.RequestHandler) -> None:
        if connection.transport:
            self._awaited_since.setdefault(connection, monotonic())

    async def _respond(self, request: web.BaseRequest) -> web.Response:
        try:
            route = self._router(request)
            if (request.content_length or 0) > MAX_EVENT_BYTES or "Transfer-Encoding" in request.headers:
                return web.Response(status=413, text=f"a request needs a length of at most {MAX_EVENT_BYTES >> 20} MB")
            try:
                body = await request.content.read()
            except ConnectionError:
                return web.Response(status=400, text="the request was cut off")
            self._awaited_since.pop(request.protocol, None)
            return web.Response(body=await route(body), content_type="application/json")
        except web.HTTPException as refusal:
            return web.Response(status=refusal.status, text=refusal.text)
        except BadEvent as error:
            return web.Response(status=400, text=str(error))
        except Exception:
            log.exception("a request failed")
            return web.Response(status=500, text="hookd failed; its log has the cause")
