"""Real clients, installed from npm on first use."""

import fcntl
import platform
import subprocess
import sys
from pathlib import Path

CACHE = Path(__file__).parents[3] / ".client_cache"
# How npm names this machine in the packages that hold one native build.
PLATFORM = f"{sys.platform}-{'x64' if platform.machine() == 'x86_64' else 'arm64'}"


def install(name, *packages, then=None):
    """The `node_modules` of the cache folder `name`. `then` is given that path once, to finish the install."""
    folder = CACHE / name
    folder.mkdir(parents=True, exist_ok=True)
    modules, finished = folder / "node_modules", folder / "installed"
    with open(folder / "install.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not finished.exists():
            options = ["--prefix", folder.resolve(), "--ignore-scripts", "--omit=optional", "--no-audit", "--no-fund"]
            subprocess.run(["npm", "install", *options, *packages], check=True)
            if then:
                then(modules)
            finished.touch()
    return modules
