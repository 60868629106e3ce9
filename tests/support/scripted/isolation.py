"""A network namespace with nothing in it but loopback."""

import os
import shutil
import subprocess
from functools import cache

# The user stays the same inside, so that the shim and a daemon started outside agree on who owns the socket.
_UNSHARE = (
    *("unshare", "--net", "--map-root-user", "sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"'),
    *("sh", "unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"),
)


def isolated(command):
    """`command` in a namespace of its own, or as it is where the system allows none."""
    return [*_UNSHARE, *command] if can_isolate() else list(command)


@cache
def can_isolate():
    return bool(shutil.which("unshare")) and subprocess.run([*_UNSHARE, "true"], capture_output=True).returncode == 0
