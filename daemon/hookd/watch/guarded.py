"""Which files to watch around a call: guarded files, settings files, and those that a policy looks at afterwards."""

from time import monotonic

from hookd.common.paths import parent
from hookd.common.places import PROFILE_NAME
from hookd.config.layers import Layers
from hookd.config.rules import plan_for
from hookd.config.scope import Area, Scope
from hookd.host import Host
from hookd.model.events import Moment
from hookd.model.observed import Watch
from hookd.protocol.settings_files import settings_files
from hookd.watch.scanner import Guarded, Scanner

# A search for inner profiles is repeated for every call while it is this quick, and otherwise takes this share of time.
QUICK_SEARCH_SECONDS = 0.0005
SEARCH_SHARE = 0.005
MAX_PROJECTS = 256


class GuardedFiles:
    def __init__(self, settings: Layers, scanner: Scanner) -> None:
        self._settings = settings
        self._scanner = scanner
        self._searches: dict[str, tuple[Scope, float, list[str]]] = {}

    def around(self, watch: Watch, host: Host) -> Guarded:
        project = host.project_of(host.cwd)
        is_project = project not in ("/", host.places.home)
        inner = self._profiles_in(project, host) if is_project and not watch.is_exact else []
        layers = self._settings.above([*watch.folders, *map(parent, inner)], host)
        plan = plan_for(layers, self._settings.trust(host).profiles)
        scopes = [rule.scope for rule in plan.guarding]
        named = {host.places.user_settings, *(layer.path for layer in layers), *settings_files(host)}
        named |= {host.files.resolve(path) for path in named if host.files.probe(path)}
        named |= {
            path
            for rule in plan.active[Moment.AFTER_CALL]
            for write in watch.suspect.writes
            for path in (write.path, write.origin)
            if path and rule.scope.covers(path, False, host)
        }
        if watch.is_exact:
            predicted = watch.suspect.predicted
            covered = {path for path in predicted if any(scope.covers(path, False, host) for scope in scopes)}
            return Guarded(files=tuple(covered | (predicted & named)))
        starts = [(scope, start) for scope in scopes for start in scope.starts(project if is_project else None, host)]
        return Guarded(tuple(starts), tuple(named))

    def _profiles_in(self, project: str, host: Host) -> list[str]:
        if len(self._searches) > MAX_PROJECTS:
            self._searches = {}
        scope, due, found = self._searches.get(project) or (Scope((Area(project, [PROFILE_NAME]),)), 0.0, [])
        self._searches[project] = (scope, due, found)
        if (start := monotonic()) >= due:
            found, _ = self._scanner.find(scope, project, host)
            took = monotonic() - start
            self._searches[project] = (scope, start + (took > QUICK_SEARCH_SECONDS) * took / SEARCH_SHARE, found)
        return found
