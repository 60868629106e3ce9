import json
import os
import shutil
import signal
import socket
import stat
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hookd.model.errors import HookdError
from hookd.server.sockets import is_listening
from hookd.setup.install import calling
from tests.support.installed import installed_home, scratch_home, wait_until


@pytest.fixture
def running():
    with installed_home() as home:
        yield home


def identity(home):
    return json.loads(calling.get(home.places, "/daemon"))


def test_start_stop_and_restart(running):
    first = running.pid
    assert f"pid {first}" in running.run("start").stdout
    running.run("restart")
    assert identity(running)["pid"] == running.pid != first
    assert running.run("stop").stdout == "Stopped hookd.\n"
    assert running.run("stop").stdout == "hookd is not running.\n"
    assert calling.get(running.places, "/daemon") is None
    assert running.pid is None
    assert not os.path.exists(running.record.socket)


def test_several_starts_at_once_agree_on_one_daemon(running):
    running.stop_daemon()
    with ThreadPoolExecutor(6) as pool:
        said = {done.stdout for done in pool.map(running.run, ["start"] * 6)}
    assert said == {running.run("start").stdout}


def test_post_starts_the_daemon_and_reports_a_refusal(running):
    running.stop_daemon()
    assert b'"deny"' in calling.post(running.places, "/event", json.dumps(running.frozen_write()).encode())
    with pytest.raises(HookdError, match="Not Found"):
        calling.post(running.places, "/nowhere", b"")


def test_the_client_is_quick_to_import():
    script = "import sys, hookd.setup.install.calling; print({'aiohttp', 'asyncio', 'structlog'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_only_the_owner_can_reach_socket_and_state(running):
    path = Path(running.record.socket)
    assert path == running.path / "run/hookd/hookd.sock"
    modes = [stat.S_IMODE(os.stat(each).st_mode) for each in (path, path.parent, running.places.state)]
    assert modes == [0o600, 0o700, 0o700]


def test_a_second_daemon_leaves_the_first_alone(running):
    first = running.pid
    done = running.run("serve", check=False)
    assert (done.returncode, done.stderr) == (1, f"hookd: a daemon is already running (pid {first})\n")
    assert identity(running)["pid"] == first


def test_sigterm_finishes_a_call_whose_body_is_still_arriving(running):
    body = json.dumps(running.frozen_write()).encode()
    with socket.socket(socket.AF_UNIX) as call:
        call.connect(running.record.socket)
        call.sendall(b"POST /event HTTP/1.0\r\nContent-Length: %d\r\n\r\n%b" % (len(body), body[:10]))
        os.kill(identity(running)["pid"], signal.SIGTERM)
        wait_until(lambda: not is_listening(running.record.socket))
        call.sendall(body[10:])
        assert b'"deny"' in call.makefile("rb").read()
    wait_until(lambda: running.pid is None)


def test_no_call_is_lost_to_a_restart(running):
    event = running.frozen_write()
    with ThreadPoolExecutor(1) as pool:
        restart = pool.submit(running.run, "restart")
        outcomes = set()
        while not restart.done():
            outcomes.add(running.send(event).outcome)
        restart.result()
    assert outcomes == {"deny"}


@pytest.mark.parametrize(
    "mishap",
    [
        lambda home: os.unlink(home.record.socket),
        lambda home: shutil.rmtree(home.path / "run/hookd"),
        lambda home: os.chmod(home.path / "run/hookd", 0o777),
        lambda home: shutil.rmtree(home.places.state),
    ],
    ids=["socket removed", "folder removed", "folder opened", "state removed"],
)
def test_a_daemon_that_lost_its_place_gives_way(running, mishap):
    first = running.pid
    mishap(running)
    assert running.send(running.frozen_write()).outcome == "deny"
    assert identity(running)["pid"] != first
    assert identity(running)["socket"] == running.record.socket


def test_the_fallback_serves_from_logout_to_login(running):
    shutil.rmtree(running.path / "run")
    assert running.send(running.frozen_write()).outcome == "deny"
    assert identity(running)["socket"] == running.record.daemon.fallback_socket
    (running.path / "run").mkdir(mode=0o700)
    assert running.send(running.frozen_write()).outcome == "deny"
    assert identity(running)["socket"] == running.record.socket


def test_paths_too_long_for_a_socket():
    with scratch_home() as home:
        deep = home.path / ("d" * 120)
        deep.mkdir()
        home.env |= {"XDG_RUNTIME_DIR": str(deep), "XDG_STATE_HOME": str(deep)}
        home.run("install")
        assert home.record.socket.startswith(f"/tmp/hookd-{os.geteuid()}-")
        assert home.send(home.frozen_write()).outcome == "deny"

        home.run("stop")
        folder = Path(home.record.socket).parent
        folder.symlink_to(deep)
        try:
            reply = home.send(home.frozen_write())
        finally:
            folder.unlink()
        assert reply.outcome == "ask"
        assert f"{folder} is not a folder of this user" in reply.text


def test_a_long_search_path_and_a_large_event(running):
    event = running.frozen_write()
    event["tool_input"]["content"] = "x" * (20 << 20)
    assert running.send(event, {"PATH": "/usr/bin:" * 12_000}).outcome == "deny"


def test_a_linter_has_the_users_umask_and_hookds_own_files_stay_private(lab):
    lab.write(".hookd.toml", '[[gates.commands]]\nrun = ["sh", "-c", "echo > made"]\n')
    subprocess.run([lab.program, "install"], env=lab.env, cwd=lab.project, umask=0o027, check=True, capture_output=True)
    lab.run("trust", "--yes")
    lab.send(lab.event("Stop"))
    assert stat.S_IMODE((lab.project / "made").stat().st_mode) == 0o640
    own = [path for path in Path(lab.places.state).rglob("*") if path.is_file() and path.stat().st_size]
    # Links to git's objects share the originals' modes, so the folder around them has to be private.
    assert {stat.S_IMODE(path.stat().st_mode) for path in own if "mirrors" not in path.parts} == {0o600}
    assert stat.S_IMODE(Path(lab.places.state, "journal").stat().st_mode) == 0o700
