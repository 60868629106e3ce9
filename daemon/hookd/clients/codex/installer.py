"""Registering with Codex. Any change to an entry, or to its place, voids the user's trust in it."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hookd.clients.codex import files, trust
from hookd.clients.codex.client import CLIENT
from hookd.clients.codex.decode import MOMENTS
from hookd.clients.entries import entry_command, timeout_at
from hookd.clients.hook_files import Group, JsonHookFile, own_entries
from hookd.clients.installer import Installer
from hookd.host import Host
from hookd.model.places import Places
from hookd.model.text import some_of
from hookd.store.installed.record import Record

# Codex warns at every start of a longer timeout for these.
_LONGEST_TIMEOUTS = {"SessionEnd": 3, "Interrupt": 3}


class HooksFile(JsonHookFile):
    def groups_for(self, installed: Record) -> dict[str, list[Group]]:
        return _groups()

    def arranged(self, ours: list[Group], others: list[Any], earlier: list[Any]) -> list[Any]:
        """hookd's group stays where it was, or else comes last, so that no other moves."""
        is_ours = (own_entries([group]) and len(group["hooks"]) == 1 for group in earlier)
        place = next((number for number, found in enumerate(is_ours) if found), len(others))
        return [*others[:place], *ours, *others[place:]]


class CodexInstaller(Installer):
    program = "codex"
    events: Sequence[str] = tuple(MOMENTS)

    def user_file(self, places: Places) -> Path:
        return Path(files.user_hooks(places))

    def read(self, path: Path, installed: Record | None) -> HooksFile:
        return HooksFile.read(path, installed)

    def entries_text(self, installed: Record) -> str:
        return json.dumps({"hooks": _groups()}, indent=2)

    def steps_left(self, host: Host) -> list[str]:
        config = trust.parse_config(host.text_at(files.user_config(host.places)))
        skipped = trust.skipped_events(config, host)
        if not skipped:
            return []
        which = f"{len(skipped)} entries" if len(skipped) >= len(self.events) else f"entry for {some_of(skipped)}"
        return [f"Start `codex`, type `/hooks`, and trust and enable hookd's {which}. Then run `hookd doctor`."]

    def notes_on(self, path: Path, old: str, new: str) -> list[str]:
        staying = set(trust.hooks_in(new))
        moved = dict.fromkeys(hook.event for hook in trust.hooks_in(old) if not hook.is_ours and hook not in staying)
        if not moved:
            return []
        return [f"Other hooks for {some_of(list(moved))} move up in {path}, so trust them again in Codex's `/hooks`."]


def _groups() -> dict[str, list[Group]]:
    return {event: [{"hooks": [_entry(event)]}] for event in MOMENTS}


def _entry(event: str) -> dict[str, Any]:
    entry = {
        "type": "command",
        "command": entry_command(CLIENT.name, CLIENT.dialect, event),
        "timeout": _LONGEST_TIMEOUTS.get(event) or timeout_at(MOMENTS[event]),
    }
    return entry | {"onFailure": "block"} if event in CLIENT.dialect.guarding_events else entry


INSTALLER = CodexInstaller()
