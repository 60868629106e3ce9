import asyncio
import os
import subprocess

import pytest
import uvloop

from hookd.model.launches import Ending, Launch, Output
from hookd.server.launcher import KEPT_BYTES, MAX_AT_ONCE, Launcher
from tests.support.installed import SYSTEM_PATH, wait_until

SESSION = {"PATH": SYSTEM_PATH, "TMPDIR": "/var/tmp", "CLAUDE_PID": "7"}


@pytest.fixture
def sh(tmp_path):
    return lambda script, seconds=20, files=(): Launch(("sh", "-c", script), str(tmp_path), seconds, files)


def run(*launches, seconds=60):
    return list(uvloop.run(Launcher("/home/someone").run(launches, SESSION, seconds)).values())


def has_ended(pid):
    state = subprocess.run(["ps", "-o", "stat=", "-p", pid.strip()], capture_output=True, text=True).stdout
    return state.strip()[:1] in ("", "Z")


def test_a_program_gets_four_variables(monkeypatch):
    monkeypatch.setenv("LANG", "C")
    (output,) = run(Launch(("env",), "/", 20))
    assert sorted(output.text.split()) == ["HOME=/home/someone", "LANG=C", f"PATH={SYSTEM_PATH}", "TMPDIR=/var/tmp"]


@pytest.mark.parametrize(
    ("script", "account", "text"),
    [
        ("cat; echo out; echo err >&2", "exited with status 0", "out\nerr"),
        (
            r"printf '\033[31mred\033[0m\r\n\033]8;;http://a\033\\link\033]0;t\007\377'; exit 3",
            "exited with status 3",
            "red\nlink\ufffd",
        ),
        ("kill -9 $$", "was killed by signal 9", ""),
    ],
)
def test_outputs(sh, script, account, text):
    assert run(sh(script)) == [Output(Ending.EXITED, account, account.endswith(" 0"), text)]


def test_a_flood_keeps_both_ends(sh):
    (output,) = run(sh("seq 500000"))
    assert len(output.text) < 2 * KEPT_BYTES + 10
    assert output.excerpt(20) == "1\n2\n3\n4\n5\n…\n500000"


@pytest.mark.parametrize(("rest", "ending"), [("wait", Ending.TIMED_OUT), ("exit", Ending.EXITED)])
def test_no_child_is_left_behind(sh, rest, ending):
    (output,) = run(sh(f"sleep 100 & echo $!; {rest}", 0.5))
    assert output.ending is ending
    wait_until(lambda: has_ended(output.text))


def test_a_missing_program_leaks_no_descriptor():
    run(Launch(("true",), "/", 20))
    before = len(os.listdir("/dev/fd"))
    assert run(Launch(("no-such-linter",), "/", 20))[0].ending is Ending.NOT_STARTED
    assert len(os.listdir("/dev/fd")) <= before


def test_launches_run_side_by_side_unless_they_share_a_file(sh):
    assert all(o.passed for o in run(sh("until [ -e a ]; do sleep 0.01; done"), sh("touch a")))
    assert all(o.passed for o in run(sh("sleep 0.1; touch b", files=("b",)), sh("test -e b", files=("b",))))


def test_the_time_for_an_event_covers_those_that_wait(sh):
    outputs = run(sh("sleep 100", files=("a",)), sh("true", files=("a",)), seconds=0.1)
    assert [output.ending for output in outputs] == [Ending.TIMED_OUT] * 2


def test_a_crowded_event_holds_up_no_other_and_ends_with_the_daemon(sh, tmp_path):
    async def scenario():
        launcher = Launcher("/")
        many = [sh(f"sleep 100 & echo $! >> pids; wait # {number}") for number in range(MAX_AT_ONCE * 3)]
        crowded = asyncio.create_task(launcher.run(many, SESSION, 60))
        other = await launcher.run([sh(f"until [ $(cat pids | wc -l) = {MAX_AT_ONCE} ]; do :; done")], SESSION, 60)
        assert [output.passed for output in other.values()] == [True]
        assert not crowded.done()
        launcher.stop()
        assert {output.ending for output in (await crowded).values()} == {Ending.INTERRUPTED}

    uvloop.run(scenario())
    wait_until(lambda: all(map(has_ended, (tmp_path / "pids").read_text().split())))
