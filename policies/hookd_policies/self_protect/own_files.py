"""hookd's state, ledgers, shim, units, socket and installed code: only hookd changes them."""

import glob
import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from hookd.api import HOLE, Action, Call, Decision, FileEffect, Finding, TreeChange, Unknown
from hookd.host.trees import changed_paths
from hookd.model.paths import is_within, name_of, parent
from hookd.store.installed.own import Own, Part, own
from hookd.store.ledger import FILE_NAME
from hookd_policies.self_protect.ledger_folders import ledger_at, ledger_in

from .reach import LEAVE_IT, REACHES_BELOW, is_harmless, leaves_readable

_LINE_EDITORS = ("sed", "perl", "ruby", "awk", "gawk", "ed", "ex")
_SUBSTITUTION = re.compile(r"s([^\w\s.-]).+\1")


def before(call: Call) -> Iterator[Finding]:
    installed = own(call.host)
    steps: dict[tuple[int, Part], tuple[FileEffect | Unknown, list[str]]] = {}
    for change in call.changes:
        call.host.budget.check()
        if part := _part_holding(change.path, installed, call):
            steps.setdefault((change.step.group, part), (change, []))[1].append(change.path)
        elif change.action in REACHES_BELOW and (part := next(_parts_below(change, installed, call), None)):
            steps.setdefault((change.step.group, part), (change, [part.path if change.subtree else change.path]))
    for unknown in call.unknowns:
        for path, part in _suspected(unknown, installed, call):
            steps.setdefault((unknown.step.group, part), (unknown, []))[1].append(path)
    for (_, part), (effect, paths) in steps.items():
        if not call.covers(paths[0]):
            continue
        if (
            type(effect) is FileEffect
            and part == ledger_at(effect.path, call.host)
            and _only_grazes(effect, part, call)
        ):
            problem = f"{call.describe(effect, paths)}, part of hookd's {part.name}"
            yield Finding(paths[0], problem, f"Leave {call.show(part.path)} out of such commands.", Decision.WARN)
        else:
            problem = f"{call.describe(effect, paths)}, part of hookd's {part.name}"
            is_certain = type(effect) is FileEffect
            yield Finding(paths[0], problem, f"Reading it is fine. {LEAVE_IT}", certain=is_certain, also=(*paths[1:],))


def cleaned(change: TreeChange, call: Call) -> Iterator[Finding]:
    """Warn when git would remove a ledger. Git ignores the ledger, so only taking ignored files can do that."""
    ledger = ledger_in(change.place.checkout, call.host) if change.selection.ignored else None
    if ledger and any(is_within(path, ledger.path) for path in changed_paths(call.host, change) or ()):
        problem = f"`{change.program}` will take away hookd's ledger in {call.show(ledger.path)}"
        yield Finding(ledger.path, problem, "Tell the user that this record of findings is gone.", Decision.WARN)


def _only_grazes(first: FileEffect, ledger: Part, call: Call) -> bool:
    """Whether a sweep over the project, such as a rename, takes in the ledger without aiming at it or emptying it."""
    if any(name_of(ledger.path) in run.source or FILE_NAME in run.source for run in call.runs):
        return False
    changes = [change for change in call.changes if change.step.group == first.step.group]
    inside = [change for change in changes if is_within(change.path, ledger.path)]
    if len(inside) == len(changes) or not all(change.sweep for change in inside):
        return False
    words = (word for run in call.runs if run.step == first.step for word in run.arguments)
    keeps_lines = first.program_name not in _LINE_EDITORS or any(map(_SUBSTITUTION.match, words))
    edits = [change for change in inside if not _is_backup(change, ledger)]
    return bool(edits) and all(
        (change.action is Action.EDIT and keeps_lines) or leaves_readable(change, call) for change in edits
    )


def _is_backup(change: FileEffect, ledger: Part) -> bool:
    return change.action is Action.CREATE and is_within(change.origin or "", ledger.path)


def _part_holding(path: str, installed: Own, call: Call) -> Part | None:
    if path.startswith(installed.prefixes):
        return next((part for part in installed.parts if is_within(path, part.path)), None)
    return ledger_at(path, call.host)


def _parts_below(change: FileEffect, installed: Own, call: Call) -> Iterator[Part]:
    """hookd's files that a change to a folder above them would remove, or change the mode of."""
    host = call.host
    if host.files.is_file(change.path):
        return
    yield from (part for part in installed.parts if is_within(part.path, change.path) and host.files.exists(part.path))
    projects = (host.checkout_of(layer.root) or layer.root for layer in call.layers if layer.root)
    for folder in (change.path, *(project for project in projects if is_within(project, change.path))):
        ledger = ledger_in(folder, host)
        if ledger and host.files.exists(ledger.path) and not is_harmless(change, folder, call):
            yield ledger


def _suspected(unknown: Unknown, installed: Own, call: Call) -> Iterator[tuple[str, Part]]:
    for path in unknown.paths:
        if (part := _part_holding(path, installed, call)) and not part.is_program:
            yield path, part
    if target := unknown.target:
        part = _part_holding(parent(target.partition(HOLE)[0]), installed, call) or _named_in(target, installed, call)
        if part and (unknown.action is not Action.CREATE or is_within(target, part.path)):
            yield part.path, part


def _named_in(target: str, installed: Own, call: Call) -> Part | None:
    """The part that a target names under an unknown folder, as in `$XDG_STATE_HOME/hookd/state.db`."""
    parts = [part for part in installed.parts if "hookd" in name_of(part.path)]
    for part in filter(None, (*parts, ledger_in(call.host.project_of(call.host.cwd), call.host))):
        folder, is_named, _ = f"{target}/".partition(f"/{name_of(part.path)}/")
        if is_named and fnmatchcase(parent(part.path), glob.escape(folder).replace(HOLE, "*")):
            return part
    return None
