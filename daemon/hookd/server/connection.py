"""One caller's connection.

aiohttp reads a request, and the `Door` chooses its route from the head alone. A caller sends the same head with every
event, so a whole request under a head that the door knows goes straight to its route. The client leaves the processor's
caches cold, and aiohttp's steps then take as long as a simple decision.
"""

import asyncio
import math
from collections.abc import Awaitable, Callable
from http.client import responses
from time import monotonic
from typing import cast

import structlog
from aiohttp import HttpVersion11, web
from msgspec import Struct

from hookd.model.caching import BoundedDict
from hookd.model.client import BadEvent
from hookd_shim.call import MAX_EVENT_BYTES

MAX_KNOWN_HEADS = 128
MAX_KNOWN_HEAD_BYTES = 16 << 10
LENGTH_FIELD = b"\r\nContent-Length: %d"

log = structlog.get_logger()


class Reply(Struct, frozen=True):
    body: bytes
    status: int = 200

    @classmethod
    def refusal(cls, status: int, cause: str) -> "Reply":
        return cls(cause.encode(), status)

    @property
    def content_type(self) -> str:
        return "application/json" if self.status == 200 else "text/plain; charset=utf-8"


Route = Callable[[bytes, "Connection"], Awaitable[Reply]]
TOO_LARGE = Reply.refusal(413, f"a request needs a length of at most {MAX_EVENT_BYTES >> 20} MB")


class Door:
    """A socket that the daemon listens on. `admit` gives a request's route, or the reply that turns it away."""

    def __init__(self, admit: Callable[[web.BaseRequest], Route | Reply], **limits: int) -> None:
        self.loop = asyncio.get_running_loop()
        self.admit = admit
        self.limits = limits
        self.connections: set[Connection] = set()
        self.is_closing = False
        # For the text before and after a head's length: the route, and whether the caller stays for more.
        self.known = BoundedDict[tuple[bytes, ...], tuple[Route, bool]](MAX_KNOWN_HEADS)

    def learn(self, request: web.BaseRequest, route: Route, stays: bool) -> None:
        start = "{} {} HTTP/{}.{}".format(request.method, request.raw_path, *request.version)
        head = b"\r\n".join([start.encode(errors="surrogateescape"), *map(b": ".join, request.raw_headers)])
        parts = tuple(head.split(LENGTH_FIELD % (request.content_length or 0)))
        if len(parts) == 2 and len(head) <= MAX_KNOWN_HEAD_BYTES:
            self.known[parts] = route, stays


class Connection(asyncio.Protocol):
    transport: asyncio.Transport

    def __init__(self, door: Door) -> None:
        self.received = 0.0  # when its last bytes came
        self.awaited_since: float | None = monotonic()  # while the caller has a request to finish, or has to hang up
        self.is_idle = True  # between requests
        self._door = door
        self._reader: web.RequestHandler | None = None
        self._replying: asyncio.Task[None] | None = None
        self._stays = False

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self.transport = cast(asyncio.Transport, transport)
        self._door.connections.add(self)

    def connection_lost(self, error: Exception | None) -> None:
        self._door.connections.discard(self)
        if self._reader:
            self._reader.connection_lost(error)

    def data_received(self, data: bytes) -> None:
        self.received = monotonic()
        if self.is_idle:
            head, blank_line, body = data.partition(b"\r\n\r\n")
            known = blank_line and self._door.known.get(tuple(head.split(LENGTH_FIELD % len(body))))
            self.is_idle = False
            if known:
                (route, self._stays), self.awaited_since = known, None
                self._replying = self._door.loop.create_task(self._reply_directly(route, body))
                return
            self.awaited_since = self.awaited_since or self.received
        if self._replying:
            self._stays = False  # It did not wait for its reply. Told so, a caller sends the rest again.
        else:
            (self._reader or self._start_reader()).data_received(data)

    def send(self, data: bytes) -> None:
        if not self.transport.is_closing():
            self.transport.write(data)

    async def _reply_directly(self, route: Route, body: bytes) -> None:
        reply = await self._answer(route, body)
        head = (
            f"HTTP/1.1 {reply.status} {responses[reply.status]}\r\nContent-Type: {reply.content_type}\r\n"
            f"Content-Length: {len(reply.body)}\r\nConnection: {'keep-alive' if self._stays else 'close'}\r\n\r\n"
        )
        self.send(head.encode() + reply.body)
        self._replying = None
        if not self._stays:
            self.transport.close()

    def _start_reader(self) -> web.RequestHandler:
        # aiohttp does not see every request, so it cannot tell how long a connection has been idle.
        options = {"access_log": None, "auto_decompress": False, "keepalive_timeout": math.inf, **self._door.limits}
        self._reader = web.Server(self._read_and_reply, **options)()  # type: ignore[arg-type]
        self._reader.connection_made(self.transport)
        return self._reader

    async def _read_and_reply(self, request: web.BaseRequest) -> web.Response:
        route = self._door.admit(request)
        is_too_large = (request.content_length or 0) > MAX_EVENT_BYTES or "Transfer-Encoding" in request.headers
        if isinstance(route, Reply) or is_too_large:
            reply, self._stays = route if isinstance(route, Reply) else TOO_LARGE, False
        else:
            body = await request.content.read()
            self._stays, self.awaited_since = request.keep_alive and request.version == HttpVersion11, None
            self._door.learn(request, route, self._stays)
            reply = await self._answer(route, body)
        response = web.Response(status=reply.status, body=reply.body, headers={"Content-Type": reply.content_type})
        if not self._stays:
            response.force_close()
        return response

    async def _answer(self, route: Route, body: bytes) -> Reply:
        try:
            reply = await route(body, self)
        except BadEvent as error:
            reply = Reply.refusal(400, str(error))
        except Exception:
            log.exception("a request failed")
            reply = Reply.refusal(500, "hookd failed; its log has the cause")
        self.is_idle = self._stays = self._stays and reply.status == 200 and not self._door.is_closing
        self.awaited_since = None if self._stays else monotonic()
        return reply
