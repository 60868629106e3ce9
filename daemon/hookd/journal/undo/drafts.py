"""The temporary files of an undo. Their names can be worked out again, so the next run finds what a killed one left."""

import hashlib
import os

from hookd.model.paths import child, name_of, parent

_PREFIX = ".hookd-undo-"


def draft_for(path: str) -> str:
    return child(parent(path), _PREFIX + _digest(os.fsencode(path)))


def parked_name(source: str, identity: bytes) -> str:
    """For a file on its way back to an earlier name. No other file gets that name, so none is overwritten."""
    name = name_of(source)
    return name if name.startswith(_PREFIX) else _PREFIX + _digest(os.fsencode(source) + b"\0" + identity)


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()[:20]
