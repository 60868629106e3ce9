"""Where Codex looks for its files."""

import os
from functools import lru_cache

from hookd.host import Host
from hookd.model.paths import child, is_within, upwards
from hookd.model.places import Places

HOME_VARIABLE = "CODEX_HOME"
HOOKS_NAME = "hooks.json"
CONFIG_NAME = "config.toml"
VARIABLES_NAME = ".env"
SYSTEM_FILES = ("/etc/codex/config.toml", "/etc/codex/managed_config.toml", "/etc/codex/requirements.toml")


@lru_cache(maxsize=8)
def home_folder(places: Places) -> str:
    return os.path.realpath(dict(places.folder_variables).get(HOME_VARIABLE, f"{places.home}/.codex"))


def user_hooks(places: Places) -> str:
    return child(home_folder(places), HOOKS_NAME)


def user_config(places: Places) -> str:
    return child(home_folder(places), CONFIG_NAME)


def settings_files(host: Host) -> list[str]:
    of_project = (child(folder, f".codex/{CONFIG_NAME}") for folder in _project_folders(host.cwd, host))
    of_user = (child(home_folder(host.places), name) for name in (HOOKS_NAME, CONFIG_NAME, VARIABLES_NAME))
    return list(dict.fromkeys([*of_user, *of_project, *SYSTEM_FILES]))


def instruction_files(start: str, host: Host) -> set[str]:
    """Of each folder, only the first that exists."""
    found = set()
    for folder in (home_folder(host.places), *_project_folders(start, host)):
        paths = (host.files.resolve(name, folder) for name in ("AGENTS.override.md", "AGENTS.md"))
        if path := next(filter(host.files.is_file, paths), None):
            found.add(path)
    return found


def _project_folders(start: str, host: Host) -> list[str]:
    root = host.checkout_of(start) or start
    return [folder for folder in upwards(start) if is_within(folder, root)]
