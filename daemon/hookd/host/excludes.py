"""Have git ignore a personal file, without a change to anything that is committed."""

import math
import os
from contextlib import suppress
from pathlib import Path

from hookd.host.budget import Budget
from hookd.host.git import Git
from hookd.model.paths import name_of, parent
from hookd.model.places import Places


def keep_out_of_git(path: str, places: Places) -> None:
    """List the file's name in its repository's `info/exclude`, which holds in every worktree."""
    git, folder, name = Git(Budget(math.inf), places.home, parent(places.config)), parent(path), name_of(path)
    if git.ask(folder, "check-ignore", "--no-index", "--", name) != "":  # ignored already, or in no checkout
        return
    if common := git.ask(folder, "rev-parse", "--path-format=absolute", "--git-common-dir"):
        with suppress(OSError):  # `hookd doctor` tells of a file that git would still take
            _add_line(Path(common.removesuffix("\n"), "info", "exclude"), name.encode())


def _add_line(path: Path, line: bytes) -> None:
    path.parent.mkdir(exist_ok=True)
    with open(os.open(path, os.O_RDWR | os.O_CREAT | os.O_NOFOLLOW, 0o644), "r+b") as file:
        content = file.read()
        if line not in content.splitlines():
            file.write((b"\n" if content and not content.endswith(b"\n") else b"") + line + b"\n")
