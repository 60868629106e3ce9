"""What the state folder keeps about settings files: the last good version of each, and what the user has approved."""

import hashlib
import os
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from hookd.host.saving import make_private_folder, write_atomically
from hookd.model.places import Places

FORMAT_VERSION = 1

Approvals = dict[str, dict[str, Any]]  # by table, then by field


class LastGood(Struct, frozen=True):
    path: str
    text: str


class Trust(Struct):
    v: int = FORMAT_VERSION
    profiles: dict[str, Approvals] = {}
    held: dict[str, str] = {}  # files that a call loosened, each with its text from before


def _last_good_file(places: Places, path: str) -> Path:
    return Path(places.state, f"last-good-v{FORMAT_VERSION}", hashlib.sha256(os.fsencode(path)).hexdigest())


def load_last_good(places: Places, path: str) -> bytes | None:
    try:
        return _last_good_file(places, path).read_bytes()
    except OSError:
        return None


def save_last_good(places: Places, version: LastGood) -> None:
    make_private_folder(places.state)
    write_atomically(_last_good_file(places, version.path), version.text.encode())


def trust_file(places: Places) -> str:
    return f"{places.state}/trust.json"


def load_trust(places: Places) -> Trust:
    """A record that is missing or damaged approves nothing."""
    try:
        return msgspec.json.decode(Path(trust_file(places)).read_bytes(), type=Trust)
    except (OSError, msgspec.DecodeError):
        return Trust()


def save_trust(places: Places, trust: Trust) -> None:
    make_private_folder(places.state)
    write_atomically(trust_file(places), msgspec.json.encode(trust))
