"""The settings that a replay is judged by: today's, or a proposed profile in the place of the project's own."""

import re
from collections.abc import Iterable, Mapping

from hookd.config.layers import Layer, Layers
from hookd.config.records import Approvals, Trust, load_trust
from hookd.config.rules import approvals_needed
from hookd.host import Host
from hookd.model.paths import all_upwards, child
from hookd.model.places import PLUGIN_FOLDER, PROFILE_NAME, Places
from hookd.reports.audit.memo import Memo

MAX_REMEMBERED = 4096


def in_main_checkout(path: str, host: Host) -> str:
    """The twin of a path in a worktree, or else the path itself."""
    if host.worktree_of(path):
        return host.in_main_checkout(path)
    # The client's own worktrees are known by their path, also after they are removed.
    folder = host.client.worktree_folder
    return re.sub(rf"/{re.escape(folder)}/[^/]+(?=/|$)", "", path) if folder else path


class PastSettings(Layers):
    """No project's plug-in is approved, so none is imported. Programs are only ever run by the daemon."""

    def __init__(self, places: Places, proposal: bytes | None, project: str) -> None:
        super().__init__(places)
        self._proposal = proposal
        self._project = project
        self._proposed: dict[str, Layer] = {}
        self._above = Memo[tuple[Layer, ...]](MAX_REMEMBERED)
        stored = load_trust(places)
        approved = {key: _without_plugins(parts) for key, parts in stored.profiles.items()}
        self._approved = Trust(profiles=approved, held=stored.held)

    def trust(self, host: Host) -> Trust:
        return self._approved

    def above(self, paths: Iterable[str], host: Host, as_before: Mapping[str, str] = {}) -> tuple[Layer, ...]:
        folders, on_disk = frozenset(paths), super().above
        return self._above.get(folders, lambda: self._with_proposal(on_disk(folders, host), folders, host))

    def _with_proposal(self, layers: tuple[Layer, ...], folders: Iterable[str], host: Host) -> tuple[Layer, ...]:
        if self._proposal is None:
            return layers
        above = all_upwards(folders)
        roots = {folder for folder in above if in_main_checkout(folder, host) == self._project}
        kept = [layer for layer in layers if layer.is_local or layer.root not in roots]
        return tuple(sorted([*(self._at(root, host) for root in roots), *kept], key=lambda layer: layer.root or ""))

    def _at(self, root: str, host: Host) -> Layer:
        if root not in self._proposed:
            layer = self._proposed[root] = self._load(child(root, PROFILE_NAME), root, self._proposal, host)
            self._approved.profiles[layer.trust_key] = _without_plugins(approvals_needed(layer))
        return self._proposed[root]


def _without_plugins(parts: Approvals) -> Approvals:
    return {name: part for name, part in parts.items() if not name.startswith(f"{PLUGIN_FOLDER}/")}
