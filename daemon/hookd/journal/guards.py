"""What the settings say about one project's journal: its caps, and which files are guarded."""

from collections.abc import Iterable, Set

from hookd.config.journal import DEFAULTS, journal_settings
from hookd.config.layers import Layer, Layers
from hookd.config.rules import plan_for
from hookd.config.scope import Area, Scope
from hookd.host import Host
from hookd.journal.coverage import Coverage
from hookd.model.paths import is_within, parent


class Guards:
    def __init__(self, root: str | None, layers: Layers) -> None:
        """`root` is None where no tree is covered."""
        self.settings = DEFAULTS
        self._root = root
        self._layers = layers
        self._scopes: tuple[Scope, ...] = ()
        self._excluded: Area | None = None
        self._known: set[Layer] = set()
        self._profiles: Set[str] = frozenset()
        self._trust: object = None

    def coverage(self, host: Host) -> Coverage:
        return Coverage(self._scopes, self.settings, self._excluded, host)

    def follow(self, layers: tuple[Layer, ...], profiles: Set[str], host: Host) -> bool:
        """Take in the settings above a call and the profiles in the tree. Says whether the coverage has changed."""
        root, trust = self._root or host.cwd, self._layers.trust(host)
        own = [layer for layer in layers if is_within(layer.root or root, root) or is_within(root, layer.root or root)]
        settings = journal_settings(layers)
        if self._known.issuperset(own) and (profiles, trust, settings) == (self._profiles, self._trust, self.settings):
            return False
        folders = [root, *map(parent, profiles), *(layer.root for layer in own if layer.root)]
        everything = self._layers.above(folders, host)
        scopes = tuple(rule.scope for rule in plan_for(everything, trust.profiles).guarding)
        is_changed = (scopes, settings) != (self._scopes, self.settings)
        self._known, self._profiles, self._trust = {*everything, *own}, frozenset(profiles), trust
        self._scopes, self.settings = scopes, settings
        self._excluded = Area(None, settings.exclude) if settings.exclude else None
        return is_changed

    def forget_profiles(self) -> None:
        """One of them has changed."""
        self._trust = None

    def files_elsewhere(self, layers: tuple[Layer, ...], host: Host) -> set[str]:
        """The settings files, and the guarded files that lie outside the tree."""
        named = {host.places.user_settings, *(layer.path for layer in layers), *host.client.settings_files(host)}
        named |= {host.files.resolve(path) for path in named if host.files.status(path)}
        for rule in plan_for(layers, self._layers.trust(host).profiles).guarding:
            for start in rule.scope.starts(self._root, host):
                if not (self._root and is_within(start, self._root)):
                    named.update(_covered_at(start, rule.scope, host))
        return named


def _covered_at(start: str, scope: Scope, host: Host) -> Iterable[str]:
    if host.files.is_folder(start):
        return scope.files_below(start, host)
    return [start] if scope.covers(start, False, host) else []
