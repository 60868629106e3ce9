"""`python -I server.py FD CLIENT...` imports hookd once, and forks it for each client until stdin closes."""

import gc
import marshal
import os
import select
import signal
import socket
import sys
import time
from contextlib import suppress
from dataclasses import replace
from importlib import import_module

from hookd import cli, clients
from hookd.config.registry import policies
from hookd.host.modules import import_with_submodules
from hookd.model.places import Places
from hookd.shell.programs import models
from hookd.store.installed.record import describe_daemon
from hookd_shim.launch import Daemon

LISTENER, *CLIENT = sys.argv[1:]


def preload():
    for name in cli.COMMANDS:
        import_module(f"hookd.cli.{name}")
    import_module("hookd.server.lifecycle")
    for name in clients.NAMES:
        import_with_submodules(f"hookd.clients.{name}")
    policies()
    models()
    gc.freeze()


def fork_daemons_too():
    """The install record keeps the real command, so a daemon that the shim starts is a new interpreter."""
    spawn, usual = Daemon._spawn, describe_daemon(Places.from_environment()).command

    def spawn_forked(daemon, output):
        return spawn(replace(daemon, command=[*CLIENT, "serve"]) if daemon.command == usual else daemon, output)

    Daemon._spawn = spawn_forked


def next_client():
    """Returns only in a new process, with the connection that it is to serve."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with socket.socket(fileno=int(LISTENER)) as listener:
        while sys.stdin not in select.select([listener, sys.stdin], [], [])[0]:
            connection, _ = listener.accept()
            if not os.fork():
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                return connection
            connection.close()
    sys.exit()


def take_place_of_client(connection):
    """Take over its streams, folder, variables and arguments."""
    _, streams, _, _ = socket.recv_fds(connection, 1, 3)
    with connection.makefile("rb") as request:
        arguments, folder, variables = marshal.loads(request.read())
    os.setsid()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(variables)
    time.tzset()
    sys.argv = ["hookd", *arguments]


def run(connection):
    try:
        cli.main()
    except SystemExit as ending:
        sys.stdout.flush()
        sys.stderr.flush()
        with suppress(BrokenPipeError):
            connection.sendall(b"%d" % (ending.code or 0))
        os._exit(0)  # Python's own teardown would copy every shared page.


preload()
fork_daemons_too()
client = next_client()
take_place_of_client(client)
run(client)
