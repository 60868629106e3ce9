"""One daemon serves a state folder: how it claims that place, and how it learns that it should give way."""

import fcntl
import os
from contextlib import suppress

from hookd.host.saving import make_private_folder
from hookd.store.installed import package
from hookd_shim.call import check_private, now
from hookd_shim.launch import Daemon, pause, try_lock

HANDOVER_SECONDS = 2
# Every installer rewrites this file, so one stat tells whether the whole package is worth a look.
PACKAGE_MARKER = str(package.HOOKD / "__init__.py")


def claim(daemon: Daemon) -> None:
    """Take the daemon's lock. Its descriptor is never closed, so a free lock means that the process has ended."""
    make_private_folder(daemon.state)
    lock = os.open(daemon.lock, os.O_WRONLY | os.O_CREAT, 0o600)
    deadline = now() + HANDOVER_SECONDS
    while not try_lock(lock, fcntl.LOCK_EX):
        pause(deadline, f"a daemon is already running (pid {daemon.pid()})")
    os.write(lock, b"%-10d" % os.getpid())  # over the last one, which needs no room on a full disk


def inode(path: str) -> int | None:
    try:
        return os.stat(path).st_ino
    except OSError:
        return None


class InstanceLock:
    """What must stay as it was at the start."""

    def __init__(self, daemon: Daemon, socket: str, *, bound_here: bool) -> None:
        self._daemon = daemon
        self._socket = socket
        self.build = package.build()
        self._bound_here = bound_here
        self._lock_inode = inode(daemon.lock)
        self._socket_inode = inode(socket)
        self._marker_time = os.stat(PACKAGE_MARKER).st_ctime_ns

    def reason_not_to_answer(self) -> str | None:
        if inode(self._daemon.lock) != self._lock_inode:
            return "the state folder was removed"
        if not self._runs_installed_code():
            return "the package changed"
        return None

    def reason_to_leave(self) -> str | None:
        if inode(self._socket) != self._socket_inode:
            return "the socket was removed"
        if self._bound_here and not self._is_where_shims_look():
            return "the socket belongs elsewhere"
        return self.reason_not_to_answer()

    def remove_socket(self) -> None:
        """Remove the socket and its folder, unless they are systemd's or a successor's."""
        if self._bound_here and inode(self._socket) == self._socket_inode:
            with suppress(OSError):
                os.unlink(self._socket)
                os.rmdir(os.path.dirname(self._socket))

    def _is_where_shims_look(self) -> bool:
        try:
            check_private(os.path.dirname(self._socket))
        except OSError:
            return False
        return self._daemon.usable_socket() == self._socket

    def _runs_installed_code(self) -> bool:
        try:
            marker_time = os.stat(PACKAGE_MARKER).st_ctime_ns
            if marker_time != self._marker_time and package.build() != self.build:
                return False
        except OSError:
            return False
        self._marker_time = marker_time
        return True
