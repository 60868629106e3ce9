"""Which files and which process are hookd's own. The answers are kept until the install record changes."""

import os
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from hookd.host import Host
from hookd.host.stamps import Stamp, stamp_of
from hookd.model.caching import cached_property
from hookd.model.errors import HookdError
from hookd.model.paths import child, name_of, parent
from hookd.model.places import Places
from hookd.store.installed import package, record, wrapper
from hookd.store.installed.record import Record
from hookd.store.installed.units import SERVICE, SOCKET, unit_folder
from hookd_shim.cold import RECORD_NAME
from hookd_shim.launch import Daemon

UNITS = (SERVICE, SOCKET)
_SITE_FOLDERS = ("site-packages", "dist-packages")
_MARKS_OF_A_DEDICATED_ENVIRONMENT = ("uv-receipt.toml", "pipx_metadata.json")


@dataclass(frozen=True)
class Part:
    """A file, or a folder with all that is in it."""

    path: str
    name: str
    is_program: bool = False  # others are given its path in order to run it


@dataclass(frozen=True)
class Own:
    record: Record | None
    daemon: Daemon
    parts: tuple[Part, ...]

    @cached_property
    def prefixes(self) -> tuple[str, ...]:
        return tuple(part.path for part in self.parts)

    @property
    def sockets(self) -> set[str]:
        return {self.daemon.socket, self.daemon.fallback_socket}


def own(host: Host) -> Own:
    return _own(host.places, stamp_of(host.files.status(child(host.places.data, RECORD_NAME))))


def daemon_pid(host: Host) -> str | None:
    return (host.files.read_text(own(host).daemon.lock) or "").strip() or None


@lru_cache(maxsize=8)
def _own(places: Places, _record_stamp: Stamp) -> Own:
    try:
        installed = record.load(places)
    except (HookdError, OSError):
        installed = None
    daemon = installed.daemon if installed else record.describe_daemon(places)
    parts = [
        Part(places.state, "state"),
        Part(places.data, "shim and install record"),
        Part(str(wrapper.path(places).parent), "shim and install record"),
        *(Part(parent(socket), "socket") for socket in (daemon.socket, daemon.fallback_socket)),
        *(Part(path, "systemd units") for path in _unit_paths(places, daemon)),
        *installed_code(Path(sys.executable), package.SOURCE_FOLDERS, places),
        *([Part(installed.interpreter, "interpreter", is_program=True)] if installed else []),
    ]
    spellings = (Part(path, part.name, part.is_program) for part in parts for path in _spellings(part.path))
    return Own(installed, daemon, tuple(dict.fromkeys(spellings)))


def installed_code(python: Path, packages: tuple[Path, ...], places: Places) -> Iterator[Part]:
    """The packages of an editable install are a source checkout, which is not counted."""
    environment, script = python.parents[1], python.with_name("hookd")
    yield Part(str(python), "interpreter", is_program=True)
    for command in (script, Path(places.home, ".local/bin/hookd")):
        if command.resolve() == script.resolve():
            yield Part(str(command), "command", is_program=True)
    paths = [folder for folder in packages if folder.parent.name in _SITE_FOLDERS]
    for pattern in ("hookd-*.dist-info", "*_hookd.pth"):
        paths += environment.glob(f"lib/python*/*-packages/{pattern}")
    if any((environment / mark).exists() for mark in _MARKS_OF_A_DEDICATED_ENVIRONMENT):
        paths.append(environment)
    yield from (Part(str(path), "installed code") for path in paths)


def _unit_paths(places: Places, daemon: Daemon) -> Iterator[str]:
    """A unit or a drop-in in any folder that the user manager reads can mask or change the installed one."""
    installed = str(unit_folder(places))
    folders = [installed, f"{installed}.control", f"{parent(places.data)}/systemd/user", "/etc/systemd/user"]
    if daemon.socket != daemon.fallback_socket:
        folders += [f"{parent(parent(daemon.socket))}/systemd/{name}" for name in ("user", "user.control")]
    yield from (f"{folder}/{unit}{ending}" for folder in folders for unit in UNITS for ending in ("", ".d"))
    yield f"{installed}/sockets.target.wants/{SOCKET}"


def _spellings(path: str) -> tuple[str, ...]:
    """As named, the entry itself, and what it leads to if it is a symlink. That of a masked unit is not hookd's."""
    entry, real = child(os.path.realpath(parent(path)), name_of(path)), os.path.realpath(path)
    return path, entry, entry if real == os.devnull else real
