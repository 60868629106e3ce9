"""Wipes of the home folder, the system, a disk, or the permissions of a whole tree."""

import re
from collections.abc import Iterator

from hookd.api import Action, Call, Decision, FileEffect, Finding
from hookd.catalogue.names import program_of
from hookd.model.paths import is_within

VERBS: dict[Action | None, str] = {
    Action.DELETE: "delete",
    Action.MOVE: "move",
    Action.CHANGE_MODE: "change the permissions of",
}
DISK = re.compile(r"/dev/(?:(?:[shv]|xv)d[a-z]|nvme\d|mmcblk\d|r?disk[\d/]|md\d|dm-\d|mapper/|zvol/|nbd\d|zd\d)")
# Modes that open everything to everybody, or lock the owner out.
BLANKET_MODE = re.compile(r"0?(?:777|666|[0-3][0-7]{2})|0{1,2}|(?:a|ugo)?(?:[-+=]rwx|=)|(?:a|u|ugo)-r[wx]?")

LEAVE_DISKS = "Nothing on it could be brought back. Leave this to the user."


def machine_wipes(call: Call) -> Iterator[Finding]:
    for group, (effect, folder) in call.wipes.items():
        what = "the home folder" if folder == call.host.places.home else folder
        paths = tuple(change.path for change in call.changes if change.step.group == group)
        problem = f"`{call.quote(effect.source)}` would {VERBS[effect.action]} everything in {what}"
        yield Finding(folder, problem, "Name the exact path that you mean. An unset variable is empty.", also=paths)
    for change in call.changes:
        if DISK.match(change.path) and change.action is not Action.CHANGE_MODE:
            problem = f"`{change.program}` would write over the disk {change.path}"
            yield Finding(change.path, problem, LEAVE_DISKS, Decision.ASK)
        elif change.step.group not in call.wipes and _wipes_permissions(change, call):
            problem = f"`{change.program}` would replace the permissions of everything in {call.show(change.path)}"
            remedy = "The old ones could not be put back. Change only the files that need it."
            yield Finding(change.path, problem, remedy, Decision.ASK)


def _wipes_permissions(change: FileEffect, call: Call) -> bool:
    """Whether a recursive change of mode hits the system, or gives a project or home folder a blanket mode."""
    if change.action is not Action.CHANGE_MODE or not change.subtree or not call.host.files.exists(change.path):
        return False
    path, zones = change.path, call.zones
    if zones.is_disposable(path) or call.was_created(path):
        return False
    if path not in zones.projects and zones.is_in_project(path):
        return False
    if path not in zones.projects and not is_within(path, call.host.places.home):
        return True
    chmods = (run for run in call.runs if run.step == change.step and program_of(run) == "chmod")
    return any(BLANKET_MODE.fullmatch(word) for run in chmods for word in run.arguments)
