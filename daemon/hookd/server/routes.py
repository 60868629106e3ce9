"""What the daemon serves on its socket."""

import asyncio
import sqlite3
from collections.abc import Callable
from functools import partial

import msgspec
from aiohttp import web

from hookd.model.errors import HookdError
from hookd.model.text import printable
from hookd.server.connection import Connection, Door, Reply, Route
from hookd.server.person import WISHES, Wish
from hookd.server.service import Service
from hookd.store.report import describe_session
from hookd_shim.call import FORWARDED, STILL_WORKING
from hookd_shim.launch import GIVING_WAY

MAX_HEADER_BYTES = len(FORWARDED) * 2 * (128 << 10)  # Each variable at Linux's greatest length, in hex.


class Routes:
    """`gives_way` says why a request that came at that time is for the daemon's successor, if it is."""

    def __init__(self, service: Service, identity: dict[str, object], gives_way: Callable[[float], str | None]) -> None:
        self.door = Door(self._admit, max_field_size=MAX_HEADER_BYTES)
        self._service = service
        self._identity = identity
        self._gives_way = gives_way

    def _admit(self, request: web.BaseRequest) -> Route | Reply:
        route: Route
        match request.method, request.path.split("/")[1:]:
            case "POST", ["event"]:
                route = partial(self._event, _environment(request.headers.get("Hookd-Environment", "")))
            case "GET", ["daemon"]:
                route = self._daemon
            case "GET", ["status"]:
                route = partial(self._status, bytes.fromhex(request.query.get("session", "")).decode())
            case "POST", ["person", name] if name in WISHES:
                route = partial(self._wish, name)
            case _:
                return Reply.refusal(404, "Not Found")
        return partial(self._unless_leaving, route)

    async def _unless_leaving(self, route: Route, body: bytes, caller: Connection) -> Reply:
        reason = self._gives_way(caller.received)
        return Reply.refusal(GIVING_WAY, reason) if reason else await route(body, caller)

    async def _event(self, environment: dict[str, str], body: bytes, caller: Connection) -> Reply:
        pulse = partial(caller.send, STILL_WORKING)
        return Reply(await self._service.answer(body, environment, caller.received, pulse))

    async def _daemon(self, _body: bytes, _caller: Connection) -> Reply:
        return _json(self._identity)

    async def _status(self, start_of_id: str, _body: bytes, _caller: Connection) -> Reply:
        books, sessions = self._service.books, []
        for session_id in books.sessions.named(start_of_id):
            sessions.append(describe_session(books.sessions.look_up(session_id)))
            await asyncio.sleep(0)  # events go first
        sessions.sort(key=lambda session: -session["last_seen"])
        condition = {"paused_until": books.overrides.paused_until, "state_fault": books.database.check()}
        return _json({"daemon": self._identity | condition, "sessions": sessions})

    async def _wish(self, name: str, body: bytes, _caller: Connection) -> Reply:
        try:
            return _json(await WISHES[name](self._service, msgspec.json.decode(body, type=Wish)))
        except (HookdError, OSError, sqlite3.Error, msgspec.DecodeError) as error:
            return Reply.refusal(400, printable(str(error) or "it took too long"))


def _environment(header: str) -> dict[str, str]:
    entries = (entry.partition("=") for entry in bytes.fromhex(header).decode(errors="replace").split("\0"))
    return {name: value for name, _, value in entries if name}


def _json(value: object) -> Reply:
    return Reply(msgspec.json.encode(value))
