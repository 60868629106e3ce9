"""Calling the daemon from the command line. Quick to import: nothing here loads aiohttp."""

from hookd.common.errors import HookdError
from hookd.common.places import Places
from hookd.install.record import find_daemon
from hookd_shim.call import DEADLINE_SECONDS, now


def get(places: Places, path: str) -> bytes | None:
    """The body at `path`, or None when no daemon answers. Never starts one."""
    daemon = find_daemon(places)
    if daemon.pid() is None:  # Under systemd, merely connecting would start it.
        return None
    return daemon.get(path, now() + DEADLINE_SECONDS)


def post(places: Places, path: str, body: bytes) -> bytes:
    """The daemon's answer to `body`. Starts the daemon if need be."""
    try:
        status, answer = find_daemon(places).post(path, body, now() + DEADLINE_SECONDS, retry=True)
    except OSError as error:
        raise HookdError(str(error)) from error
    if status != 200:
        raise HookdError(answer.decode(errors="replace").strip())
    return answer
