"""The installed shim when it finds no daemon."""

import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hookd.store.installed.record import record_path
from tests.support.installed import installed_home


@pytest.fixture
def stopped():
    with installed_home() as home:
        home.stop_daemon()
        yield home


def start_through(home, script):
    """Have the daemon started by a shell script, in which "$@" is the real command."""
    home.rewrite_daemon(command=["/bin/sh", "-c", script, "sh", *home.record.daemon.command])


def test_fifty_shims_start_one_daemon_and_all_get_their_own_answer(stopped):
    start_through(stopped, 'echo $$ >> "$HOME/starts"; exec "$@"')
    free = stopped.event("PreToolUse", "Write", {"file_path": f"{stopped.project}/free.txt", "content": "x"})
    with ThreadPoolExecutor(50) as pool:
        replies = list(pool.map(stopped.send, [stopped.frozen_write(), free] * 25))
    assert [reply.outcome for reply in replies] == ["deny", "pass"] * 25
    assert (stopped.path / "starts").read_text().split() == [str(stopped.pid)]


def test_the_daemon_gets_nothing_from_the_hook(stopped):
    start_through(stopped, '{ pwd; env; } > "$HOME/seen"; exec "$@"')
    planted = dict.fromkeys(("PATH", "XDG_DATA_HOME", "XDG_STATE_HOME", "PYTHONPATH", "ANTHROPIC_API_KEY"), "/planted")
    assert stopped.send(stopped.frozen_write(), planted).outcome == "deny"
    folder, *variables = (stopped.path / "seen").read_text().splitlines()
    assert folder == "/"
    assert f"PATH={stopped.env['PATH']}" in variables
    assert not [line for line in variables if "planted" in line or line.startswith("CLAUDE_PROJECT_DIR")]
    assert os.getsid(stopped.pid) == stopped.pid


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        (["/nowhere/python"], "/nowhere/python: No such file"),
        ([sys.executable, "-IS", "-m", "hookd"], "No module named hookd"),
        (["/bin/sh", "-c", "exit 7"], "exit status 7"),
    ],
)
def test_a_daemon_that_cannot_start(stopped, command, cause):
    working = stopped.record.daemon.command
    stopped.rewrite_daemon(command=command)
    write, read = stopped.send(stopped.frozen_write()), stopped.pre("Read", {"file_path": "/etc/hosts"})
    assert (write.outcome, read.outcome) == ("ask", "note")
    assert cause in write.text and cause in read.text

    bad = stopped.send(b'{"hook_event_name":')
    assert (bad.returncode, bad.stdout, len(bad.stderr.splitlines())) == (2, "", 1)

    stopped.rewrite_daemon(command=working)
    assert stopped.send(stopped.frozen_write()).outcome == "deny"


def test_shims_that_wait_share_one_failure(stopped):
    start_through(stopped, "sleep 1; echo out of luck >&2; exit 1")
    with ThreadPoolExecutor(12) as pool:
        replies = list(pool.map(stopped.send, [stopped.frozen_write()] * 12))
    assert all(reply.outcome == "ask" and "out of luck" in reply.text for reply in replies)


def test_a_state_folder_that_cannot_be_made(stopped):
    shutil.rmtree(stopped.places.state)
    Path(stopped.places.state).touch()
    reply = stopped.send(stopped.frozen_write())
    assert reply.outcome == "ask"
    assert stopped.places.state in reply.text


def test_a_damaged_record_is_named_and_install_mends_it(stopped):
    record_path(stopped.places).write_text("{")
    reply = stopped.send(stopped.frozen_write())
    assert reply.outcome == "ask"
    assert "install.json is missing or damaged" in reply.text
    assert "hookd install" in stopped.run("start", check=False).stderr
    stopped.run("install")
    assert stopped.send(stopped.frozen_write()).outcome == "deny"


def test_after_kill_9_the_next_call_is_guarded_and_reads_are_remembered(stopped):
    def edit(name):
        return stopped.pre("Edit", {"file_path": f"{stopped.project}/{name}", "old_string": "a", "new_string": "b"})

    for name in ("read.txt", "unread.txt"):
        (stopped.project / name).write_text("a\n")
    path = f"{stopped.project}/read.txt"
    file = {"filePath": path, "content": "a\n", "startLine": 1, "numLines": 2, "totalLines": 2}
    stopped.post("Read", {"file_path": path}, {"type": "text", "file": file})
    stopped.kill_daemon()
    assert (edit("unread.txt").outcome, edit("read.txt").outcome) == ("deny", "pass")


DYING_DAEMON = """
import os, socket, sys
from hookd.model.places import Places
from hookd.server.finding import find_daemon
from hookd.server import instance
from hookd.server import sockets

daemon = find_daemon(Places.from_environment())
instance.claim(daemon)
bound = sockets.bind(daemon.socket)
bound.listen()
while (connection := bound.accept()[0]).recv(65536).startswith(b"GET"):
    connection.sendall(b"HTTP/1.0 200 OK\\r\\nContent-Length: 2\\r\\n\\r\\n{}")
    connection.close()
with open(os.environ["HOME"] + "/deaths", "a") as deaths:
    deaths.write("x")
os.kill(os.getpid(), 9)
"""


@pytest.mark.parametrize(("deadly", "outcome", "deaths"), [("x", "deny", "x"), ("xxxxx", "ask", "xx")])
def test_a_call_that_dies_with_its_daemon_is_retried_once(stopped, deadly, outcome, deaths):
    (stopped.path / "dying.py").write_text(DYING_DAEMON)
    start_through(stopped, f'[ "$(cat "$HOME/deaths")" = {deadly} ] && exec "$@"; exec "$1" "$HOME/dying.py"')
    assert stopped.send(stopped.frozen_write()).outcome == outcome
    assert (stopped.path / "deaths").read_text() == deaths
