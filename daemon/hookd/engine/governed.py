"""Which folders' profiles have a say in a call."""

from collections.abc import Iterator
from itertools import islice

from hookd.engine.prediction import Prediction
from hookd.host import Host
from hookd.model.effects import HOLE
from hookd.model.file_names import TOOL_FOLDERS
from hookd.model.observed import Observation
from hookd.model.paths import moved, name_of, parent
from hookd.model.places import PROFILE_NAMES

MAX_ENTRIES_SEARCHED = 20_000


def governed_folders(prediction: Prediction, observation: Observation) -> Iterator[str]:
    yield prediction.host.cwd
    for look in prediction.looks:
        yield look.path if look.subtree else parent(look.path)
    for change in prediction.changes:
        yield parent(change.path)
        if change.alias:
            yield parent(change.alias)
        if change.subtree and change.step.group not in prediction.wipes:
            yield from _folders_with_profiles(change.path, prediction.host)
    for run in prediction.runs:
        if run.git and run.git.place and run.git.place.folder != HOLE:
            yield run.git.place.folder
    for seen in observation.changes:
        yield parent(seen.path)
    for unknown in prediction.unknowns:
        yield from unknown.paths
        if unknown.target:
            yield parent(unknown.target.partition(HOLE)[0])


def _folders_with_profiles(folder: str, host: Host) -> Iterator[str]:
    """Those below `folder`, and in a worktree those that have one in the main checkout."""
    for start in {folder, host.in_main_checkout(folder)}:
        below = host.files.walk(start, lambda inner: name_of(inner) not in TOOL_FOLDERS)
        for path, _ in islice(below, MAX_ENTRIES_SEARCHED):
            if path.endswith(PROFILE_NAMES):
                yield moved(parent(path), start, folder)
