"""What the daemon serves: events and control requests on its socket, and only events on its loopback port."""

import asyncio
import hmac
import os
import sqlite3
from collections.abc import Callable
from functools import partial

import msgspec
from aiohttp import web

from hookd import clients
from hookd.model.errors import HookdError
from hookd.model.text import printable
from hookd.pipeline.control import ControlRequest
from hookd.server.listener import Listener, Route
from hookd.server.service import Service
from hookd.store.installed.record import LOOPBACK_PATH, SECRET_HEADER, Loopback
from hookd.store.pauses import EVERYWHERE
from hookd.store.report import describe_pause, describe_session
from hookd_shim.call import FORWARDED, STILL_WORKING
from hookd_shim.launch import GIVING_WAY

MAX_HEADER_BYTES = len(FORWARDED) * 2 * (128 << 10)  # Each variable at Linux's greatest length, in hex.


class GivingWay(web.HTTPError):
    """Tells the shim to send its request to the daemon's successor."""

    status_code = GIVING_WAY


class Routes:
    """`gives_way` says why a request is for the daemon's successor, if it is."""

    def __init__(self, service: Service, identity: dict[str, object], gives_way: Callable[[], str | None]) -> None:
        self._service = service
        self._identity = identity
        self._gives_way = gives_way

    def socket_listener(self) -> Listener:
        return Listener(self._route_on_socket, max_field_size=MAX_HEADER_BYTES)

    def port_listener(self, loopback: Loopback) -> Listener:
        return Listener(partial(self._route_on_port, loopback))

    def _route_on_socket(self, request: web.BaseRequest) -> Route:
        route: Route
        match request.method, request.path.split("/")[1:]:
            case "POST", ["event"]:
                route = partial(self._event, request, clients.DEFAULT)
            case "POST", ["event", name] if name in clients.NAMES:
                route = partial(self._event, request, name)
            case "GET", ["daemon"]:
                route = self._daemon
            case "GET", ["status"]:
                route = partial(self._status, bytes.fromhex(request.query.get("session", "")).decode())
            case "POST", ["person", name] if name in self._service.control.handlers:
                route = partial(self._control, name)
            case _:
                raise web.HTTPNotFound(text="Not Found")
        return partial(self._unless_leaving, route)

    def _route_on_port(self, loopback: Loopback, request: web.BaseRequest) -> Route:
        if not _is_from_client(request, loopback):
            raise web.HTTPForbidden(text="forbidden")
        if request.method != "POST" or request.raw_path != LOOPBACK_PATH:
            raise web.HTTPNotFound(text="only events are served here")
        return self._event_on_port

    async def _unless_leaving(self, route: Route, body: bytes) -> bytes:
        if reason := self._gives_way():
            raise GivingWay(text=reason)
        return await route(body)

    async def _event(self, request: web.BaseRequest, entries: str, body: bytes) -> bytes:
        return await self._service.answer(body, _environment(request), partial(_pulse, request), entries)

    async def _event_on_port(self, body: bytes) -> bytes:
        """The client itself calls here. It sends no environment, keeps its own deadline, and expects JSON."""
        return await self._service.answer(body, environment=None) or b"{}"

    async def _daemon(self, _body: bytes) -> bytes:
        return msgspec.json.encode(self._identity)

    async def _status(self, start_of_id: str, _body: bytes) -> bytes:
        store, sessions = self._service.store, []
        for session_id in store.sessions.named(start_of_id):
            sessions.append(describe_session(store.sessions.look_up(session_id), clients.DEFAULT))
            await asyncio.sleep(0)  # events go first
        sessions.sort(key=lambda session: -session["last_seen"])
        pauses = store.overrides.pauses.active
        condition = {
            "paused_until": pauses.get(EVERYWHERE),
            "pauses": [describe_pause(*pause) for pause in pauses.items()],
            "state_fault": store.database.check(),
        }
        methods = {os.path.basename(one.folder): one.method for one in self._service.journal.projects.values()}
        return msgspec.json.encode({"daemon": self._identity | condition, "sessions": sessions, "methods": methods})

    async def _control(self, name: str, body: bytes) -> bytes:
        try:
            request = msgspec.json.decode(body, type=ControlRequest)
            return msgspec.json.encode(await self._service.control.handlers[name](request))
        except (HookdError, OSError, sqlite3.Error, msgspec.DecodeError) as error:
            raise web.HTTPBadRequest(text=printable(str(error) or "it took too long")) from error


def _is_from_client(request: web.BaseRequest, loopback: Loopback) -> bool:
    """A web page always sends Origin with a POST, and one that rebinds its name sends its own Host."""
    if "Origin" in request.headers or request.headers.get("Host") != loopback.address:
        return False
    secret = request.headers.get(SECRET_HEADER, "")
    return hmac.compare_digest(secret.encode(errors="replace"), loopback.secret.encode())


def _environment(request: web.BaseRequest) -> dict[str, str]:
    text = bytes.fromhex(request.headers.get("Hookd-Environment", "")).decode(errors="replace")
    entries = (entry.partition("=") for entry in text.split("\0"))
    return {name: value for name, _, value in entries if name}


def _pulse(request: web.BaseRequest) -> None:
    """Ask the shim to keep waiting. aiohttp has no call for an interim reply."""
    if request.transport and not request.transport.is_closing():
        request.transport.write(STILL_WORKING)
