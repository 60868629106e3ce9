import os
from pathlib import Path

import click
import tomlkit

from hookd.cli.here import Here
from hookd.cli.output import NOT_INSTALLED, print_line
from hookd.config.document import read_document
from hookd.config.editing import Draft
from hookd.config.patterns import literal_pattern
from hookd.config.plugins import plugins_beside
from hookd.host.saving import write_atomically
from hookd.model.errors import HookdError
from hookd.model.paths import is_within, relative
from hookd.model.places import PROFILE_NAME
from hookd.setup.init.template import PROFILE_MODE, template
from hookd.store.installed import record


@click.command()
@click.argument("paths", nargs=-1, required=True)
def freeze(paths: tuple[str, ...]) -> None:
    """Freeze files, folders or quoted patterns, in the project's nearest profile or a new one.

    \b
    Example:
      hookd freeze protected/ src/styles/tokens.css '*.lock'
    """
    here = Here()
    layer = next((layer for layer in reversed(here.shared_profiles) if is_within(layer.path, here.project)), None)
    if layer:
        here.require_sound(layer)
    root = layer.root if layer and layer.root else here.project
    profile = Path(root, PROFILE_NAME)
    patterns = list(dict.fromkeys(pattern_for(path, root, here) for path in paths))
    content, added = _with_patterns(profile.read_bytes() if layer else template(), patterns)
    if faults := read_document(content, is_user=False, plugins=plugins_beside(str(profile), here.host.files)).faults:
        raise HookdError(faults[0].cause)
    if added:
        write_atomically(profile, content, None if layer else PROFILE_MODE)
    Here().remember_good_versions()
    for pattern in patterns:
        print_line(f"Froze {pattern} in {profile}." if pattern in added else f"{pattern} is already in {profile}.")
    for path in paths:
        if not os.path.lexists(path) and not is_glob(path):
            print_line(f"{path} does not exist, so the agent cannot create it.", fg="yellow")
    if not record.record_path(here.places).exists():
        print_line(NOT_INSTALLED, fg="yellow", err=True)


def is_glob(spelled: str) -> bool:
    return any(character in spelled for character in "*?[{")


def place_of(spelled: str, here: Here) -> str:
    return here.host.files.resolve(here.host.expand_home(spelled.rstrip("/")) or "/", here.host.cwd, follow=False)


def pattern_for(spelled: str, root: str, here: Here) -> str:
    files = here.host.files
    path = place_of(spelled, here)
    if path == root or not is_within(path, root):
        raise HookdError(f"{spelled} is not below {root}, so that folder's profile cannot freeze it.")
    inside = relative(path, root)
    if not files.exists(path) and is_glob(spelled):
        return inside + ("/" if spelled.endswith("/") else "")
    return literal_pattern(inside, spelled.endswith("/") or os.path.isdir(path))


def _with_patterns(content: bytes, patterns: list[str]) -> tuple[bytes, list[str]]:
    """The profile with the patterns added, and those that were new."""
    draft = Draft(content)
    groups = draft.tables("frozen")
    if len(groups) == 1 and "paths" not in groups[0]:
        raise HookdError("[frozen] has no `paths`, so it already covers every file.")
    listed = {line for group in groups for line in group.get("paths", ())}
    added = [pattern for pattern in patterns if pattern not in listed]
    excluded = [(group, pattern) for group in groups for pattern in patterns if pattern in group.get("exclude", ())]
    for group, pattern in excluded:  # as `unfreeze` leaves them
        group["exclude"].remove(pattern)
    if added:
        draft.plain_table("frozen").setdefault("paths", tomlkit.array()).extend(added)
    return draft.content, [*added, *(pattern for _, pattern in excluded)]
