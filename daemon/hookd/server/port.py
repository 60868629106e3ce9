"""What the daemon serves on loopback: events from the holder of the secret, and nothing else."""

import hmac

from aiohttp import web

from hookd.install.record import LOOPBACK_PATH, SECRET_HEADER, Loopback
from hookd.protocol.decode import BadEvent
from hookd.server.callers import connection_of, hear
from hookd.server.service import Service


def port_server(service: Service, loopback: Loopback) -> web.Server:
    secret = loopback.secret.encode()

    async def handle(request: web.BaseRequest) -> web.Response:
        headers = request.headers
        # A web page always sends Origin with a POST, and one that rebinds its name sends its own Host.
        is_client = "Origin" not in headers and headers.get("Host") == loopback.address
        if not (is_client and hmac.compare_digest(headers.get(SECRET_HEADER, "").encode(errors="replace"), secret)):
            return _refusal(403, "forbidden")
        if request.method != "POST" or request.raw_path != LOOPBACK_PATH:
            return _refusal(404, "only events are served here")
        body = await hear(request)  # It stays heard: the client keeps the connection for its next event.
        try:
            reply = await service.answer(body, None, connection_of(request).received)
        except BadEvent as error:
            return _refusal(400, str(error))
        return web.Response(body=reply or b"{}", content_type="application/json")

    return web.Server(handle)


def _refusal(status: int, cause: str) -> web.Response:
    response = web.Response(status=status, text=cause)
    response.force_close()
    return response
