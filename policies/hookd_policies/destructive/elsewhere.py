"""Losses in a container or on another machine, where the journal has no copy and git cannot be asked."""

import re
from collections.abc import Iterator

from hookd.analysis.zones import SYSTEM_FOLDERS, TEMP_FOLDERS
from hookd.api import HOLE, Action, Call, Decision, Discarded, Finding
from hookd.catalogue.entries import checks
from hookd.model.effects import LOOKS, RemoteEffect
from hookd.model.file_names import TOOL_CACHES
from hookd.model.paths import is_within
from hookd.model.text import shorten
from hookd_policies.destructive.machine import DISK
from hookd_policies.destructive.settings import DestructiveSettings

REMEDY = "hookd cannot see or undo what is there. List it first, and let the user decide."

SCRATCH_FOLDERS = (*TEMP_FOLDERS, "/dev/shm", "/var/cache", "/var/lib/apt/lists")
SCRATCH_NAMES = TOOL_CACHES | {".cache", "tmp"}
_DEFAULT_BRANCH = re.compile(r"(?:refs/heads/)?(?:main|master|trunk|\*)")


def remote_losses(call: Call, settings: DestructiveSettings) -> Iterator[Finding]:
    losses = {(effect.step.group, check): effect for effect in call.remote_effects if (check := _check_of(effect))}
    for (_, check), effect in losses.items():
        problem = f"`{call.quote(effect.source, 80)}` would {checks()[check]} on {shorten(effect.machine, 80)}"
        yield from settings.checked(check, [Finding(None, problem, REMEDY, Decision.ASK)])


def _check_of(effect: RemoteEffect) -> str | None:
    if effect.discarded is Discarded.REMOTE_BRANCHES:
        is_default = any(HOLE in name or _DEFAULT_BRANCH.fullmatch(name) for name in effect.names or [HOLE])
        return "remote.force-push" if is_default else None
    if effect.discarded:
        return "remote.git-discard"
    if effect.action is Action.CHANGE_MODE:
        return "remote.permissions" if effect.subtree and effect.path in {"/", *SYSTEM_FOLDERS} else None
    if effect.action not in LOOKS and effect.path.endswith("/.ssh/authorized_keys"):
        return "remote.authorized-keys"
    if effect.action is Action.DELETE:
        is_tree = (effect.subtree or effect.program_name == "find") and not effect.cause.is_git
        return "remote.delete" if is_tree and not _is_scratch(effect.path) else None
    return "remote.disk" if effect.action in (Action.CREATE, Action.OVERWRITE) and DISK.match(effect.path) else None


def _is_scratch(path: str) -> bool:
    in_scratch = any(is_within(path, folder) for folder in SCRATCH_FOLDERS)
    return in_scratch or not SCRATCH_NAMES.isdisjoint(path.split("/"))
