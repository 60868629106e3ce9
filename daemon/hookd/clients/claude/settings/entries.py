"""hookd's entries in one of Claude Code's settings files."""

from typing import Any

from hookd.clients.claude.folders import config_folder
from hookd.clients.claude.registration import (
    AFTER_CALL_EVENTS,
    GUARDING_EVENTS,
    HARMLESS_TOOLS,
    registered_events,
    timeout_of,
)
from hookd.clients.claude.settings.commands import command_for
from hookd.clients.hook_files import Group, JsonHookFile
from hookd.model.places import Places
from hookd.store.installed.record import SECRET_HEADER, Record


def user_file(places: Places) -> str:
    return f"{config_folder(places)}/settings.json"


def groups_for(installed: Record) -> dict[str, list[Group]]:
    """The matcher groups to register for each event. Between them they match every tool: any may have an effect."""
    return {event: _groups(event, installed) for event in registered_events(installed)}


def _groups(event: str, installed: Record) -> list[Group]:
    loopback = installed.loopback
    entry: dict[str, Any] = {"type": "command", "command": command_for(event)}
    if not installed.has_wrapper:
        entry |= {"command": installed.shim_command[0], "args": installed.shim_command[1:]}
    if loopback and event in (*GUARDING_EVENTS, *AFTER_CALL_EVENTS):
        entry = {"type": "http", "url": loopback.url, "headers": {SECRET_HEADER: loopback.secret}}
    entry["timeout"] = timeout_of(event)
    guarding = entry | {"onFailure": "block"}
    if loopback and event == "PreToolUse":
        # No shim is there to let reads through while the daemon is down, so the client has to tell them apart.
        reads = "|".join(sorted(HARMLESS_TOOLS))
        return [{"matcher": f"^(?!({reads})$)", "hooks": [guarding]}, {"matcher": f"^({reads})$", "hooks": [entry]}]
    return [{"hooks": [guarding if event in GUARDING_EVENTS else entry]}]


class SettingsFile(JsonHookFile):
    def groups_for(self, installed: Record) -> dict[str, list[Group]]:
        return groups_for(installed)
