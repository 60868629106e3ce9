from pathlib import Path

import click
import msgspec
import tomlkit

from hookd.cli.freeze import is_glob, pattern_for, place_of
from hookd.cli.here import Here
from hookd.cli.output import print_line
from hookd.config.editing import Draft
from hookd.config.layers import Layer
from hookd.config.rules import own_scope, plan_for
from hookd.config.spelling import normalized
from hookd.host.saving import write_atomically
from hookd.model.errors import HookdError
from hookd.model.paths import is_within


@click.command()
@click.argument("paths", nargs=-1, required=True)
def unfreeze(paths: tuple[str, ...]) -> None:
    """Take files, folders or quoted patterns out of every frozen group in the project's profiles.

    A path that a wider pattern freezes is added to that group's `exclude`.

    \b
    Example:
      hookd unfreeze protected/ '*.lock'
    """
    here = Here()
    places = {spelled: place_of(spelled, here) for spelled in paths}
    layers = here.settings.above([here.host.cwd, *places.values()], here.host)
    profiles = [layer for layer in layers if layer.root and is_within(layer.path, here.project)]
    for layer in profiles:
        if layer.is_held:
            raise HookdError(f"{layer.path} was changed during a call. Review that with `hookd trust` first.")
        here.require_sound(layer)
    drafts = {layer: Draft(layer.content) for layer in profiles if layer.content is not None}
    reports = []
    for spelled, path in places.items():
        _require_only_here(spelled, path, tuple(layer for layer in layers if layer not in drafts), here)
        done = [line for layer, draft in drafts.items() for line in _take_out(spelled, path, layer, draft, here)]
        if not done:
            raise HookdError(f"{spelled} is not frozen. `hookd config` shows what is.")
        reports += done
    for layer, draft in drafts.items():
        if draft.content != layer.content:
            write_atomically(Path(layer.path), draft.content)
    Here().remember_good_versions()
    for line in dict.fromkeys(reports):
        print_line(line)


def _require_only_here(spelled: str, path: str, others: tuple[Layer, ...], here: Here) -> None:
    for rule in plan_for(others, {}).guarding:
        if rule.policy.name == "frozen" and rule.scope.covers(path, here.host.files.is_folder(path), here.host):
            raise HookdError(f"{spelled} is frozen by {rule.origin}, which is outside this project. Change it there.")


def _take_out(spelled: str, path: str, layer: Layer, draft: Draft, here: Here) -> list[str]:
    """Change the draft, and say how."""
    root = layer.root or here.project
    if path == root or not is_within(path, root):
        return []
    pattern = pattern_for(spelled, root, here)
    spellings = {_bare(pattern), *([_bare(spelled)] if is_glob(spelled) and root == here.host.cwd else [])}
    tables = (table for table in layer.document.tables if table.name == "frozen")
    is_folder = pattern.endswith("/")
    reports = []
    for table, group in zip(tables, draft.tables("frozen"), strict=True):
        for line in [line for line in group.get("paths", ()) if _bare(line) in spellings]:
            group["paths"].remove(line)
            reports.append(f"Unfroze {line} in {layer.path}.")
        settings = msgspec.convert(group.unwrap(), table.policy.settings)
        if own_scope(layer, settings).covers(path, is_folder, here.host):
            group.setdefault("exclude", tomlkit.array()).append(pattern)
            reports.append(f"Excluded {pattern} from {table.label} in {layer.path}.")
    return reports


def _bare(pattern: str) -> str:
    """`/docs/`, `./docs` and `docs` all name the folder that a person means by `docs`."""
    return normalized([pattern])[0].strip("/")
