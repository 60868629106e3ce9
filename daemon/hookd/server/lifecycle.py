"""The daemon from start to exit. It listens only once it can answer, and leaves only once it has."""

import asyncio
import gc
import os
import signal
import socket
import sys
import time
from contextlib import suppress
from functools import partial

import structlog
import uvloop
from aiohttp import web

from hookd.common.places import Places
from hookd.install import package, record
from hookd.install.record import Loopback
from hookd.policy.registry import policies
from hookd.protocol.registration import EVENTS
from hookd.server import listener, log
from hookd.server.callers import Callers, Connection, connection_of, hear
from hookd.server.port import port_server
from hookd.server.routes import Routes
from hookd.server.service import Service
from hookd.server.tenure import Tenure, claim
from hookd.shell.programs import models
from hookd_shim.call import DEADLINE_SECONDS
from hookd_shim.launch import GIVING_WAY, POLL_SECONDS

WATCH_SECONDS = 1
PARTING_PATIENCE_SECONDS = 1  # The successor cannot start until this daemon has left.
MAX_HEADER_BYTES = 1 << 20  # Four variables of Linux's greatest length, in hex. Only the shim sends them.
SWITCH_SECONDS = 0.0005  # How long the loop waits for a judging thread to hand over the interpreter lock.

logger = structlog.get_logger()


def run() -> None:
    """Serve until told to stop, in the environment of install time whoever started this process."""
    places = Places.from_environment()
    installed = record.load(places)
    daemon = record.find_daemon(places)
    passed = listener.inherited()
    manager = os.environ.get("NOTIFY_SOCKET")
    os.environ.clear()
    os.environ.update(daemon.environment)
    os.chdir("/")
    places = Places.from_environment()

    claim(daemon)
    log.configure(places)
    if installed and set(installed.events) != set(EVENTS):
        logger.warning("this version uses other events than are registered: run `hookd install`")
    bound = passed.get(socket.AF_UNIX) or listener.bind(daemon.usable_socket())
    tenure = Tenure(daemon, bound.getsockname(), bound_here=not passed)
    server, loopback = Server(bound, tenure, manager), installed.loopback if installed else None
    try:
        port = (loopback, passed.get(socket.AF_INET) or listener.bind_port(loopback)) if loopback else None
        uvloop.run(server.serve(places, port))
    finally:
        tenure.remove_socket()
    if loopback and not passed and server.wants_successor and os.path.exists(daemon.lock):
        # No shim comes with the next call to start one.
        os.execv(daemon.command[0], daemon.command)


class Server:
    _routes: Routes

    def __init__(self, bound: socket.socket, tenure: Tenure, manager: str | None) -> None:
        self._socket = bound
        self._tenure = tenure
        self._manager = manager
        self._leaving = asyncio.Event()
        self._callers = Callers()
        self.wants_successor = True

    async def serve(self, places: Places, port: tuple[Loopback, socket.socket] | None) -> None:
        loop = asyncio.get_running_loop()
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            loop.add_signal_handler(number, self._stop, number.name)
        identity: dict[str, object] = {
            "pid": os.getpid(),
            "version": package.version(),
            "build": self._tenure.build,
            "socket": self._socket.getsockname(),
            "started": time.time(),
        }
        policies()
        models()  # loaded now, since the first event's budget has no room for imports
        service = Service(places)
        self._routes = Routes(service, identity)
        on_socket = web.Server(self._handle)
        servers = {self._socket: on_socket}
        if port:
            servers[port[1]] = port_server(service, port[0])
        sys.setswitchinterval(SWITCH_SECONDS)
        gc.freeze()
        gc.enable()
        chores = [loop.create_task(service.keep_tidy()), loop.create_task(self._callers.watch([*servers.values()]))]
        try:
            listeners = [await _listen(server, bound) for bound, server in servers.items()]
            listener.notify(self._manager, b"READY=1")
            logger.info("started", **identity)
            await self._watch()
            self._callers.patience = PARTING_PATIENCE_SECONDS
            for each in listeners:
                each.close()
            service.launcher.stop()
            await finish_calls(*servers.values())
        finally:
            await on_socket.shutdown(POLL_SECONDS)
            for chore in chores:
                chore.cancel()
            await service.close()

    async def _handle(self, request: web.BaseRequest) -> web.Response:
        if reason := self._tenure.reason_not_to_answer(connection_of(request).received):
            self._leave(reason)
            return web.Response(status=GIVING_WAY, text=reason)
        body = await hear(request)
        try:
            return await self._routes.respond(request, body)
        finally:
            connection_of(request).is_heard = False

    async def _watch(self) -> None:
        """Wait for a reason to leave. No call can tell of a removed socket, so that takes a timer."""
        while not self._leaving.is_set():
            with suppress(TimeoutError):
                await asyncio.wait_for(self._leaving.wait(), WATCH_SECONDS)
            if reason := self._tenure.reason_to_leave():
                self._leave(reason)

    def _stop(self, signal_name: str) -> None:
        self.wants_successor = False
        self._leave(signal_name)

    def _leave(self, reason: str) -> None:
        if not self._leaving.is_set():
            self._leaving.set()
            listener.notify(self._manager, b"STOPPING=1")
            logger.info("stopping", reason=reason)


async def _listen(server: web.Server, bound: socket.socket) -> asyncio.Server:
    limits = {"max_field_size": MAX_HEADER_BYTES} if bound.family == socket.AF_UNIX else {}
    connect = partial(Connection, server, **limits)
    return await asyncio.get_running_loop().create_server(connect, sock=bound, backlog=listener.BACKLOG)


async def finish_calls(server: web.Server, port: web.Server | None = None) -> None:
    """Wait for every open connection. aiohttp's own shutdown would drop a call whose body is still arriving."""
    with suppress(TimeoutError):
        async with asyncio.timeout(DEADLINE_SECONDS):
            await asyncio.sleep(POLL_SECONDS)  # One that was just accepted is not on the list yet.
            if port:  # The client keeps its connections open between calls.
                port.pre_shutdown()
                await port.shutdown(DEADLINE_SECONDS)
            while server.connections:
                await asyncio.sleep(POLL_SECONDS)
