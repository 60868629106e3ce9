"""The `http` transport. Every request here goes to the port that the test's own daemon holds."""

import http.client
import json
import socket
import subprocess
from pathlib import Path

import pytest

from hookd.store.installed.units import SOCKET, unit_folder
from tests.setup.install.test_systemd import fake_manager, verify
from tests.support.installed import wait_until
from tests.support.programs import require

HTTP = ("install", "--transport", "http")
WRITE = {"command": "echo x >> protected/config.txt"}


def put_on_path(lab, name, output):
    lab.write(f"../own/{name}", f"#!/bin/sh\necho '{output}'\n").chmod(0o755)
    lab.env["PATH"] = f"{lab.path}/own:{lab.env['PATH']}"


@pytest.fixture
def ported(lab):
    put_on_path(lab, "claude", "2.1.358 (Claude Code)")
    lab.run(*HTTP, "--single-user")
    return lab


def send(lab, event, method="POST", path="/hookd/event", **headers):
    loopback = lab.record.loopback
    connection = http.client.HTTPConnection(loopback.address, timeout=20)
    connection.request(method, path, json.dumps(event), {"Hookd-Secret": loopback.secret, **headers})
    response = connection.getresponse()
    return response.status, response.read().decode()


def test_only_the_client_gets_in_and_only_for_events(ported):
    event = ported.event("PreToolUse", "Bash", WRITE)
    assert send(ported, ported.event("PreToolUse", "Bash", {"command": "ls"})) == (200, "{}")
    for headers in ({"Hookd-Secret": "guess"}, {"Hookd-Secret": ""}, {"Origin": "null"}, {"Host": "evil.example"}):
        assert send(ported, event, **headers)[0] == 403
    for method, path in (("GET", "/status"), ("POST", "/person/pause"), ("GET", "/hookd/event"), ("POST", "/event")):
        assert send(ported, event, method, path)[0] == 404
    assert send(ported, event, **{"Content-Length": str(65 << 20)})[0] == 413
    assert send(ported, [])[0] == 400
    assert send(ported, event, Padding="x" * 10_000)[0] == 400
    assert ported.ledger() == []

    status, reply = send(ported, event)
    assert (status, json.loads(reply)["hookSpecificOutput"]["permissionDecision"]) == (200, "deny")


def test_the_secret_is_private_and_lasts_until_the_transport_changes(ported):
    secret, before = ported.record.loopback.secret, ported.settings.read_bytes()
    assert ported.settings.stat().st_mode & 0o077 == 0
    ported.run("install")
    assert ported.settings.read_bytes() == before
    assert secret not in ported.run("uninstall", "--dry-run").stdout + ported.run("status", "--json").stdout
    assert ported.run("doctor").stdout.count("refused was refused") == 1

    address = ("127.0.0.1", ported.record.loopback.port)
    ported.run("install", "--transport", "shim")
    assert "http" not in ported.settings.read_text()
    with pytest.raises(ConnectionRefusedError):
        socket.create_connection(address)


def test_the_agent_cannot_weaken_the_entries(ported):
    ported.judge(ported.event("PostToolUse", "Read", {"file_path": str(ported.settings)}))
    for old, new in (("^(?!(", "^(?!(Bash|"), ("/hookd/event", "/x"), (ported.record.loopback.secret, "x")):
        edit = {"file_path": str(ported.settings), "old_string": old, "new_string": new}
        assert {finding.rule for finding in ported.findings("Edit", edit)} == {"self-protect"}
    assert not ported.findings("Edit", edit | {"old_string": "{", "new_string": '{"model": "opus",'})


@pytest.mark.parametrize(
    ("version", "options", "cause"),
    [
        ("2.1.358", [], "no systemd user manager"),
        ("2.1.281", ["--single-user"], "this one is 2.1.281"),
        ("", ["--single-user"], "gave no answer"),
    ],
)
def test_it_is_refused_where_it_would_be_unsafe(lab, version, options, cause):
    put_on_path(lab, "claude", version)
    assert cause in lab.run(*HTTP, *options, check=False).stderr
    assert not lab.settings.exists()


def test_systemd_holds_the_port_if_it_lingers(lab):
    fake_manager(lab, f"HOME={lab.path}")
    put_on_path(lab, "claude", "2.1.358")
    put_on_path(lab, "loginctl", "no")
    assert "enable-linger" in lab.run(*HTTP, check=False).stderr
    put_on_path(lab, "loginctl", "yes")
    lab.run(*HTTP)
    units = unit_folder(lab.places)
    assert f"\nListenStream={lab.record.loopback.address}\n" in (units / SOCKET).read_text()
    assert verify(lab, units) == (0, "")


def test_a_call_on_the_port_activates_the_daemon(ported):
    require("systemd-socket-activate")
    ported.run("stop")
    Path(ported.record.socket).parent.mkdir(mode=0o700)
    options = ["--listen", ported.record.socket, "--listen", ported.record.loopback.address]
    command = ["systemd-socket-activate", *options, *ported.record.daemon.command]
    with subprocess.Popen(command, env=ported.env, stderr=subprocess.PIPE) as activator:
        try:
            assert b"Listening on" in activator.stderr.readline() and activator.stderr.readline()
            assert "deny" in send(ported, ported.event("PreToolUse", "Bash", WRITE))[1]
        finally:
            activator.terminate()


def test_a_port_that_another_program_holds_is_reported(ported):
    ported.run("stop")
    with socket.create_server(("127.0.0.1", ported.record.loopback.port)):
        assert "could answer for hookd" in ported.run("start", check=False).stderr


def test_a_daemon_that_gives_way_starts_its_successor(ported):
    Path(ported.record.socket).unlink()
    wait_until(lambda: Path(ported.record.socket).exists() and ported.run("status", check=False).returncode == 0)
    assert "deny" in send(ported, ported.event("PreToolUse", "Bash", WRITE))[1]
