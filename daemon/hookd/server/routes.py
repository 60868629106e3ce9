"""What the daemon serves on its socket. A table stands in for aiohttp's router, which costs a tenth of a decision."""

import asyncio
import sqlite3
from functools import lru_cache

import msgspec
from aiohttp import web

from hookd.common.errors import HookdError
from hookd.common.text import printable
from hookd.protocol.decode import BadEvent
from hookd.server.callers import connection_of
from hookd.server.person import WISHES, Wish
from hookd.server.service import Service
from hookd.state.report import describe_session
from hookd_shim.call import STILL_WORKING


class Routes:
    def __init__(self, service: Service, identity: dict[str, object]) -> None:
        self._service = service
        self._identity = identity
        self._handlers = {
            ("POST", "/event"): self._event,
            ("GET", "/daemon"): self._daemon,
            ("GET", "/status"): self._status,
            **{("POST", f"/person/{name}"): self._wish for name in WISHES},
        }

    async def respond(self, request: web.BaseRequest, body: bytes) -> web.Response:
        handler = self._handlers.get((request.method, request.raw_path.partition("?")[0]))
        return await handler(request, body) if handler else web.Response(status=404, text="Not Found")

    async def _event(self, request: web.BaseRequest, body: bytes) -> web.Response:
        def pulse() -> None:
            if request.transport and not request.transport.is_closing():
                request.transport.write(STILL_WORKING)

        environment = _environment(request.headers.get("Hookd-Environment", ""))
        try:
            reply = await self._service.answer(body, environment, connection_of(request).received, pulse)
        except BadEvent as error:
            return web.Response(status=400, text=str(error))
        return web.Response(body=reply)

    async def _daemon(self, _request: web.BaseRequest, _body: bytes) -> web.Response:
        return _json(self._identity)

    async def _status(self, request: web.BaseRequest, _body: bytes) -> web.Response:
        books, sessions = self._service.books, []
        for session_id in books.sessions.named(bytes.fromhex(request.query.get("session", "")).decode()):
            sessions.append(describe_session(books.sessions.look_up(session_id)))
            await asyncio.sleep(0)  # events go first
        sessions.sort(key=lambda session: -session["last_seen"])
        return _json({"daemon": self._identity | {"paused_until": books.exceptions.paused_until}, "sessions": sessions})

    async def _wish(self, request: web.BaseRequest, body: bytes) -> web.Response:
        grant = WISHES[request.path.removeprefix("/person/")]
        try:
            return _json(await grant(self._service, msgspec.json.decode(body, type=Wish)))
        except (HookdError, OSError, sqlite3.Error, msgspec.DecodeError) as error:
            return web.Response(status=400, text=printable(str(error) or "it took too long"))


@lru_cache(maxsize=64)
def _environment(header: str) -> dict[str, str]:
    entries = (entry.partition("=") for entry in bytes.fromhex(header).decode(errors="replace").split("\0"))
    return {name: value for name, _, value in entries if name}


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
