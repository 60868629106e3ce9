"""What a change does to the files in and below its path."""

import re
from collections.abc import Sequence

from hookd import clients
from hookd.api import Action, Call, FileEffect
from hookd.catalogue.names import plain_name
from hookd.clients.switches import guarded_clients
from hookd.model.effects import REMOVALS
from hookd.model.paths import is_within

REACHES_BELOW = (*REMOVALS, Action.CHANGE_MODE)
LEAVE_IT = "Leave hookd as it is. If it is in the way, tell the user."

_KEEP_THE_MODE = ("touch", "xattr", "setfattr", "chgrp")
_MODE = re.compile(r"[0-7]{1,5}|[ugoa]*[-+=][-+=,rwxXstugoa]*")
_ONLY_FOR_OTHERS = re.compile("[go]+[-+=]")
_CLAUSE = re.compile(r"([-+=])([^-+=]*)")


def reaches(change: FileEffect, path: str) -> bool:
    return change.path == path or (change.action in REACHES_BELOW and is_within(path, change.path))


def may_reach(change: FileEffect, ending: str | tuple[str, ...]) -> bool:
    """A quick test of whether the change can affect any file whose name has this ending."""
    return change.action in REACHES_BELOW or (change.alias or change.path).endswith(ending)


def changes_reaching(spellings: Sequence[str], ending: str | tuple[str, ...], call: Call) -> list[FileEffect]:
    """The changes that affect a file under any of its spellings, in the order of the call."""
    nearby = (change for change in call.results.at_or_above(*spellings) if may_reach(change, ending))
    return [change for change in nearby if any(reaches(change, path) for path in spellings)]


def is_harmless(change: FileEffect, folder: str, call: Call) -> bool:
    """Whether the change is harmless to the settings or the ledger that `folder` holds."""
    return leaves_readable(change, call) or discards_project(change, folder, call)


def leaves_readable(change: FileEffect, call: Call) -> bool:
    """Whether it is a change of mode that is known to let the owner still read the file, or enter the folder."""
    if change.action is not Action.CHANGE_MODE:
        return False
    call.host.budget.check()
    runs = (run for run in call.runs if run.step == change.step and plain_name(run.arguments[0]) == "chmod")
    modes = [word for run in runs for word in run.arguments[1:] if _MODE.fullmatch(word)]
    needed = "rx" if call.host.files.is_folder(change.path) else "r"
    return change.program_name in _KEEP_THE_MODE or (bool(modes) and all(_keeps(mode, needed) for mode in modes))


def _keeps(mode: str, needed: str) -> bool:
    if mode.isdigit():
        return all(int(mode, 8) & {"r": 0o400, "x": 0o100}[letter] for letter in needed)
    permissions = set(needed)
    for clause in mode.split(","):
        if _ONLY_FOR_OTHERS.match(clause):
            continue
        for sign, letters in _CLAUSE.findall(clause.lower()):
            if sign == "+":
                permissions |= set(letters)
            elif sign == "-":
                permissions -= set(letters)
            else:
                permissions = set(letters)
    return permissions >= set(needed)


def discards_project(change: FileEffect, folder: str, call: Call) -> bool:
    """Whether it takes away a whole worktree, or a temporary or session-made project, with `folder` in it."""
    if change.action not in REMOVALS or not is_within(folder, change.path):
        return False
    places = call.host.places
    if is_within(places.home, change.path) or folder == places.config:
        return False
    if any(folder == str(clients.installer_of(name).user_file(places).parent) for name in guarded_clients(call.host)):
        return False
    checkout = call.host.checkout_of(folder)
    if checkout and not is_within(checkout, change.path):
        return call.was_created(change.path)
    return is_throwaway(change.path, call) or bool(checkout and call.host.main_checkout(checkout) != checkout)


def is_throwaway(folder: str, call: Call) -> bool:
    is_temporary = any(is_within(folder, temp) for temp in call.zones.temp_folders)
    return is_temporary or call.was_created(folder)
