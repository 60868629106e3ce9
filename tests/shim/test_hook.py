"""The shim against a scripted daemon, which can misbehave in ways that the real one does not."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest

from hookd import clients
from hookd.setup.install.change import changes_to
from hookd.store.installed.package import shim_copy
from hookd.store.installed.record import SHIM_SCRIPT
from hookd_shim import call
from tests.support.installed import Reply

WRITE = json.dumps({"hook_event_name": "PreToolUse", "tool_name": "Write", "tool_input": {}}).encode()


def answer(body, status=200):
    return b"HTTP/1.0 %d X\r\nContent-Length: %d\r\n\r\n%b" % (status, len(body), body)


class ScriptedDaemon:
    def __init__(self, folder):
        self.path = f"{folder}/hookd.sock"
        self.script = f"{folder}/{SHIM_SCRIPT}"
        for change in changes_to(shim_copy(folder, clients.dialects())):
            change.apply()
        self.listener = socket.socket(socket.AF_UNIX)
        self.listener.bind(self.path)
        self.listener.listen()
        self.headers = self.body = None

    def will_send(self, response):
        threading.Thread(target=self._serve, args=(response,), daemon=True).start()

    def _serve(self, response):
        try:
            connection, _ = self.listener.accept()
        except OSError:  # the test ended without a call
            return
        with connection, connection.makefile("rb") as stream:
            stream.readline()
            self.headers = dict(line.decode().rstrip("\r\n").split(": ") for line in iter(stream.readline, b"\r\n"))
            self.body = stream.read(int(self.headers["Content-Length"]))
            connection.sendall(response)

    def shim(self, event, env=None, flags=()):
        command = [sys.executable, "-IS", *flags, self.script, self.path]
        done = subprocess.run(command, input=event, env=env or {}, capture_output=True, timeout=30)
        return Reply(done.returncode, done.stdout.decode(), done.stderr.decode())


@pytest.fixture
def daemon():
    with tempfile.TemporaryDirectory(dir="/tmp") as folder:
        scripted = ScriptedDaemon(folder)
        with scripted.listener:
            yield scripted


@pytest.mark.parametrize("reply", ["", '{"systemMessage": "caf\u00e9"}', "x" * 300_000], ids=["none", "short", "long"])
def test_event_and_reply_pass_untouched(daemon, reply):
    event = b"\xff\r\n\r\n\0" * 100_000
    daemon.will_send(answer(reply.encode()))
    assert daemon.shim(event) == Reply(0, reply, "")
    assert daemon.body == event


def test_only_named_variables_are_forwarded(daemon):
    daemon.will_send(answer(b""))
    daemon.shim(WRITE, {"PATH": "/a\r\nInjected: 1", "CLAUDE_PID": "7", "ANTHROPIC_API_KEY": "made-up"})
    assert set(daemon.headers) == {"Hookd-Environment", "Content-Length"}
    assert bytes.fromhex(daemon.headers["Hookd-Environment"]) == b"PATH=/a\r\nInjected: 1\0CLAUDE_PID=7"


def test_usual_path_imports_next_to_nothing(daemon):
    def modules(report):
        return {line.rpartition("|")[2].strip() for line in report.splitlines()}

    bare = subprocess.run([sys.executable, "-IS", "-Ximporttime", "-c", "pass"], env={}, capture_output=True, text=True)
    daemon.will_send(answer(b""))
    imported = modules(daemon.shim(WRITE, flags=["-Ximporttime"]).stderr) - modules(bare.stderr)
    assert imported == {"_socket", "hookd_shim", "hookd_shim.call"}


@pytest.mark.parametrize(
    "response",
    [
        b"",
        b"nonsense",
        b"HTTP/1.0 200 OK\r\nContent-Length: 0",
        b"HTTP/1.0 200 OK\r\n\r\n",
        answer(b'{"hookSpecificOutput": {}}')[:-5],
        answer(b"0123456789")[:-9],
        answer(b"it broke", 500),
    ],
)
def test_a_faulty_answer_is_never_printed(daemon, response):
    daemon.will_send(response)
    assert daemon.shim(WRITE).outcome == "ask"


def test_an_event_that_the_daemon_rejects_is_refused_with_the_cause(daemon):
    daemon.will_send(answer(b"the event is not JSON", 400))
    assert daemon.shim(b"{") == Reply(2, "", "hookd: the event is not JSON\n")


def test_a_daemon_that_hangs_costs_the_deadline_and_no_more(long, daemon):
    reply = daemon.shim(WRITE)
    assert reply.outcome == "ask"
    assert "did not answer within 8 s" in reply.text


@pytest.mark.parametrize(("mode", "outcome"), [(0o700, "pass"), (0o770, "ask"), (0o701, "ask")])
def test_only_a_socket_in_a_private_folder_is_trusted(daemon, mode, outcome):
    Path(daemon.path).parent.chmod(mode)
    daemon.will_send(answer(b""))
    assert daemon.shim(WRITE).outcome == outcome


def test_a_folder_of_another_user_or_a_link_is_not_private(tmp_path, monkeypatch):
    folder = tmp_path / "private"
    folder.mkdir(mode=0o700)
    call.check_private(str(folder))
    (tmp_path / "link").symlink_to(folder)
    with pytest.raises(PermissionError):
        call.check_private(str(tmp_path / "link"))
    monkeypatch.setattr(call.posix, "geteuid", lambda: os.getuid() + 1)
    with pytest.raises(PermissionError):
        call.check_private(str(folder))


@pytest.mark.parametrize(("excess", "outcome"), [(0, "pass"), (1, "ask")])
def test_an_event_over_the_limit_is_not_sent(daemon, excess, outcome):
    daemon.will_send(answer(b""))
    assert daemon.shim(WRITE.ljust(call.MAX_EVENT_BYTES + excess)).outcome == outcome
    assert (daemon.body is None) == bool(excess)


def test_endless_input_is_refused(daemon):
    with open("/dev/zero", "rb") as zeros:
        done = subprocess.run([sys.executable, "-IS", daemon.script, daemon.path], stdin=zeros, capture_output=True)
    assert (done.returncode, done.stderr) == (2, b"hookd: the event is over the limit of 64 MB\n")
