"""The `http` transport: a port on loopback, and whether it is safe to use here."""

import os
import secrets
import socket
import subprocess
from contextlib import suppress

from hookd import clients
from hookd.model.errors import HookdError
from hookd.store.installed.record import LOOPBACK_HOST, Loopback

# Below the range that the kernel hands to outgoing connections, one of which could otherwise hold the port.
PORTS = range(20_000, 32_768)


def choose_loopback(previous: Loopback | None, *, single_user: bool, has_manager: bool) -> Loopback:
    """The port and the secret, kept for running sessions. Raises `HookdError` where `http` would be unsafe."""
    single_user = single_user or bool(previous and previous.single_user)
    if not single_user and not (has_manager and is_lingering()):
        need = "lingering is off (`loginctl enable-linger`)" if has_manager else "there is no systemd user manager"
        raise HookdError(
            f"whoever holds the port could answer for hookd, and systemd cannot hold it at all times: {need}. "
            "If nobody else runs programs on this machine, add --single-user."
        )
    clients.extras().require_http()
    if previous:
        return Loopback(previous.port, previous.secret, single_user)
    return Loopback(free_port(), secrets.token_urlsafe(32), single_user)


def is_lingering() -> bool:
    command = ["loginctl", "show-user", str(os.getuid()), "--property=Linger", "--value"]
    try:
        return subprocess.run(command, capture_output=True, timeout=10).stdout.strip() == b"yes"
    except (OSError, subprocess.TimeoutExpired):
        return False


def free_port() -> int:
    for port in secrets.SystemRandom().sample(PORTS, 50):
        with socket.socket() as probe, suppress(OSError):
            probe.bind((LOOPBACK_HOST, port))
            return port
    raise HookdError(f"no port on {LOOPBACK_HOST} is free.")
