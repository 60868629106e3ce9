"""For `existing-only`: which of a group's files are committed."""

import os
from collections.abc import Iterable, Sequence

from hookd.api import HOLE, Action, Call, FileEffect, Unknown
from hookd.host import Host
from hookd.host.repository import CannotTell, Repository
from hookd.model.effects import matching
from hookd.model.observed import Change
from hookd.model.paths import all_upwards, parent


def committed(paths: Sequence[str], host: Host) -> list[str]:
    """Those that HEAD holds, or for a folder holds a file of. Where git cannot tell, those that exist."""
    known = _in_revision(paths, "HEAD", host)
    return [path for path in paths if known.get(path, host.files.exists(path))]


def committed_in_reach(effect: FileEffect | Unknown, paths: Sequence[str], call: Call) -> list[str]:
    """The committed ones among the governed `paths` that an effect reaches."""
    if isinstance(effect, FileEffect):
        return committed(paths, call.host)
    # A program that is given the folder, as migration tools are, most likely adds to it.
    files = [p for p in paths if HOLE not in p and (p in effect.replaced or not call.host.files.is_folder(p))]
    for target in paths:
        if HOLE in target and effect.action is not Action.CREATE:
            below = call.rule.scope.files_below(parent(target.partition(HOLE)[0]), call.host)
            files += matching(target, below, subtree=effect.subtree)
    return committed(files, call.host)


def committed_before(changes: Sequence[Change], call: Call) -> list[Change]:
    """The changes to files that were committed when the call began. The call itself may have committed since."""
    calls = call.observation.calls
    revision = "HEAD"
    if calls:
        # The reflog counts whole seconds. A commit in the first one is the call's own only if it ran `git commit`.
        commits = any("commit" in run.arguments for past in calls for run in past.runs)
        second = int(min(past.started for past in calls))
        revision = f"HEAD@{{{second - 1 if commits else second}}}"
    known = _in_revision([change.path for change in changes], revision, call.host)
    return [change for change in changes if known.get(change.path, change.action is not Action.CREATE)]


def _in_revision(paths: Iterable[str], revision: str, host: Host) -> dict[str, bool]:
    """The answer for each path that git can answer for."""
    places: dict[str, dict[str, str]] = {}
    for path in paths:
        real = host.files.resolve(path, follow=False)
        if checkout := host.checkout_of(real if host.files.is_folder(real) else parent(real)):
            places.setdefault(checkout, {})[path] = real
    answers: dict[str, bool] = {}
    for checkout, reals in places.items():
        try:
            files = _files(Repository.at(host, checkout), revision, os.path.commonpath(list(reals.values())))
        except CannotTell:
            continue
        held = set(all_upwards(files))
        answers |= {path: real in held for path, real in reals.items()}
    return answers


def _files(repository: Repository, revision: str, below: str) -> list[str]:
    try:
        return repository.absolute(repository.names("ls-tree", "-r", "--name-only", paths=[revision, below]))
    except CannotTell:
        if revision != "HEAD":  # The repository may keep no reflog.
            return _files(repository, "HEAD", below)
        if not repository.refs():  # It has no commit yet.
            return []
        raise
