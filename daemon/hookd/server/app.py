"""The daemon's routes."""

import asyncio
import sqlite3
import sys
from collections.abc import AsyncIterator
from functools import lru_cache

import msgspec
from aiohttp import web

from hookd.common.errors import HookdError
from hookd.common.text import printable
from hookd.policy.registry import policies
from hookd.protocol.decode import BadEvent
from hookd.server.person import WISHES, Wish
from hookd.server.service import Service
from hookd.shell.programs import models
from hookd.state.report import describe_session
from hookd_shim.call import MAX_EVENT_BYTES, STILL_WORKING

TIDY_SECONDS = 2.0
# How long the loop waits for a judging thread to hand over the interpreter lock.
SWITCH_SECONDS = 0.0005


def build_app(service: Service, identity: dict[str, object]) -> web.Application:
    policies()
    models()  # loaded now, since the first event's budget has no room for imports

    async def event(request: web.Request) -> web.Response:
        environment = _environment(request.headers.get("Hookd-Environment", ""))

        def pulse() -> None:
            if request.transport and not request.transport.is_closing():
                request.transport.write(STILL_WORKING)

        try:
            return web.Response(body=await service.answer(await request.read(), environment, pulse))
        except BadEvent as error:
            return web.Response(status=400, text=str(error))

    async def daemon(_request: web.Request) -> web.Response:
        return _json(identity)

    async def status(request: web.Request) -> web.Response:
        sessions = []
        for session_id in service.books.sessions.named(bytes.fromhex(request.query.get("session", "")).decode()):
            sessions.append(describe_session(service.books.sessions.look_up(session_id)))
            await asyncio.sleep(0)  # events go first
        sessions.sort(key=lambda session: -session["last_seen"])
        return _json(
            {"daemon": identity | {"paused_until": service.books.exceptions.paused_until}, "sessions": sessions}
        )

    async def person(request: web.Request) -> web.Response:
        try:
            wish = msgspec.json.decode(await request.read(), type=Wish)
            return _json(await WISHES[request.match_info["wish"]](service, wish))
        except (HookdError, OSError, sqlite3.Error, msgspec.DecodeError) as error:
            return web.Response(status=400, text=printable(str(error) or "it took too long"))

    async def keep_tidy() -> None:
        while True:
            await service.tidy()
            await asyncio.sleep(TIDY_SECONDS)

    async def stop_programs(_app: web.Application) -> None:
        service.launcher.stop()

    async def lifetime(_app: web.Application) -> AsyncIterator[None]:
        sys.setswitchinterval(SWITCH_SECONDS)
        tidying = asyncio.create_task(keep_tidy())
        yield
        tidying.cancel()
        await service.close()

    app = web.Application(client_max_size=MAX_EVENT_BYTES + 1)
    app.add_routes([web.post("/event", event), web.get("/daemon", daemon), web.get("/status", status)])
    app.add_routes([web.post(f"/person/{{wish:{'|'.join(WISHES)}}}", person)])
    app.on_shutdown.append(stop_programs)
    app.cleanup_ctx.append(lifetime)
    return app


@lru_cache(maxsize=64)
def _environment(header: str) -> dict[str, str]:
    entries = (entry.partition("=") for entry in bytes.fromhex(header).decode(errors="replace").split("\0"))
    return {name: value for name, _, value in entries if name}


def _json(value: object) -> web.Response:
    return web.Response(body=msgspec.json.encode(value), content_type="application/json")
