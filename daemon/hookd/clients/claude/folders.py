"""Where Claude Code keeps its own files."""

import os
import re
from functools import lru_cache

from hookd.model.places import Places

CONFIG_VARIABLE = "CLAUDE_CONFIG_DIR"
PROJECT_VARIABLE = "CLAUDE_PROJECT_DIR"
RULES_FOLDER = ".claude/rules"


@lru_cache(maxsize=8)
def config_folder(places: Places) -> str:
    return os.path.realpath(dict(places.folder_variables).get(CONFIG_VARIABLE, f"{places.home}/.claude"))


def histories_folder(places: Places) -> str:
    return f"{config_folder(places)}/projects"


def history_folder(places: Places, folder: str) -> str:
    """Where the client keeps the transcripts and memories of sessions that start in `folder`."""
    return f"{histories_folder(places)}/{re.sub('[^A-Za-z0-9]', '-', folder)}"
