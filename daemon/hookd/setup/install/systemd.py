"""The systemd user units, and the manager that runs them."""

import os
import re
import subprocess
from pathlib import Path

from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.store.installed.record import Loopback
from hookd.store.installed.units import SERVICE, SOCKET, unit_folder
from hookd_shim.launch import Daemon

TEMPLATES = Path(__file__).with_name("units")
SYSTEMCTL_TIMEOUT_SECONDS = 30


def systemctl(*arguments: str) -> str:
    command = ["systemctl", "--user", *arguments]
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=SYSTEMCTL_TIMEOUT_SECONDS
        )
    except (OSError, subprocess.TimeoutExpired) as error:
        raise HookdError(f"`{' '.join(command)}` failed: {error}") from error
    if done.returncode:
        raise HookdError(f"`{' '.join(command)}` failed: {' '.join(done.stderr.split())}")
    return done.stdout


def has_manager(places: Places) -> bool:
    """Whether a user manager runs and reads its units from this home. Another home's manager is never touched."""
    try:
        lines = systemctl("show-environment").splitlines()
    except HookdError:
        return False
    environment = {"HOME": places.home}
    for line in lines:
        name, _, value = line.partition("=")
        environment[name] = value[2:-1] if value.startswith("$'") else value
    return Places.from_environment(environment).config == places.config


def unit_files(places: Places, daemon: Daemon, loopback: Loopback | None = None) -> dict[Path, bytes]:
    addresses = [daemon.socket.replace("%", "%%"), *([loopback.address] if loopback else [])]
    # systemd refuses quotes and the like in a program's path, but not in an argument to env.
    command = " ".join(quote(word).replace("$", "$$") for word in daemon.command)
    values = {
        "ListenStream": "\nListenStream=".join(addresses),
        "ExecStart": f"/usr/bin/env {command}",
        "Environment": " ".join(quote(f"{name}={value}") for name, value in daemon.environment.items()),
    }
    return {unit_folder(places) / name: _filled_in(name, values) for name in (SOCKET, SERVICE)}


def _filled_in(unit: str, values: dict[str, str]) -> bytes:
    setting = re.compile(rf"^({'|'.join(values)})=.*", re.MULTILINE)
    return os.fsencode(setting.sub(lambda line: f"{line[1]}={values[line[1]]}", (TEMPLATES / unit).read_text()))


def quote(word: str) -> str:
    escaped = re.sub(r'[\x00-\x1f"\\]', lambda match: f"\\x{ord(match[0]):02x}", word)
    return '"' + escaped.replace("%", "%%") + '"'
