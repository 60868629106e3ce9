"""Which files to watch around a call: guarded files, settings files, and those that a policy looks at afterwards."""

from hookd.config.layers import Layers
from hookd.config.rules import plan_for
from hookd.host import Host
from hookd.journal.inner_profiles import InnerProfiles
from hookd.journal.scanner import Guarded, Scanner, Search
from hookd.model.events import Moment
from hookd.model.observed import CallInFlight
from hookd.model.paths import moved, parent


class GuardedFiles:
    def __init__(self, settings: Layers, scanner: Scanner, inner_profiles: InnerProfiles) -> None:
        self._settings = settings
        self._scanner = scanner
        self._inner_profiles = inner_profiles

    def around(self, in_flight: CallInFlight, host: Host) -> Guarded:
        project = host.project_of(host.cwd)
        is_project = project not in ("/", host.places.home)
        has_inner = is_project and not in_flight.is_exact
        inner = [
            moved(profile, top, project)
            for top in ({project, host.in_main_checkout(project)} if has_inner else ())
            for profile in self._inner_profiles.of(top, host, may_be_old=in_flight.is_understood)
        ]
        layers = self._settings.above([*in_flight.folders, *map(parent, inner)], host)
        plan = plan_for(layers, self._settings.trust(host).profiles)
        scopes = [rule.scope for rule in plan.guarding]
        named = {host.places.user_settings, *(layer.path for layer in layers)}
        named.update(host.client.settings_files(host))
        named |= {host.files.resolve(path) for path in named if host.files.status(path)}
        named |= {
            path
            for rule in plan.active[Moment.AFTER_CALL]
            for write in in_flight.writes
            for path in (write.path, write.origin)
            if path and rule.scope.covers(path, False, host)
        }
        predicted = in_flight.predicted if in_flight.is_understood else frozenset()
        covered = {path for path in predicted for scope in scopes if scope.covers(path, False, host)}
        if in_flight.is_exact:
            return Guarded(files=tuple(covered | (predicted & named)))
        searches = [
            Search(scope, start, self._scanner.barren(scope, start) if in_flight.is_understood else frozenset())
            for scope in scopes
            for start in scope.starts(project if is_project else None, host)
        ]
        return Guarded(tuple(searches), tuple(named | covered))
