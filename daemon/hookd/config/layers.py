"""The settings files in force, checked with one `stat` each on every event."""

import math
import os
import stat
import time
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache

from hookd.config import records
from hookd.config.compare import loosenings
from hookd.config.document import MAX_BYTES, Document, read_document, unreadable
from hookd.config.faults import Fault
from hookd.config.plugins import Plugin, plugins_beside
from hookd.config.records import LastGood, Trust
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.host.excludes import keep_out_of_git
from hookd.host.files import Files
from hookd.host.stamps import Stamp, is_settled, stamp_of
from hookd.host.writers import is_being_written
from hookd.model.caching import BoundedDict
from hookd.model.findings import Approve, Hold
from hookd.model.paths import all_upwards, child, is_within, name_of, parent
from hookd.model.places import LOCAL_PROFILE_NAME, PROFILE_NAME, Places

MAX_CACHED = 512
SAVING_SECONDS = 2.0


@dataclass(frozen=True, eq=False)
class Layer:
    """One settings file, as it applies to one folder."""

    path: str
    root: str | None  # the folder that it governs; None for the user settings
    document: Document  # the version in force
    content: bytes | None = None  # what is on disk
    faults: tuple[Fault, ...] = ()  # of what is on disk
    uses_last_good: bool = False
    is_held: bool = False  # an earlier version, in force until `hookd trust` accepts the new one
    is_foreign: bool = False  # another user owns the file, so it is ignored
    folds_case: bool = False
    trust_key: str = ""  # its path in the main checkout, so that an approval holds in every worktree
    known_plugins: tuple[Plugin, ...] = ()  # those beside it, which its tables may name

    @property
    def is_local(self) -> bool:
        return name_of(self.path) == LOCAL_PROFILE_NAME

    @property
    def plugins(self) -> tuple[Plugin, ...]:
        """Those that are approved with it. They belong to the shared profile."""
        return () if self.is_local else self.known_plugins


def _possible_profiles(paths: Iterable[str], host: Host) -> Iterator[tuple[str, str]]:
    """Each file with the folder that it governs, outermost first. A worktree also has those of its main checkout."""
    folders = set(paths)
    has_worktree = any(map(host.worktree_of, folders))
    for folder in sorted(all_upwards(folders)):
        main = host.in_main_checkout(folder) if has_worktree else folder
        if not is_within(folder, main):  # otherwise that profile is above this folder, and was yielded already
            yield child(main, PROFILE_NAME), folder
        yield child(folder, PROFILE_NAME), folder
        if main != folder:  # even if it was yielded already, since it has to follow the worktree's shared profile
            yield child(main, LOCAL_PROFILE_NAME), folder
        yield child(folder, LOCAL_PROFILE_NAME), folder


def fingerprint_of(layers: Iterable[Layer]) -> int:
    """Equal for equal settings, within one process."""
    return hash(tuple((layer, layer.path, layer.content) for layer in layers))


@lru_cache(maxsize=MAX_CACHED)
def _with_root(layer: Layer, root: str | None) -> Layer:
    """The layer as it governs `root`. The same object comes back each time, since plans are cached by layers."""
    return layer if layer.root == root else replace(layer, root=root)


class Layers:
    """Loads and caches layers.

    Only `remember`, `hold` and `approve` write to the disk, and only the daemon's loop or a command calls them.
    """

    def __init__(self, places: Places) -> None:
        self._places = places
        self._user_settings = places.user_settings
        self._trust_file = records.trust_file(places)
        self._layers = BoundedDict[str, tuple[Stamp | None, Layer]](MAX_CACHED)
        self._trust: tuple[Stamp, Trust] = ((), Trust())
        self._held = BoundedDict[tuple[str, str], Layer](MAX_CACHED)
        self._remembered = BoundedDict[str, bytes](MAX_CACHED)

    def above(self, paths: Iterable[str], host: Host, as_before: Mapping[str, str] = {}) -> tuple[Layer, ...]:
        """The user settings and the profiles at or above any of `paths`, outermost first.

        `as_before` holds more files in their earlier versions, for judging the call that changed them.
        """
        held = {**as_before, **self.trust(host).held}
        layers: list[Layer] = []
        for path, root in ((self._user_settings, None), *_possible_profiles(paths, host)):
            own_root = parent(path) if root else None
            earlier = self._held_layer(path, own_root, held[path], host) if path in held else None
            if earlier:
                layers.append(_with_root(earlier, root))
            if host.files.status(path):
                current = self._layer(path, own_root, host)
                # What a profile adds still counts beside a held version. Looser user settings would need no approval.
                if root or not (earlier and loosenings(earlier.document, current.document)):
                    layers.append(_with_root(current, root))
        return tuple(layers)

    def trust(self, host: Host) -> Trust:
        stamp = stamp_of(host.files.status(self._trust_file))
        if stamp != self._trust[0]:
            self._trust = (stamp, records.load_trust(self._places))
        return self._trust[1]

    def unremembered(self, layers: Iterable[Layer]) -> list[LastGood]:
        """The sound layers that are not yet saved as their file's last good version."""
        return [
            LastGood(layer.path, layer.content.decode())
            for layer in layers
            if layer.content is not None and not layer.faults and self._remembered.get(layer.path) != layer.content
        ]

    def remember(self, version: LastGood) -> None:
        """Save a file's last good version, and have git ignore a local profile."""
        content = version.text.encode()
        if records.load_last_good(self._places, version.path) != content:
            records.save_last_good(self._places, version)
        self._remembered[version.path] = content
        self._release_if_restored(version)
        if name_of(version.path) == LOCAL_PROFILE_NAME:
            keep_out_of_git(version.path, self._places)

    def hold(self, hold: Hold) -> None:
        """Keep a file's earlier text in force until `hookd trust`."""
        trust = records.load_trust(self._places)
        trust.held.setdefault(hold.path, hold.text)
        records.save_trust(self._places, trust)
        self._remembered.pop(hold.path, None)

    def approve(self, approval: Approve) -> None:
        """Add to a profile's approvals."""
        if approval.tables:
            trust = records.load_trust(self._places)
            trust.profiles.setdefault(approval.path, {}).update(approval.tables)
            records.save_trust(self._places, trust)

    def _release_if_restored(self, version: LastGood) -> None:
        trust = records.load_trust(self._places)
        if version.path in trust.held:
            is_user = version.path == self._user_settings
            plugins = plugins_beside(version.path, Files(Budget(math.inf)))
            held = read_document(trust.held[version.path].encode(), is_user=is_user, plugins=plugins)
            current = read_document(version.text.encode(), is_user=is_user, plugins=plugins)
            if not loosenings(held, current):
                del trust.held[version.path]
                records.save_trust(self._places, trust)

    def _held_layer(self, path: str, root: str | None, text: str, host: Host) -> Layer:
        layer = self._held.get((path, text))
        if layer is None or layer.known_plugins != plugins_beside(path, host.files):
            layer = replace(self._load(path, root, text.encode(), host), content=None, is_held=True)
            self._held[path, text] = layer
        return layer

    def _layer(self, path: str, root: str | None, host: Host) -> Layer:
        real, status = path, host.files.status(path)
        if status and stat.S_ISLNK(status.st_mode):
            real = host.files.resolve(path)
            status = host.files.status(real)
        stamp, layer = self._layers.get(path, (None, None))
        if layer and not layer.is_foreign and layer.known_plugins != plugins_beside(path, host.files):
            layer = None
        if layer and stamp == stamp_of(status):
            return layer
        if any(found and found.st_uid not in (os.getuid(), 0) for found in (status, host.files.status(path))):
            layer = Layer(path, root, Document(), is_foreign=True)
        else:
            content = host.files.read_bytes(real, MAX_BYTES)
            if layer and status and content == b"" and time.time() - status.st_ctime < SAVING_SECONDS:
                return layer  # caught between an editor's truncate and its write
            if not layer or content is None or content != layer.content:
                known, layer = layer, self._load(path, root, content, host)
                if status and content is not None and is_being_written(real, status):
                    return self._while_written(layer, known, host)
        self._layers[path] = (stamp_of(status) if is_settled(status) else None, layer)
        return layer

    def _while_written(self, partial: Layer, known: Layer | None, host: Host) -> Layer:
        """The layer for a half-written file: its text so far, unless that loosens the rules.

        The result has no `content`, so it is never saved as the last good version.
        """
        if (last_good := records.load_last_good(self._places, partial.path)) is not None:
            known = self._load(partial.path, partial.root, last_good, host)
        return replace(known if known and loosenings(known.document, partial.document) else partial, content=None)

    def _load(self, path: str, root: str | None, content: bytes | None, host: Host) -> Layer:
        plugins = plugins_beside(path, host.files)
        if content is None:
            document = unreadable(f"it is not a readable file of at most {MAX_BYTES >> 10} KB")
        else:
            host.budget.before_processing(len(content))
            document = read_document(content, is_user=root is None, plugins=plugins)
        faults, uses_last_good = document.faults, False
        if faults and (earlier := records.load_last_good(self._places, path)) is not None:
            last_good = read_document(earlier, is_user=root is None, plugins=plugins)
            if not last_good.faults:
                uses_last_good = True
                document = last_good
        return Layer(
            path=path,
            root=root,
            document=document,
            content=content,
            faults=faults,
            uses_last_good=uses_last_good,
            folds_case=host.files.folds_case(path),
            trust_key=host.in_main_checkout(path),
            known_plugins=plugins,
        )
