"""A fork server for the `hookd` command and its daemon. Imports would otherwise take a third of the tests' time."""

import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.installed import user_env

HERE = Path(__file__).parent


@contextmanager
def preloaded_hookd():
    """Yields the words that take the place of `hookd` in a command."""
    with tempfile.TemporaryDirectory() as home, socket.socket(socket.AF_UNIX) as listener:
        path, descriptor = f"{home}/socket", listener.fileno()
        listener.bind(path)
        listener.listen()
        client = [sys.executable, "-IS", HERE / "client.py", path]
        server = [sys.executable, "-I", HERE / "server.py", str(descriptor), *client]
        with subprocess.Popen(server, env=user_env(home), cwd=home, stdin=subprocess.PIPE, pass_fds=[descriptor]):
            listener.close()
            yield client
