"""Which Claude Code is on the PATH, and since when it knows what hookd relies on."""

import os
import re
import shutil
import subprocess

Version = tuple[int, ...]

OLDEST_SUPPORTED = (2, 1, 139)
ON_FAILURE_SINCE = (2, 1, 295)
SECONDS = 10


def client_program() -> str | None:
    """A relative folder on the PATH would find a project's own `claude`."""
    return shutil.which("claude", path=os.pathsep.join(filter(os.path.isabs, os.get_exec_path())))


def client_version() -> Version | None:
    if not (program := client_program()):
        return None
    try:
        done = subprocess.run([program, "--version"], stdin=subprocess.DEVNULL, capture_output=True, timeout=SECONDS)
    except (OSError, subprocess.TimeoutExpired):
        return None
    found = re.search(rb"(\d+)\.(\d+)\.(\d+)", done.stdout)
    return tuple(map(int, found.groups())) if found else None


def dotted(version: Version) -> str:
    return ".".join(map(str, version))
