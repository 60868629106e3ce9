"""Starting and stopping the daemon: through systemd where its units are installed, and directly elsewhere."""

import os
import signal
import time
from contextlib import suppress

import msgspec

from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.server.finding import find_daemon
from hookd.setup.install import systemd
from hookd.store.installed import package, record
from hookd.store.installed.units import SERVICE, SOCKET
from hookd_shim.call import DEADLINE_SECONDS, now
from hookd_shim.launch import POLL_SECONDS, Daemon, pause

START_SECONDS = 30  # The first start compiles the dependencies.
STOP_SECONDS = DEADLINE_SECONDS + 2


class Identity(msgspec.Struct):
    pid: int
    version: str
    build: str = ""

    def __str__(self) -> str:
        return f"hookd {self.version} is running (pid {self.pid})."


def identify(places: Places) -> Identity | None:
    """The running daemon, after a wait if it is just starting or leaving. None if there is none, or it hangs."""
    daemon = find_daemon(places)
    deadline = now() + DEADLINE_SECONDS
    while daemon.pid() is not None and now() < deadline:
        if answer := daemon.get("/daemon", deadline):
            return msgspec.json.decode(answer, type=Identity)
        time.sleep(POLL_SECONDS)
    return None


def start(places: Places) -> Identity:
    """Make sure that a daemon runs the code that is now on disk. An older or hung daemon is replaced."""
    daemon = find_daemon(places)
    earlier_pid = daemon.pid()
    running = identify(places)
    if running and running.build == package.build():
        return running
    if running or (earlier_pid and earlier_pid == daemon.pid()):
        stop(places)
    if is_supervised(places):
        with suppress(HookdError):  # It fails for a unit that is not loaded, which has nothing to reset.
            systemd.systemctl("reset-failed", SOCKET, SERVICE)
        systemd.systemctl("restart", SOCKET)  # Makes the socket anew, in case it was removed.
        systemd.systemctl("start", SERVICE)
    daemon.start(now() + START_SECONDS)
    if started := identify(places):
        return started
    raise HookdError(f"{daemon.socket} belongs to the daemon of another home. Run `hookd install` to get one here.")


def stop(places: Places) -> bool:
    """Stop the daemon once it has finished its calls, and say whether one was running."""
    daemon = find_daemon(places)
    pid = daemon.pid()
    if is_supervised(places):
        systemd.systemctl("stop", SERVICE)
    terminate(daemon)
    return pid is not None


def terminate(daemon: Daemon) -> None:
    if pid := daemon.pid():
        try:
            signal_and_wait(daemon, pid, signal.SIGTERM)
        except TimeoutError:
            signal_and_wait(daemon, pid, signal.SIGKILL)


def signal_and_wait(daemon: Daemon, pid: int, number: signal.Signals) -> None:
    deadline = now() + STOP_SECONDS
    with suppress(ProcessLookupError):
        os.kill(pid, number)
    while daemon.pid() == pid:
        pause(deadline, f"the daemon (pid {pid}) does not stop")


def is_supervised(places: Places) -> bool:
    installed = record.load(places)
    units = installed.unit_files if installed else []
    return bool(units) and all(map(os.path.exists, units)) and systemd.has_manager(places)
