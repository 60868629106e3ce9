"""What `hookd install` put where. The shim reads the record too, to learn how to start the daemon."""

import hashlib
import os
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec

from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.store.installed import wrapper
from hookd_shim.cold import RECORD_NAME
from hookd_shim.launch import Daemon, can_hold_socket

FORMAT = 2
CLIENT_OF_FORMAT_1 = "claude"
SHIM_SCRIPT = "hookd_shim/hook.py"
MAX_SOCKET_BYTES = 103  # On macOS. Linux allows 107.
LOOPBACK_HOST = "127.0.0.1"
LOOPBACK_PATH = "/hookd/event"
SECRET_HEADER = "Hookd-Secret"


class Loopback(msgspec.Struct, frozen=True):
    """The `http` transport."""

    port: int
    secret: str
    single_user: bool

    @property
    def address(self) -> str:
        return f"{LOOPBACK_HOST}:{self.port}"

    @property
    def url(self) -> str:
        return f"http://{self.address}{LOOPBACK_PATH}"


class Registration(msgspec.Struct, frozen=True):
    events: list[str]
    files: list[str]


class Record(msgspec.Struct, frozen=True, kw_only=True):
    format: int
    version: str
    registrations: dict[str, Registration]  # by client
    unit_files: list[str]
    interpreter: str
    shim_folder: str
    daemon: Daemon
    loopback: Loopback | None = None
    has_wrapper: bool = False  # without one, the entries name the shim's command themselves
    empty_keys: dict[str, list[str]] = {}  # by real path of a settings file: what install filled, and uninstall keeps

    @property
    def socket(self) -> str:
        return self.daemon.socket

    @property
    def shim_command(self) -> list[str]:
        return [self.interpreter, "-IS", f"{self.shim_folder}/{SHIM_SCRIPT}", self.socket]

    @property
    def wrapper_script(self) -> bytes:
        return wrapper.running(self.shim_command)

    def encode(self) -> bytes:
        return msgspec.json.format(msgspec.json.encode(self)) + b"\n"


def event_changes(registered: Sequence[str], current: Sequence[str]) -> tuple[list[str], list[str]]:
    """The events that this version adds to those of an install, and those that it no longer uses."""
    added = [event for event in current if event not in registered]
    dropped = [event for event in registered if event not in current]
    return added, dropped


def record_path(places: Places) -> Path:
    return Path(places.data, RECORD_NAME)


def shim_folder(places: Places) -> Path:
    return Path(places.data, "shim")


def load(places: Places) -> Record | None:
    """The record, or None if hookd is not installed."""
    path = record_path(places)
    try:
        record = msgspec.convert(_migrated(msgspec.json.decode(path.read_bytes(), type=dict)), type=Record)
    except FileNotFoundError:
        return None
    except ValueError as error:
        raise HookdError(f"{path} is damaged ({error}). Run `hookd install` to write it again.") from error
    if record.format != FORMAT:
        raise HookdError(f"{path} was written by hookd {record.version}. Run `hookd install` to write it again.")
    return record


def _migrated(fields: dict[str, object]) -> dict[str, object]:
    if fields.get("format") != 1:
        return fields
    registration = {"events": fields.get("events"), "files": fields.get("settings_files")}
    return fields | {"format": 2, "registrations": {CLIENT_OF_FORMAT_1: registration}}


def load_if_sound(places: Places) -> Record | None:
    """A record that cannot be read must not stand in the way of mending or removing the install."""
    try:
        return load(places)
    except HookdError:
        return None


def describe_daemon(places: Places, variables: Mapping[str, str] = {}) -> Daemon:
    """The daemon that this package and this environment would run. Starting it takes the clients' `variables` too."""
    search_path = [folder for folder in os.get_exec_path() if os.path.isabs(folder)]
    fallback = fallback_socket(places)
    return Daemon(
        command=[sys.executable, "-I", "-m", "hookd", "serve"],
        environment={
            "HOME": places.home,
            "PATH": os.pathsep.join(dict.fromkeys(search_path)),
            "XDG_CONFIG_HOME": os.path.dirname(places.config),
            "XDG_DATA_HOME": os.path.dirname(places.data),
            "XDG_STATE_HOME": os.path.dirname(places.state),
            **variables,
            "MALLOC_ARENA_MAX": "1",  # Otherwise glibc keeps what each thread once needed, and memory creeps up.
        },
        state=places.state,
        socket=runtime_socket() or fallback,
        fallback_socket=fallback,
    )


def runtime_socket() -> str | None:
    folder = os.path.join(os.environ.get("XDG_RUNTIME_DIR", ""), "hookd")
    socket = f"{folder}/hookd.sock"
    return socket if os.path.isabs(socket) and fits(socket) and can_hold_socket(folder) else None


def fallback_socket(places: Places) -> str:
    """In the state folder if that is short enough, since nobody sweeps it or can claim the name first."""
    socket = f"{places.state}/run/hookd.sock"
    if fits(socket):
        return socket
    digest = hashlib.sha256(os.fsencode(places.state)).hexdigest()[:16]
    return f"/tmp/hookd-{os.geteuid()}-{digest}/hookd.sock"


def fits(socket: str) -> bool:
    return len(os.fsencode(socket)) <= MAX_SOCKET_BYTES
