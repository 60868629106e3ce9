"""Telling that a call is the very same as an earlier one."""

import hashlib

import msgspec

from hookd.model.events import Event


def fingerprint(event: Event) -> str:
    return hashlib.sha256(msgspec.json.encode((event.tool, event.cwd, event.request), order="sorted")).hexdigest()
