"""Which shell runs a session's commands. Claude Code takes bash or zsh, and zsh unless something speaks for bash."""

import os
import shutil
from collections.abc import Mapping
from functools import lru_cache

DECIDING_VARIABLES = ("CLAUDE_CODE_SHELL", "SHELL", "PATH", "CLAUDECODE", "CLAUDE_PID")
USUAL_FOLDERS = "/bin:/usr/bin:/usr/local/bin:/opt/homebrew/bin"


def runs_zsh(environment: Mapping[str, str]) -> bool:
    return _runs_zsh(*map(environment.get, DECIDING_VARIABLES))


@lru_cache(maxsize=256)
def _runs_zsh(chosen: str | None, usual: str | None, path: str | None, in_client: str | None, _pid: str | None) -> bool:
    """Each process of the client decides once."""
    path = f"{path or ''}{os.pathsep}{USUAL_FOLDERS}"
    if chosen and ("bash" in chosen or "zsh" in chosen) and shutil.which(chosen, path=path):
        return "zsh" in chosen
    if not (usual or in_client):
        return False  # nothing is known of the session
    return "bash" not in (usual or "") and ("zsh" in (usual or "") or shutil.which("zsh", path=path) is not None)
