"""The daemon from start to exit. It listens only once it can answer, and leaves only once it has."""

import asyncio
import os
import signal
import socket
import sys
import time
from contextlib import suppress

import structlog
import uvloop

from hookd.clients.outdated import outdated_events
from hookd.config.registry import policies
from hookd.host.garbage import collect_sparingly
from hookd.model.places import Places
from hookd.server import log, sockets
from hookd.server.finding import find_daemon
from hookd.server.instance import InstanceLock, claim
from hookd.server.routes import Routes
from hookd.server.service import Service
from hookd.shell.programs import models
from hookd.store.installed import package, record
from hookd.store.installed.record import Loopback

WATCH_SECONDS = 1
SWITCH_SECONDS = 0.0005  # How long the loop waits for a judging thread to hand over the interpreter lock.

logger = structlog.get_logger()


def run() -> None:
    """Serve until told to stop, in the environment of install time whoever started this process."""
    places = Places.from_environment()
    installed = record.load(places)
    daemon = find_daemon(places)
    passed = sockets.inherited()
    manager = os.environ.get("NOTIFY_SOCKET")
    os.environ.clear()
    os.environ.update(daemon.environment)
    os.chdir("/")
    places = Places.from_environment()

    claim(daemon)
    log.configure(places)
    if installed and any(outdated_events(installed)):
        logger.warning("this version uses other events than are registered: run `hookd install`")
    bound = passed.get(socket.AF_UNIX) or sockets.bind(daemon.usable_socket())
    instance = InstanceLock(daemon, bound.getsockname(), bound_here=not passed)
    server, loopback = Server(bound, instance, manager), installed.loopback if installed else None
    try:
        port = (loopback, passed.get(socket.AF_INET) or sockets.bind_port(loopback)) if loopback else None
        uvloop.run(server.serve(places, port))
    finally:
        instance.remove_socket()
    if loopback and not passed and server.wants_successor and os.path.exists(daemon.lock):
        # No shim comes with the next call to start one.
        os.execv(daemon.command[0], daemon.command)


class Server:
    def __init__(self, bound: socket.socket, instance: InstanceLock, manager: str | None) -> None:
        self._socket = bound
        self._instance = instance
        self._manager = manager
        self._leaving = asyncio.Event()
        self.wants_successor = True

    async def serve(self, places: Places, port: tuple[Loopback, socket.socket] | None) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            loop.add_signal_handler(number, self._stop, number.name)
        identity: dict[str, object] = {
            "pid": os.getpid(),
            "version": package.version(),
            "build": self._instance.build,
            "socket": self._socket.getsockname(),
            "started": time.time(),
        }
        policies()
        models()  # loaded now, since the first event's budget has no room for imports
        service = Service(places)
        routes = Routes(service, identity, self._gives_way)
        listeners = {self._socket: routes.socket_listener()}
        if port:
            loopback, port_socket = port
            listeners[port_socket] = routes.port_listener(loopback)
        sys.setswitchinterval(SWITCH_SECONDS)
        collect_sparingly()
        chores = [loop.create_task(service.keep_tidy())]
        chores += [loop.create_task(listener.keep_dropping_stalled()) for listener in listeners.values()]
        try:
            servers = [
                await loop.create_server(listener, sock=bound, backlog=sockets.BACKLOG)
                for bound, listener in listeners.items()
            ]
            sockets.notify(self._manager, b"READY=1")
            logger.info("started", **identity)
            await self._watch()
            for server in servers:
                server.close()
            service.launcher.stop()
            await asyncio.gather(*(listener.drain() for listener in listeners.values()))
        finally:
            for chore in chores:
                chore.cancel()
            await service.close()

    def _gives_way(self) -> str | None:
        if reason := self._instance.reason_not_to_answer():
            self._leave(reason)
        return reason

    async def _watch(self) -> None:
        """Wait for a reason to leave. No call can tell of a removed socket, so that takes a timer."""
        while not self._leaving.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._leaving.wait(), WATCH_SECONDS)
            if reason := self._instance.reason_to_leave():
                self._leave(reason)

    def _stop(self, signal_name: str) -> None:
        self.wants_successor = False
        self._leave(signal_name)

    def _leave(self, reason: str) -> None:
        if not self._leaving.is_set():
            self._leaving.set()
            sockets.notify(self._manager, b"STOPPING=1")
            logger.info("stopping", reason=reason)
