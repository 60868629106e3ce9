"""Which of a project's paths the journal covers: all but build output and `exclude`, and guarded files always."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from hookd.analysis.unsaved.build_output import BuildOutput
from hookd.analysis.unsaved.signs import PLACEHOLDERS
from hookd.config.journal import DEFAULTS, MEGABYTE, JournalSettings
from hookd.config.scope import Area, Scope
from hookd.host import Host
from hookd.model.caching import cached_property
from hookd.model.file_names import TOOL_FOLDERS, VERSION_CONTROL_FOLDERS
from hookd.model.paths import child, is_within, name_of, parent, upwards
from hookd.model.places import PROFILE_NAMES
from hookd.store.ledger import PROJECT_FOLDER

# Up to this size, a copy costs less than asking git whether it ignores the file.
SMALL_FILE_BYTES = 256 << 10


class Zone(Struct, frozen=True, gc=False):
    """How much of a folder is covered, beyond its guarded files."""

    is_whole: bool = False
    output: str | None = None  # the build output that it lies in, where the user's own files are covered


WHOLE, GUARDED_ONLY = Zone(is_whole=True), Zone()


class Coverage:
    """Like `host`, it serves for one moment."""

    def __init__(self, scopes: Sequence[Scope], settings: JournalSettings, excluded: Area | None, host: Host) -> None:
        self.host = host
        self._scopes = scopes
        self._settings = settings
        self._excluded = excluded

    @cached_property
    def _output(self) -> BuildOutput:
        return BuildOutput(self.host.files)

    @cached_property
    def _settings_files(self) -> list[str]:
        return [self.host.places.user_settings, *self.host.client.settings_files(self.host)]

    def zone_of_root(self) -> Zone:
        return GUARDED_ONLY if self._settings.action == "off" else WHOLE

    def zone_of(self, folder: str, above: Zone) -> Zone | None:
        """None for a folder that is not entered."""
        if name_of(folder) in (PROJECT_FOLDER, *VERSION_CONTROL_FOLDERS) or self.is_hookds(folder):
            return None
        if above != GUARDED_ONLY and not self._is_excluded(folder, is_folder=True):
            output = above.output or (folder if self._is_output(folder) else None)
            if output is None or self._output.is_users_checkout(folder):
                return WHOLE
            if self._output.may_hold_users(folder, output):
                return Zone(output=output)
        may_hold_profile = not above.output and name_of(folder) not in TOOL_FOLDERS
        return GUARDED_ONLY if may_hold_profile or self._may_hold_guarded(folder, above.output) else None

    def guarded_among(self, folder: str, names: Collection[str]) -> set[str]:
        guarded = {name for scope in self._scopes for name in scope.covering(folder, names, self.host)}
        guarded.update(name_of(path) for path in self._settings_files if parent(path) == folder)
        guarded.update(PROFILE_NAMES)
        return guarded.intersection(names)

    def is_guarded(self, path: str) -> bool:
        return bool(self.guarded_among(parent(path), [name_of(path)]))

    def covers_file(self, path: str, size: int, zone: Zone) -> bool:
        """For one that is not guarded."""
        if zone == GUARDED_ONLY or self._is_excluded(path, is_folder=False):
            return False
        if zone.output:
            return self._output.is_users(path, zone.output)
        # A small generated file costs next to nothing, and its name alone is weak evidence.
        is_generated = size > SMALL_FILE_BYTES and self._output.is_output_file(path, is_ignored=True)
        return not (is_generated and self._is_ignored(path))

    def max_bytes(self, *, is_guarded: bool) -> float:
        return max(self._settings.max_file_mb, DEFAULTS.max_file_mb if is_guarded else 0) * MEGABYTE

    def is_hookds(self, path: str) -> bool:
        return is_within(path, self.host.places.state) or is_within(path, self.host.places.data)

    def is_tracked(self, path: str) -> bool:
        """For a folder: whether it holds a tracked file. Where git cannot tell, it may."""
        checkout = self.host.checkout_of(parent(path))
        names = self.host.git.names(checkout, "ls-files", "--", f":(literal){path}") if checkout else []
        return names is None or any(name_of(name) not in PLACEHOLDERS for name in names)

    def _may_hold_guarded(self, folder: str, output: str | None) -> bool:
        """A pattern has to lead through each folder on the way, or `*.lock` would reach into every package."""
        way = [above for above in upwards(folder) if is_within(above, output or folder)]
        return any(all(scope.may_cover_below(above, self.host) for above in way) for scope in self._scopes)

    def _is_excluded(self, path: str, *, is_folder: bool) -> bool:
        return self._excluded is not None and self._excluded.holds(path, is_folder, self.host)

    def _is_output(self, folder: str) -> bool:
        if not self._output.is_output_folder(folder, is_ignored=True) or self.host.files.is_checkout(folder):
            return False
        if self._is_ignored(folder):  # Git says so only of a folder in which it tracks nothing.
            return True
        # A rule such as `dist/*` ignores what is in the folder, and not the folder.
        is_output = self._output.is_output_folder(folder, is_ignored=False) or self._is_ignored(child(folder, "any"))
        return is_output and not self.is_tracked(folder)

    def _is_ignored(self, path: str) -> bool:
        checkout = self.host.checkout_of(parent(path))
        return bool(checkout and self.host.git.ask(checkout, "check-ignore", "--", path))
