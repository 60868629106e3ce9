"""Gemini CLI's own files: where they are, and what they say."""

import os
from typing import Any

from hookd.clients.jsonc import setting, values_in
from hookd.host import Host
from hookd.model.paths import is_within
from hookd.model.places import Places

HOME_VARIABLE = "GEMINI_CLI_HOME"  # takes the place of the home folder, and not of `.gemini`
SETTINGS_FILE = ".gemini/settings.json"
TRUST_FILE = ".gemini/trustedFolders.json"
SYSTEM_FILE = "/etc/gemini-cli/settings.json"
# With one of these values, a variable makes every folder untrusted.
DISTRUSTING = {"GEMINI_RESTRICTED_MODE": "true", "GEMINI_CLI_TRUST_WORKSPACE": "false"}


def home(places: Places) -> str:
    return dict(places.folder_variables).get(HOME_VARIABLE, places.home)


def user_folder(places: Places) -> str:
    return f"{home(places)}/.gemini"


def user_file(places: Places) -> str:
    return f"{home(places)}/{SETTINGS_FILE}"


def trust_file(host: Host) -> str:
    return host.environment.get("GEMINI_CLI_TRUSTED_FOLDERS_PATH") or f"{home(host.places)}/{TRUST_FILE}"


def layers(host: Host) -> list[str]:
    """The settings of a session that starts here. A later file overrides an earlier one."""
    system = host.environment.get("GEMINI_CLI_SYSTEM_SETTINGS_PATH") or SYSTEM_FILE
    defaults = host.environment.get("GEMINI_CLI_SYSTEM_DEFAULTS_PATH")
    defaults = defaults or os.path.join(os.path.dirname(system), "system-defaults.json")
    return list(dict.fromkeys([defaults, user_file(host.places), os.path.join(host.cwd, SETTINGS_FILE), system]))


def added_folders(host: Host) -> list[str]:
    lists = (setting(values_in(host.text_at(path)), "context.includeDirectories") for path in layers(host))
    named = (folder for folders in lists if isinstance(folders, list) for folder in folders)
    return [host.resolve(folder, host.cwd) for folder in named if isinstance(folder, str) and "\0" not in folder]


def is_trusted(host: Host) -> bool:
    """Whether a session that starts here runs any hook."""
    if any(host.environment.get(name) == value for name, value in DISTRUSTING.items()):
        return False
    if host.environment.get("GEMINI_CLI_TRUST_WORKSPACE") == "true":
        return True
    if trusts_everything(values_in(host.text_at(user_file(host.places)))):
        return True
    return is_trusted_by(trust_rules(host.text_at(trust_file(host)), host), host.cwd)


def trusts_everything(values: dict[str, Any]) -> bool:
    return setting(values, "security.folderTrust.enabled") is False


def trust_rules(text: str, host: Host) -> dict[str, bool]:
    """Whether each folder is trusted. The rules with the longest paths come first, and the first that fits decides."""
    rules: dict[str, bool] = {}
    for path, level in sorted(values_in(text).items(), key=lambda rule: len(rule[0]), reverse=True):
        folder = os.path.dirname(path.rstrip("/")) if level == "TRUST_PARENT" else path
        if "\0" not in folder:
            rules.setdefault(host.files.resolve(folder or "/", host.cwd), level in ("TRUST_FOLDER", "TRUST_PARENT"))
    return rules


def is_trusted_by(rules: dict[str, bool], folder: str) -> bool:
    return next((trusts for above, trusts in rules.items() if is_within(folder, above)), False)
