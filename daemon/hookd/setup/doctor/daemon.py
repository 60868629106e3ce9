"""The units, the socket and the daemon behind it."""

import os
from collections.abc import Iterator
from pathlib import Path

from hookd.clients.checks import REINSTALL, Result, fail, note, ok, warn
from hookd.engine import probe
from hookd.model.errors import HookdError
from hookd.setup.doctor.setup import Setup
from hookd.setup.install import calling, systemd
from hookd.store.installed import package
from hookd.store.installed.record import Record
from hookd.store.installed.units import SOCKET
from hookd.store.report import pause_phrase
from hookd_shim.call import check_private

RESTART = "Run `hookd restart`."


def check_units(setup: Setup) -> Iterator[Result]:
    installed = setup.record
    if not installed:
        return
    if not installed.unit_files:
        yield ok("none: the shim starts the daemon on demand")
    else:
        yield from list(_unit_faults(setup, installed)) or [ok(f"{SOCKET} is enabled and active")]


def check_daemon(setup: Setup) -> Iterator[Result]:
    """Check the running daemon. By now the probes have started it, if it can start at all."""
    installed = setup.record
    if not installed:
        return
    yield from _socket_faults(installed)
    status = calling.status(setup.host.places, probe.SESSION)
    if status is None:
        if pid := installed.daemon.pid():
            yield fail(f"the daemon (pid {pid}) does not answer on {installed.daemon.usable_socket()}", RESTART)
        else:
            yield note("the daemon is not running", "Run `hookd start`, which says why if it cannot.")
        return
    daemon = status["daemon"]
    if daemon["version"] != package.version():
        yield fail(f"the daemon is hookd {daemon['version']}, and this command is {package.version()}", REINSTALL)
    elif daemon.get("build") != package.build():
        yield warn("the daemon runs other code than this command", f"{RESTART} If this stays, run `hookd install`.")
    else:
        socket = setup.host.show(installed.daemon.usable_socket())
        yield ok(f"hookd {daemon['version']} (pid {daemon['pid']}) answers on {socket}")
    if fault := daemon.get("state_fault"):
        path = setup.host.show(setup.host.places.database)
        problem = f"{path} cannot be written ({fault}), so sessions and refusals are not saved"
        yield fail(problem, "Close the program that holds it, or make it writable.")
    for pause in daemon.get("pauses", ()):
        yield warn(f"the rules are {pause_phrase(pause)}", "Run `hookd resume`.")


def _unit_faults(setup: Setup, installed: Record) -> Iterator[Result]:
    places, show = setup.host.places, setup.host.show
    wanted = systemd.unit_files(places, installed.daemon, installed.loopback)
    for path in map(Path, installed.unit_files):
        if not path.is_file():
            yield fail(f"{show(str(path))} is missing or masked", REINSTALL)
        elif path.read_bytes() != wanted.get(path):
            yield warn(f"{show(str(path))} differs from what this version installs", REINSTALL)
    if not systemd.has_manager(places):
        yield note("the systemd user manager is out of reach, so the shim starts the daemon on demand")
        return
    for state in ("enabled", "active"):
        try:
            systemd.systemctl(f"is-{state}", SOCKET)
        except HookdError:
            yield fail(f"{SOCKET} is not {state}", f"Run `systemctl --user enable --now {SOCKET}`.")


def _socket_faults(installed: Record) -> Iterator[Result]:
    socket = installed.daemon.usable_socket()
    if socket != installed.socket:
        problem = f"the folder of {installed.socket} cannot be used, so every call takes a slower way to {socket}"
        yield warn(problem, REINSTALL)
    folder = os.path.dirname(socket)
    if os.path.lexists(folder):
        try:
            check_private(folder)
        except OSError as error:
            yield fail(f"{error}, so the shim will not use the socket in it", "Make it yours, with mode 700.")
