"""Build tools and package managers, and what they read from package.json, pyproject.toml and their kin."""

import json
import tomllib
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from hookd.model.effects import Action
from hookd.model.paths import child, parent, upwards
from hookd.shell.invocation import Invocation


def nearest(run: Invocation, *names: str) -> str | None:
    """The first of these files in the closest folder, from the current one upwards, that has any."""
    start = run.path(".")
    for folder in upwards(start) if start else ():
        for name in names:
            path = child(folder, name)
            if run.files.may_exist(path) and run.files.is_file(run.files.resolve(path)):
                return path
    return None


def setting(run: Invocation, path: str | None, *keys: str) -> Any:
    """A value from a JSON or TOML file; None if the file is faulty or lacks it. Its type is not checked."""
    text = run.files.read_text(run.files.resolve(path)) if path else None
    if path is None or text is None:
        return None
    is_toml = path.endswith(".toml")
    if is_toml:
        run.shell.budget.before_processing(len(text))
    value = _parse(text, is_toml)
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def texts(value: Any) -> list[str]:
    """A setting that is a text or a list of texts."""
    return [item for item in (value if isinstance(value, list) else [value]) if isinstance(item, str)]


def install(
    run: Invocation,
    manifest: str,
    locks: Sequence[str],
    folder: str = "",
    *,
    edits: bool = False,
    relocks: bool = False,
) -> None:
    """An install that `edits` the manifest, `relocks` and fills `folder`. The first lock file is the usual one.

    A lock file that changes only if it is stale is left to the check after the call.
    """
    run.unknown("installing runs the packages' own code, and may update the lock file")
    path = nearest(run, manifest) or manifest
    home = parent(path) if "/" in path else "."
    if edits:
        run.edit(path)
    if relocks:
        # The packages of a workspace share the lock file at its root.
        lock = nearest(run, *locks)
        if lock and run.shell.host.checkout_of(lock) == run.shell.host.checkout_of(run.path(home) or lock):
            run.edit(lock, certain=edits)
        else:
            run.write(child(home, locks[0]))
    if folder and run.path(home):
        run.change_below(child(home, folder), Action.CREATE)


@lru_cache(maxsize=16)
def _parse(text: str, is_toml: bool) -> Any:
    try:
        return tomllib.loads(text) if is_toml else json.loads(text)
    except (ValueError, RecursionError):
        return None
