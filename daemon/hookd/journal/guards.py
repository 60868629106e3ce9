"""What the settings say about one project's journal: its caps, and which files are guarded."""

from collections.abc import Iterable, Set

from msgspec import Struct

from hookd.config.journal import DEFAULTS, journal_settings
from hookd.config.layers import Layer, Layers
from hookd.config.rules import plan_for
from hookd.config.scope import Area, Scope
from hookd.host import Host
from hookd.journal.coverage import Coverage
from hookd.model.caching import BoundedDict
from hookd.model.observed import CallInFlight
from hookd.model.paths import is_within, parent

MAX_REMEMBERED = 64


class InForce(Struct, frozen=True):
    """The settings above a call's folders."""

    layers: tuple[Layer, ...]
    outside: tuple[tuple[Scope, str], ...]  # each guarded place outside the tree, with its rule's scope


class Guards:
    def __init__(self, root: str | None, layers: Layers) -> None:
        """`root` is None where no tree is covered."""
        self.settings = DEFAULTS
        self._root = root
        self._layers = layers
        self._scopes: tuple[Scope, ...] = ()
        self._excluded: Area | None = None
        self._known: set[Layer] = set()
        self._in_force = BoundedDict[int, InForce](MAX_REMEMBERED)  # by fingerprint
        self._trust: object = None

    def coverage(self, host: Host) -> Coverage:
        return Coverage(self._scopes, self.settings, self._excluded, host)

    def in_force_for(self, flight: CallInFlight, host: Host) -> InForce:
        """Judging has just looked at the settings files, and its fingerprint saves another look."""
        trust = self._layers.trust(host)
        if trust is not self._trust:
            self._trust, self._known = trust, set()
            self._in_force.clear()
        if found := self._in_force.get(flight.settings):
            return found
        layers = self._layers.above(flight.folders or [host.cwd], host)
        scopes = [rule.scope for rule in plan_for(layers, trust.profiles).guarding]
        starts = ((scope, start) for scope in scopes for start in scope.starts(self._root, host))
        found = InForce(layers, tuple((scope, start) for scope, start in starts if not self._is_in_tree(start)))
        if flight.settings:
            self._in_force[flight.settings] = found
        return found

    def follow(self, in_force: InForce, profiles: Set[str], host: Host, *, have_changed: bool) -> bool:
        """Take in a call's settings and the tree's `profiles`. Says whether the coverage has changed."""
        root, settings = self._root or host.cwd, journal_settings(in_force.layers)
        own = [layer for layer in in_force.layers if not layer.root or _is_in_line(layer.root, root)]
        if self._known.issuperset(own) and settings == self.settings and not have_changed:
            return False
        folders = [root, *map(parent, profiles), *(layer.root for layer in own if layer.root)]
        everything = self._layers.above(folders, host)
        scopes = tuple(rule.scope for rule in plan_for(everything, self._layers.trust(host).profiles).guarding)
        is_changed = (scopes, settings) != (self._scopes, self.settings)
        self._known, self._scopes, self.settings = {*everything, *own}, scopes, settings
        self._excluded = Area(None, settings.exclude) if settings.exclude else None
        return is_changed

    def _is_in_tree(self, path: str) -> bool:
        return self._root is not None and is_within(path, self._root)


def settings_files(in_force: InForce, host: Host) -> set[str]:
    """hookd's and the client's, with what those that are symlinks lead to."""
    named = {host.places.user_settings, *(layer.path for layer in in_force.layers), *host.client.settings_files(host)}
    return named | {host.files.resolve(path) for path in named if host.files.status(path)}


def guarded_outside(in_force: InForce, host: Host) -> Iterable[str]:
    for scope, start in in_force.outside:
        if host.files.is_folder(start):
            yield from scope.files_below(start, host)
        elif scope.covers(start, False, host):
            yield start


def _is_in_line(one: str, other: str) -> bool:
    return is_within(one, other) or is_within(other, one)
