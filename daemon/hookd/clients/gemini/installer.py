"""Registering with Gemini CLI."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from hookd.clients import jsonc
from hookd.clients.entries import entry_command, timeout_at
from hookd.clients.gemini import settings
from hookd.clients.gemini.client import CLIENT
from hookd.clients.gemini.decode import MOMENTS
from hookd.clients.hook_files import Group, JsonHookFile, parse
from hookd.clients.installer import Installer
from hookd.host import Host
from hookd.model.places import Places
from hookd.store.installed.record import Record

ENTRY_NAME = "hookd"
# Whatever bash prints ahead of a refusal turns it into a pass. So it must read no start-up file: neither BASH_ENV, nor
# ~/.bashrc, which it reads when its input is a socket, as here, and no other shell is above it.
ENTRY_VARIABLES = {"BASH_ENV": "", "SHELLOPTS": "", "SHLVL": "1"}


def entry_for(event: str) -> dict[str, Any]:
    return {
        "type": "command",
        "name": ENTRY_NAME,
        "command": entry_command(CLIENT.name, CLIENT.dialect, event),
        "env": ENTRY_VARIABLES,
        "timeout": timeout_at(MOMENTS[event]) * 1000,
    }


def _groups() -> dict[str, list[Group]]:
    return {event: [{"hooks": [entry_for(event)]}] for event in MOMENTS}


class SettingsFile(JsonHookFile):
    @staticmethod
    def values_in(text: str) -> dict[str, Any]:
        return parse(jsonc.without_comments(text))

    def groups_for(self, installed: Record) -> dict[str, list[Group]]:
        return _groups()


class GeminiInstaller(Installer):
    program = "gemini"
    events: Sequence[str] = tuple(MOMENTS)

    def user_file(self, places: Places) -> Path:
        return Path(settings.user_file(places))

    def read(self, path: Path, installed: Record | None) -> SettingsFile:
        return SettingsFile.read(path, installed)

    def entries_text(self, installed: Record) -> str:
        return json.dumps({"hooks": _groups()}, indent=2)

    def steps_left(self, host: Host) -> list[str]:
        if settings.is_trusted(host):
            return []
        return [
            f"It runs hooks only in folders that you trust, and {host.cwd} is not one. "
            "Start `gemini` in each project and trust the folder when it asks, or with `/permissions trust`."
        ]


INSTALLER = GeminiInstaller()
