"""Settings files as they were before the changes that were seen around a call."""

import stat
from collections.abc import Iterable, Sequence

from hookd.host import Host
from hookd.host.files import MAX_SYMLINK_HOPS, Kind
from hookd.model.effects import Action
from hookd.model.observed import Change
from hookd.model.paths import child, name_of, parent, upwards
from hookd.model.places import PROFILE_NAMES


def texts_before(paths: Iterable[str], changes: Sequence[Change], host: Host) -> dict[str, str]:
    """The earlier text of each path that changed, or that links to a file that did. A new file's is empty."""
    by_path = {change.path: change for change in changes}
    changed = (path for path in paths if path in by_path or host.files.resolve(path) in by_path)
    texts = ((path, _text_before(path, by_path, host)) for path in changed)
    return {path: text.encode(errors="replace").decode() for path, text in texts if text is not None}


def settings_before(changes: Sequence[Change], host: Host) -> dict[str, str]:
    """The earlier text of each changed profile, and of the user settings.

    A new profile is left out, since it relaxes nothing until it is trusted.
    """
    if not changes:
        return {}
    profiles = {change.path for change in changes if name_of(change.path) in PROFILE_NAMES}
    # One that is a symlink may have changed under another name.
    above = (child(folder, name) for folder in upwards(host.cwd) for name in PROFILE_NAMES)
    profiles.update(path for path in above if host.files.kind(path) is Kind.LINK)
    texts = {path: text for path, text in texts_before(sorted(profiles), changes, host).items() if text}
    return texts_before([host.places.user_settings], changes, host) | texts


def _text_before(path: str, changes: dict[str, Change], host: Host) -> str | None:
    for _ in range(MAX_SYMLINK_HOPS):
        if path not in changes:
            path = host.files.resolve(path)
        change = changes.get(path)
        if change is None:
            return host.files.read_text(path)
        if change.before is None:
            return "" if change.action is Action.CREATE else None
        text = change.before.text(host.budget)
        if text is None or not stat.S_ISLNK(change.before.mode):
            return text
        path = host.files.resolve(text, parent(path), follow=False)
    return None
