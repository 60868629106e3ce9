"""Codex runs a hook only if config.toml holds its hash, under a key that names its file and its place there."""

import hashlib
import json
import re
import tomllib
from collections.abc import Iterator
from typing import Any, NamedTuple

from hookd.clients.codex.client import CLIENT
from hookd.clients.codex.files import user_hooks
from hookd.clients.hook_files import BOM, entries_in, is_hookd_entry, parse
from hookd.clients.switches import recorded_files
from hookd.host import Host


class Hook(NamedTuple):
    event: str
    place: str  # the end of its key, such as `pre_tool_use:0:0`
    digest: str  # as Codex works it out, for an entry in the form that hookd writes
    is_ours: bool


def hooks_in(text: str) -> Iterator[Hook]:
    """Raises `ValueError`."""
    for event, groups in parse(text).get("hooks", {}).items():
        label = re.sub("(?<=[a-z])(?=[A-Z])", "_", event).lower()
        for number, group in enumerate(groups if isinstance(groups, list) else ()):
            for position, (matcher, entry) in enumerate(entries_in([group])):
                identity = {"event_name": label, "hooks": [{"async": False} | entry]}
                identity |= {} if matcher is None else {"matcher": matcher}
                digest = hashlib.sha256(json.dumps(identity, sort_keys=True, separators=(",", ":")).encode())
                yield Hook(event, f"{label}:{number}:{position}", f"sha256:{digest.hexdigest()}", is_hookd_entry(entry))


def own_hooks(text: str) -> list[Hook]:
    try:
        return [hook for hook in hooks_in(text) if hook.is_ours]
    except (ValueError, RecursionError):
        return []


def parse_config(text: str) -> dict[str, Any] | None:
    try:
        return tomllib.loads(text.removeprefix(BOM))
    except (ValueError, RecursionError):
        return None


def table(values: object, *keys: str) -> dict[str, Any]:
    for key in keys:
        values = values.get(key) if isinstance(values, dict) else None
    return values if isinstance(values, dict) else {}


def skipped_events(config: object, host: Host, *, is_layer: bool = False) -> list[str]:
    """Those whose entry of hookd's is untrusted or disabled. A layer over config.toml keeps what it leaves out."""
    states: dict[tuple[str, str], list[dict[str, Any]]] = {}  # several where a file's folder has several names
    for key, state in table(config, "hooks", "state").items():
        file, *place = key.rsplit(":", 3)
        if file.startswith("/"):
            states.setdefault((host.files.resolve(file, follow=False), ":".join(place)), []).append(table(state))
    skipped = []
    for path in recorded_files(CLIENT.name, host) or [user_hooks(host.places)]:
        for hook in own_hooks(host.text_at(path)):
            found = states.get((host.files.resolve(path, follow=False), hook.place), [])
            hashes = {str(state["trusted_hash"]) for state in found if "trusted_hash" in state}
            is_trusted = hashes == {hook.digest} or (is_layer and not hashes)
            if not is_trusted or any(state.get("enabled", True) is not True for state in found):
                skipped.append(hook.event)
    return skipped
