"""What the daemon serves on loopback: events from the holder of the secret, and nothing else."""

import hmac

from aiohttp import web

from hookd.server.connection import Connection, Door, Reply, Route
from hookd.server.service import Service
from hookd.setup.install.record import LOOPBACK_PATH, SECRET_HEADER, Loopback


def port_door(service: Service, loopback: Loopback) -> Door:
    secret = loopback.secret.encode()

    def admit(request: web.BaseRequest) -> Route | Reply:
        headers = request.headers
        # A web page always sends Origin with a POST, and one that rebinds its name sends its own Host.
        is_client = "Origin" not in headers and headers.get("Host") == loopback.address
        if not (is_client and hmac.compare_digest(headers.get(SECRET_HEADER, "").encode(errors="replace"), secret)):
            return Reply.refusal(403, "forbidden")
        if request.method != "POST" or request.raw_path != LOOPBACK_PATH:
            return Reply.refusal(404, "only events are served here")
        return event

    async def event(body: bytes, caller: Connection) -> Reply:
        return Reply(await service.answer(body, None, caller.received) or b"{}")

    return Door(admit)
