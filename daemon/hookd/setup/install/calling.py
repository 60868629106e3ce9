"""Calling the daemon from the command line. Quick to import: nothing here loads aiohttp."""

import json
from typing import Any

from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.server.finding import find_daemon
from hookd_shim.call import DEADLINE_SECONDS, now


def get(places: Places, path: str) -> bytes | None:
    """The body at `path`, or None when no daemon answers. Never starts one."""
    daemon = find_daemon(places)
    if daemon.pid() is None:  # Under systemd, merely connecting would start it.
        return None
    return daemon.get(path, now() + DEADLINE_SECONDS)


def status(places: Places, session: str | None = None) -> Any:
    """The daemon and its sessions, or only those whose id starts with `session`. None when no daemon answers."""
    body = get(places, f"/status?session={session.encode().hex()}" if session else "/status")
    return None if body is None else json.loads(body)


def post(places: Places, path: str, body: bytes) -> bytes:
    """The daemon's answer to `body`. Starts the daemon if need be."""
    try:
        code, answer = find_daemon(places).post(path, body, now() + DEADLINE_SECONDS, retry=True)
    except OSError as error:
        raise HookdError(str(error)) from error
    if code != 200:
        raise HookdError(answer.decode(errors="replace").strip())
    return answer
