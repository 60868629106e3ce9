"""The daemon's socket, which it either binds itself or is handed by systemd."""

import os
import socket
from contextlib import suppress

from hookd.host.saving import make_private_folder
from hookd.model.errors import HookdError
from hookd.store.installed.record import LOOPBACK_HOST, Loopback
from hookd_shim.launch import can_hold_socket

FIRST_PASSED_DESCRIPTOR = 3
BACKLOG = 1024


def inherited() -> dict[socket.AddressFamily, socket.socket]:
    """The sockets that systemd passed to this process, as sd_listen_fds(3) describes."""
    if os.environ.get("LISTEN_PID") != str(os.getpid()):
        return {}
    count = int(os.environ.get("LISTEN_FDS", 0))
    listeners = [socket.socket(fileno=FIRST_PASSED_DESCRIPTOR + number) for number in range(count)]
    passed = {listener.family: listener for listener in listeners}
    if len(passed) < count or socket.AF_UNIX not in passed or not isinstance(passed[socket.AF_UNIX].getsockname(), str):
        raise HookdError("systemd must pass one Unix socket that has a path, and at most one port")
    for listener in listeners:
        listener.set_inheritable(False)
    return passed


def bind_port(loopback: Loopback) -> socket.socket:
    try:
        return socket.create_server((LOOPBACK_HOST, loopback.port), backlog=BACKLOG)
    except OSError as error:
        raise HookdError(f"another program holds {loopback.address}, and could answer for hookd") from error


def bind(path: str) -> socket.socket:
    folder = os.path.dirname(path)
    if not can_hold_socket(folder):
        raise HookdError(f"{folder} is not a folder of this user, so it cannot hold the socket")
    make_private_folder(folder)
    if is_listening(path):
        raise HookdError(f"another process is listening on {path}")
    with suppress(FileNotFoundError):
        os.unlink(path)
    listener = socket.socket(socket.AF_UNIX)
    listener.bind(path)
    os.chmod(path, 0o600)
    return listener


def is_listening(path: str) -> bool:
    with socket.socket(socket.AF_UNIX) as probe:
        probe.settimeout(1)
        return probe.connect_ex(path) == 0


def notify(address: str | None, message: bytes) -> None:
    """Tell systemd how the daemon is doing, as sd_notify(3) describes."""
    if address:
        with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager, suppress(OSError):
            manager.sendto(message, "\0" + address[1:] if address.startswith("@") else address)
