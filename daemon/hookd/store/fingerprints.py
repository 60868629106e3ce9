"""Telling that a call, or what a finding is about, is the very same as before."""

import hashlib
import os

import msgspec

from hookd.model.events import Event
from hookd.model.findings import Finding


def fingerprint(event: Event) -> str:
    return hashlib.sha256(msgspec.json.encode((event.tool, event.cwd, event.request), order="sorted")).hexdigest()


def grants_for(finding: Finding, event: Event) -> list[str]:
    """What a session needs for a finding to be lifted: its rule on each of its files, or else on this very call.

    They are digests, since a path can hold a secret.
    """
    subjects = finding.paths or (fingerprint(event),)
    return [hashlib.sha256(os.fsencode(f"{finding.rule} {subject}")).hexdigest()[:32] for subject in subjects]
