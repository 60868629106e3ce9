"""Where Claude Code reads its settings."""

import json
from contextlib import suppress

from hookd.clients.claude.folders import PROJECT_VARIABLE
from hookd.clients.claude.registration import NAME
from hookd.clients.claude.settings.entries import user_file
from hookd.clients.switches import recorded_files
from hookd.host import Host
from hookd.model.paths import child, name_of, parent

PROJECT_FILES = ("/.claude/settings.json", "/.claude/settings.local.json")
MANAGED_FOLDERS = ("/etc/claude-code", "/Library/Application Support/ClaudeCode")


def settings_files(host: Host) -> list[str]:
    """Those of the user's own that a session here may load, whether or not they exist."""
    folders = {host.cwd, host.project_of(host.cwd), host.environment.get(PROJECT_VARIABLE, host.cwd)}
    in_projects = (child(folder, name[1:]) for folder in sorted(folders) for name in PROJECT_FILES)
    return list(dict.fromkeys([user_file(host.places), *recorded_files(NAME, host), *in_projects]))


def has_hook_for(event: str, host: Host) -> bool:
    """Whether any of `settings_files` registers one."""
    for path in settings_files(host):
        with suppress(ValueError, LookupError, TypeError):
            if json.loads(host.files.read_bytes(host.files.resolve(path)) or b"")["hooks"][event]:
                return True
    return False


def is_named_like_settings(path: str) -> bool:
    """Whether it is a settings file of some project, or a managed one."""
    folder = parent(path)
    if name_of(folder) == "managed-settings.d":
        return path.endswith(".json") and parent(folder) in MANAGED_FOLDERS
    if name_of(path) == "managed-settings.json":
        return folder in MANAGED_FOLDERS
    return path.endswith(PROJECT_FILES)
