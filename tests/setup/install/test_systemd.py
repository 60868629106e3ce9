import json
import socket
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from hookd.setup.install import calling, systemd
from hookd.store.installed import record
from hookd.store.installed.record import Loopback
from hookd.store.installed.units import SERVICE, SOCKET
from tests.support.installed import installed_home, scratch_home
from tests.support.programs import require


@pytest.fixture
def fresh():
    with scratch_home() as home:
        yield home


def fake_manager(home, environment):
    """Put a systemctl on the path that only keeps a log. Returns a function that takes the calls since the last."""
    program, log = home.path / "bin/systemctl", home.path / "systemctl.log"
    program.parent.mkdir()
    program.write_text(
        f'#!/bin/sh\nif [ "$2" = show-environment ]; then echo "{environment}"; else echo "$*" >> "{log}"; fi\n'
    )
    program.chmod(0o755)
    home.env["PATH"] = f"{program.parent}:{home.env['PATH']}"
    log.touch()

    def calls():
        lines = log.read_text().splitlines()
        log.write_text("")
        return [line.removeprefix("--user ") for line in lines]

    return calls


def verify(home, folder):
    require("systemd-analyze")
    command = ["systemd-analyze", "verify", "--user", "--recursive-errors=no", *sorted(folder.glob("hookd.*"))]
    done = subprocess.run(command, env=home.env, capture_output=True, text=True)
    return done.returncode, done.stderr


def test_the_shipped_units_verify(fresh):
    assert verify(fresh, systemd.TEMPLATES.resolve()) == (0, "")


@pytest.mark.parametrize("name", ["plain", 'it\'s "100%" $HOME \\ é'])
def test_the_installed_units_verify_and_a_misspelt_key_would_not(fresh, name):
    daemon = replace(
        record.describe_daemon(fresh.places),
        command=[f"/{name}/python", "-I"],
        environment={"PATH": f"/{name}"},
        socket=f"/{name}/hookd.sock",
    )
    for path, content in systemd.unit_files(fresh.places, daemon).items():
        (fresh.project / path.name).write_bytes(content)
    assert verify(fresh, fresh.project) == (0, "")
    service = fresh.project / SERVICE
    service.write_text(service.read_text().replace("Restart=", "Restrat="))
    assert verify(fresh, fresh.project)[0] != 0


def test_no_limit_makes_systemd_give_up_the_port(fresh):
    units = systemd.unit_files(fresh.places, record.describe_daemon(fresh.places), Loopback(20_000, "secret", False))
    socket_lines, service_lines = (set(content.decode().splitlines()) for content in units.values())
    assert {"ListenStream=127.0.0.1:20000", "TriggerLimitIntervalSec=0", "FlushPending=yes"} <= socket_lines
    assert {"StartLimitIntervalSec=0", "Restart=on-abnormal"} <= service_lines


def test_commands_go_through_the_manager(fresh):
    calls = fake_manager(fresh, f"HOME={fresh.path}")
    start = ["reset-failed hookd.socket hookd.service", "restart hookd.socket", "start hookd.service"]
    assert "systemd starts the daemon" in fresh.run("install").stdout
    assert calls() == ["daemon-reload", "enable --now hookd.socket", *start]
    units = fresh.path / ".config/systemd/user"
    assert f"ListenStream={fresh.record.socket}\n" in (units / SOCKET).read_text()
    assert "Type=notify\n" in (units / SERVICE).read_text()
    fresh.run("restart")
    assert calls() == ["stop hookd.service", *start]
    fresh.run("uninstall")
    assert calls() == ["disable --now hookd.socket hookd.service", "daemon-reload"]
    assert not list(units.iterdir())


@pytest.mark.parametrize("environment", ["HOME=/home/other", "XDG_CONFIG_HOME=/elsewhere"])
def test_the_manager_of_another_home_is_never_touched(fresh, environment):
    calls = fake_manager(fresh, environment)
    assert "no systemd user manager" in fresh.run("install").stdout
    fresh.run("restart")
    fresh.run("uninstall")
    assert calls() == []
    assert not (fresh.path / ".config/systemd").exists()


def test_socket_activation_and_readiness():
    require("systemd-socket-activate")
    with installed_home() as home, socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as manager:
        home.run("stop")
        manager.bind(f"{home.path}/notify")
        manager.settimeout(20)
        path = Path(home.record.socket)
        path.parent.mkdir(mode=0o700)
        options = ["--listen", path, "--setenv", f"NOTIFY_SOCKET={home.path}/notify"]
        command = ["systemd-socket-activate", *options, *home.record.daemon.command]
        with subprocess.Popen(command, env=home.env, stderr=subprocess.PIPE) as activator:
            try:
                assert b"Listening on" in activator.stderr.readline()
                assert calling.get(home.places, "/daemon") is None
                assert home.send(home.frozen_write()).outcome == "deny"
                assert manager.recv(100) == b"READY=1"
                assert json.loads(calling.get(home.places, "/daemon"))["pid"] == activator.pid
            finally:
                activator.terminate()
        assert manager.recv(100) == b"STOPPING=1"
        assert activator.returncode == 0
        assert path.is_socket(), "the socket is systemd's to remove"
