"""`hookd install`, planned in full before anything is written, so that a faulty settings file stops it cleanly."""

import compileall
import os
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hookd.clients.installer import HookFile, Installer
from hookd.host.saving import make_private_folder
from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.server.finding import new_daemon
from hookd.server.sockets import is_listening
from hookd.setup.install import control, systemd
from hookd.setup.install.change import changes_to
from hookd.setup.install.loopback import choose_loopback
from hookd.store.installed import package, record, wrapper
from hookd.store.installed.record import Loopback, Record
from hookd.store.installed.units import SERVICE, SOCKET
from hookd_shim.launch import Daemon, can_hold_socket


class Installation:
    def __init__(
        self,
        installer: Installer,
        places: Places,
        settings: Path | None,
        transport: str | None = None,
        single_user: bool = False,
    ) -> None:
        """Without `transport`, the transport of the last install is kept."""
        self.installer = installer
        self.places = places
        self.previous = record.load_if_sound(places)
        self.has_manager = systemd.has_manager(places)
        self.target = installer.read(settings or installer.user_file(places), self.previous)
        files = self._settings_files()
        daemon = self._daemon()
        loopback = self._loopback(transport, single_user)
        units = systemd.unit_files(places, daemon, loopback) if self.has_manager else {}
        # Units stay on record while their manager is out of reach, so that uninstall still finds them.
        earlier_units = self.previous.unit_files if self.previous else []
        self.record = Record(
            format=record.FORMAT,
            version=package.version(),
            events=list(installer.events),
            settings_files=sorted(str(file.path) for file in files.values()),
            unit_files=list(map(str, units)) or earlier_units,
            interpreter=base_interpreter(),
            shim_folder=str(record.shim_folder(places)),
            daemon=daemon,
            loopback=loopback,
            has_wrapper=True,
            empty_keys={real: sorted(file.once_empty) for real, file in files.items() if file.once_empty},
        )
        own_files = package.shim_copy(self.record.shim_folder) | {
            record.record_path(places): self.record.encode(),
            wrapper.path(places): self.record.wrapper_script,
        }
        self.own_changes = changes_to(own_files)
        self.unit_changes = changes_to(units)
        self.settings_changes = changes_to({file.path: file.with_hookd(self.record) for file in files.values()})
        if read_only := [str(change.path) for change in self.settings_changes if change.is_read_only]:
            raise HookdError(f"{' and '.join(read_only)} cannot be written. Nothing was changed. {self._by_hand()}")

    def preview(self) -> Iterator[str]:
        yield from (f"Would write {change.path}" for change in self.own_changes)
        yield from (change.diff() for change in self.unit_changes + self.settings_changes)
        if not (self.own_changes or self.unit_changes or self.settings_changes):
            yield "Nothing to change."
        yield from self._notes()

    def carry_out(self) -> Iterator[str]:
        make_private_folder(self.places.data)
        make_private_folder(str(wrapper.path(self.places).parent))
        for change in self.own_changes + self.unit_changes:
            change.apply()
        for folder in (*package.SOURCE_FOLDERS, self.record.shim_folder):
            compileall.compile_dir(folder, quiet=2)
        if self.has_manager:
            systemd.systemctl("daemon-reload")
            systemd.systemctl("enable", "--now", SOCKET)
        if self.unit_changes or not self._keeps_daemon():
            control.terminate((self.previous or self.record).daemon)
        # Hooks are registered last: if the daemon cannot start, they would ask before every write.
        running = control.start(self.places)
        for change in self.settings_changes:
            change.apply(private=self.record.loopback is not None)
            yield f"Registered hookd in {change.path}."
        if not self.settings_changes:
            yield f"hookd is already registered in {self.target.path}."
        yield from self._notes()
        yield str(running)

    def _by_hand(self) -> str:
        """How to register in a file that something else generates, such as Nix."""
        if self.record.loopback:
            return "The http transport's entries hold a secret, so run `hookd install --transport shim` for others."
        return (
            "Add these entries where the file is made, in place of any older ones of hookd's, and then run "
            f"`hookd install` again:\n{self.installer.entries_text(self.record)}"
        )

    def _settings_files(self) -> dict[str, HookFile]:
        """The files to register in, by real path. They include those that an earlier install used."""
        recorded = self.previous.settings_files if self.previous else []
        earlier = [self.installer.read(Path(path), self.previous) for path in recorded]
        files = [*(file for file in earlier if file.registered_events), self.target]
        return {str(file.path.resolve()): file for file in files}

    def _daemon(self) -> Daemon:
        daemon = new_daemon(self.places)
        earlier = self.previous.daemon if self.previous else None
        if earlier and earlier.state == daemon.state and can_hold_socket(os.path.dirname(earlier.socket)):
            return replace(daemon, socket=earlier.socket)  # Running sessions know it by that path.
        serves_another_home = (earlier or daemon).pid() is None and is_listening(daemon.socket)
        return replace(daemon, socket=daemon.fallback_socket) if serves_another_home else daemon

    def _loopback(self, transport: str | None, single_user: bool) -> Loopback | None:
        earlier = self.previous.loopback if self.previous else None
        if transport == "http" or (transport is None and earlier):
            return choose_loopback(self.installer, earlier, single_user=single_user, has_manager=self.has_manager)
        return None

    def _keeps_daemon(self) -> bool:
        old, new = self.previous, self.record
        return old is not None and old.daemon == new.daemon and old.loopback == new.loopback

    def _notes(self) -> Iterator[str]:
        events = self.installer.events
        added, dropped = record.event_changes(self.target.registered_events or events, events)
        if added:
            yield f"The events changed. New: {', '.join(added)}."
        if dropped:
            yield f"The events changed. No longer used: {', '.join(dropped)}."
        for fault in self.installer.faults_in(self.target.with_hookd(self.record)):
            yield f"Warning: in {self.target.path}, {fault}."
        if loopback := self.record.loopback:
            yield f"Tool events go to {loopback.address}. The settings file holds its secret: keep it private."
            yield "These entries work on this machine only. If others share the file, use `--transport shim`."
        if self.has_manager:
            yield f"systemd starts the daemon on demand ({SOCKET}, {SERVICE})."
        else:
            yield "There is no systemd user manager for this home, so the shim starts the daemon on demand."


def base_interpreter() -> str:
    """The Python outside any virtual environment, which outlives the package."""
    # Named with its links unresolved where possible, since they lead to one patch release.
    named = Path(sys.base_prefix, "bin", f"python{sysconfig.get_python_version()}")
    return str(named) if named.exists() else os.path.realpath(sys.executable)
