"""`hookd uninstall`. The user's settings, the ledgers and the state folder stay."""

import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from hookd import clients
from hookd.host.saving import write_atomically
from hookd.journal.usage import store_bytes
from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.model.text import size_of
from hookd.setup.install import control, systemd
from hookd.setup.install.change import changes_to, side_effects
from hookd.setup.install.registrations import Files, Registrations
from hookd.store.installed import record, wrapper
from hookd.store.installed.record import Registration
from hookd.store.installed.units import SERVICE, SOCKET
from hookd.store.sessions import open_sessions

# Python exits with 2 for a missing script, which refuses every call of a session that still has hookd's entries.
INERT_SCRIPT = b"# hookd is uninstalled. This script does nothing, and can go once no session calls it.\n"
SHARED_FILES = "Every machine that shares such a file loses the entries too, until `hookd install` is run on one."


class Removal:
    """Removes the entries from one file, from some clients or from all, and hookd itself once no file has any."""

    def __init__(self, names: Sequence[str], places: Places, settings: Path | None) -> None:
        self.extras = clients.extras()
        self.places = places
        self.record = record.load_if_sound(places)
        registrations = Registrations(places, self.record)
        chosen = registrations.chosen(names, settings)
        self.known: dict[str, Files] = {}
        leaving: Files = {}
        for name in dict.fromkeys([*chosen, *registrations.in_use()]):
            paths = [clients.installer_of(name).user_file(places), *registrations.recorded_paths(name)]
            self.known[name] = registrations.with_entries(name, paths)
            if name in chosen:
                leaving |= registrations.with_entries(name, [settings]) if settings else self.known[name]
        self.settings_changes = changes_to({file.path: file.without_hookd() for file in leaving.values()})
        self.remaining = [
            file.path for files in self.known.values() for real, file in files.items() if real not in leaving
        ]
        if read_only := [str(change.path) for change in self.settings_changes if change.is_read_only]:
            raise HookdError(
                f"{' and '.join(read_only)} cannot be written. Nothing was changed. Take the hooks that name hookd "
                "out where the file is made, and then run `hookd uninstall` again."
            )

    def preview(self) -> Iterator[str]:
        yield from (change.diff() for change in self.settings_changes)
        yield SHARED_FILES if self.settings_changes else "No settings file to change."
        yield from self._side_effects()
        if not self.remaining:
            yield from (f"Would remove {path}" for path in self._own_paths())
            if skill := self.extras.installed_skill(self.places):
                yield f"Would remove {skill}"
            yield from self._what_remains()

    def carry_out(self) -> Iterator[str]:
        # The record goes first: a session is not allowed to drop the entries of a file that is still on it.
        self._record_files(self.remaining)
        for done, change in enumerate(self.settings_changes):
            try:
                change.apply()
            except OSError:
                self._record_files([*self.remaining, *(left.path for left in self.settings_changes[done:])])
                raise
            yield f"Removed hookd from {change.path}."
        if self.settings_changes:
            yield SHARED_FILES
        yield from self._side_effects()
        if self.remaining:
            if not self.settings_changes:
                yield "hookd is not registered there, so nothing was changed."
            yield f"hookd stays installed in {', '.join(map(str, self.remaining))}."
            return
        if self.extras.installed_skill(self.places):
            self.extras.remove_skill(self.places)
            yield "Removed the /reflect skill."
        if self._remove_hookd():
            yield f"Uninstalled hookd. What it recorded stays in {self.places.state}."
            yield from self._what_remains()
            if self._script.exists():
                yield (
                    f"A session may still be running, so a shim that does nothing stays in {self.places.data}. "
                    "Run `hookd uninstall` again once your sessions have ended to remove it."
                )
        elif not self.settings_changes:
            yield "hookd is not installed."
            yield from self._what_remains()

    def _side_effects(self) -> Iterator[str]:
        for name, files in self.known.items():
            paths = [file.path for file in files.values()]
            for change in self.settings_changes:
                if change.path in paths:
                    yield from side_effects(change, name)

    def _what_remains(self) -> Iterator[str]:
        if size := store_bytes(self.places):
            yield (
                f"The journal stays, with copies of your files ({size_of(size)}), and no longer expires. "
                "`hookd undo` still works, and `hookd forget --all` erases it."
            )

    @property
    def _script(self) -> Path:
        return record.shim_folder(self.places) / record.SHIM_SCRIPT

    def _record_files(self, paths: Sequence[Path]) -> None:
        """Rewrite the install record so that it lists only these files."""
        if self.record:
            registrations = {}
            for name, files in self.known.items():
                if staying := sorted(str(file.path) for file in files.values() if file.path in paths):
                    earlier = self.record.registrations.get(name)
                    events = earlier.events if earlier else clients.installer_of(name).events
                    registrations[name] = Registration(list(events), staying)
            kept = replace(self.record, registrations=registrations)
            for change in changes_to({record.record_path(self.places): kept.encode()}):
                change.apply()

    def _own_paths(self) -> list[Path]:
        units = map(Path, self.record.unit_files if self.record else [])
        paths = (*units, record.shim_folder(self.places), record.record_path(self.places))
        return [path for path in (*paths, *self._own_wrapper()) if path.exists()]

    def _own_wrapper(self) -> list[Path]:
        """This install's wrapper, if it exists and no later install with other XDG folders has taken it over."""
        path = wrapper.path(self.places)
        return [path] if path.exists() and not wrapper.runs_another(path.read_bytes(), self._script) else []

    def _remove_hookd(self) -> bool:
        """Remove hookd's own files, and say whether there were any."""
        was_installed = bool(self._own_paths())
        supervised = self.record is not None and control.is_supervised(self.places)
        if supervised:
            systemd.systemctl("disable", "--now", SOCKET, SERVICE)
        # The shim is disabled before the daemon stops, or a call that is under way would start another.
        if self.record:
            write_atomically(self._script, INERT_SCRIPT)
        control.terminate(self.record.daemon if self.record else record.describe_daemon(self.places))
        sessions = open_sessions(self.places.database) if self.record else []
        for path in self._own_paths():
            if sessions and path == wrapper.path(self.places):
                write_atomically(path, wrapper.passing(sessions, self.extras.start_event))
            else:
                _remove(path, keeping=self._script if sessions else None)
        for folder in (Path(self.places.data), wrapper.path(self.places).parent):
            with suppress(OSError):  # It holds something that hookd did not put there.
                folder.rmdir()
        if supervised:
            systemd.systemctl("daemon-reload")
        return was_installed


def _remove(path: Path, keeping: Path | None) -> None:
    if keeping and path in keeping.parents:
        for entry in path.iterdir():
            _remove(entry, keeping)
    elif path.is_dir():
        shutil.rmtree(path)
    elif path != keeping:
        path.unlink()
