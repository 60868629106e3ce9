"""`hookd install`, planned in full before anything is written, so that a faulty settings file stops it cleanly."""

import compileall
import math
import os
import sys
import sysconfig
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from hookd import clients
from hookd.clients.installer import HookFile
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.host.saving import make_private_folder
from hookd.model.errors import HookdError
from hookd.model.places import Places
from hookd.server.finding import new_daemon
from hookd.server.sockets import is_listening
from hookd.setup.install import control, systemd
from hookd.setup.install.change import changes_to, side_effects
from hookd.setup.install.loopback import choose_loopback
from hookd.setup.install.registrations import Files, Registrations
from hookd.store.installed import package, record, wrapper
from hookd.store.installed.record import Loopback, Record, Registration
from hookd.store.installed.units import SERVICE, SOCKET
from hookd_shim.launch import Daemon, can_hold_socket


class Installation:
    def __init__(
        self,
        names: Sequence[str],
        places: Places,
        settings: Path | None,
        transport: str | None = None,
        single_user: bool = False,
    ) -> None:
        """Without `names` the clients of the last install are renewed, and without `transport` its transport."""
        self.places = places
        self.previous = record.load_if_sound(places)
        self.has_manager = systemd.has_manager(places)
        self.registrations = Registrations(places, self.previous)
        chosen = self.registrations.chosen(names, settings)
        self.targets = {name: self.registrations.read(name, settings) for name in chosen}
        self.files = {name: files for name in clients.installable() if (files := self._files_of(name))}
        files = {real: file for own in self.files.values() for real, file in own.items()}
        daemon = self._daemon()
        loopback = self._loopback(transport, single_user)
        units = systemd.unit_files(places, daemon, loopback) if self.has_manager else {}
        # Units stay on record while their manager is out of reach, so that uninstall still finds them.
        earlier_units = self.previous.unit_files if self.previous else []
        self.record = Record(
            format=record.FORMAT,
            version=package.version(),
            registrations={name: _registration(name, files) for name, files in self.files.items()},
            unit_files=list(map(str, units)) or earlier_units,
            interpreter=base_interpreter(),
            shim_folder=str(record.shim_folder(places)),
            daemon=daemon,
            loopback=loopback,
            has_wrapper=True,
            empty_keys={str(real): sorted(file.once_empty) for real, file in files.items() if file.once_empty},
        )
        own_files = package.shim_copy(self.record.shim_folder, clients.dialects()) | {
            record.record_path(places): self.record.encode(),
            wrapper.path(places): self.record.wrapper_script,
        }
        self.own_changes = changes_to(own_files)
        self.unit_changes = changes_to(units)
        self.settings_changes = changes_to({file.path: file.with_hookd(self.record) for file in files.values()})
        if read_only := [change.path for change in self.settings_changes if change.is_read_only]:
            paths = " and ".join(map(str, read_only))
            raise HookdError(f"{paths} cannot be written. Nothing was changed. {self._by_hand(read_only[0])}")

    def preview(self) -> Iterator[str]:
        yield from (f"Would write {change.path}" for change in self.own_changes)
        yield from (change.diff() for change in self.unit_changes + self.settings_changes)
        if not (self.own_changes or self.unit_changes or self.settings_changes):
            yield "Nothing to change."
        yield from self._notes()
        yield from self._unguarded_clients()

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
            change.apply(private=self._holds_secret(change.path))
            yield f"Registered hookd in {change.path}."
        changed = {change.path for change in self.settings_changes}
        for target in self.targets.values():
            if target.path not in changed:
                yield f"hookd is already registered in {target.path}."
        yield from self._notes()
        yield str(running)
        yield from self._steps_left()
        yield from self._unguarded_clients()

    def _client_of(self, path: Path) -> str:
        return next(name for name, files in self.files.items() if path.resolve() in files)

    def _holds_secret(self, path: Path) -> bool:
        return self.record.loopback is not None and self._client_of(path) == clients.DEFAULT

    def _by_hand(self, path: Path) -> str:
        """How to register in a file that something else generates, such as Nix."""
        if self._holds_secret(path):
            return "The http transport's entries hold a secret, so run `hookd install --transport shim` for others."
        return (
            "Add these entries where the file is made, in place of any older ones of hookd's, and then run "
            f"`hookd install` again:\n{clients.installer_of(self._client_of(path)).entries_text(self.record)}"
        )

    def _files_of(self, name: str) -> Files:
        """The files to register in. They include those that an earlier install used."""
        earlier = self.registrations.with_entries(name, self.registrations.recorded_paths(name))
        target = self.targets.get(name)
        return earlier | ({target.path.resolve(): target} if target else {})

    def _daemon(self) -> Daemon:
        daemon = new_daemon(self.places)
        earlier = self.previous.daemon if self.previous else None
        if earlier and earlier.state == daemon.state and can_hold_socket(os.path.dirname(earlier.socket)):
            return replace(daemon, socket=earlier.socket)  # Running sessions know it by that path.
        serves_another_home = (earlier or daemon).pid() is None and is_listening(daemon.socket)
        return replace(daemon, socket=daemon.fallback_socket) if serves_another_home else daemon

    def _loopback(self, transport: str | None, single_user: bool) -> Loopback | None:
        earlier = self.previous.loopback if self.previous else None
        if clients.DEFAULT not in self.files:
            if transport == "http":
                raise HookdError(f"the http transport is for {clients.client().title} alone.")
        elif transport == "http" or (transport is None and earlier):
            return choose_loopback(earlier, single_user=single_user, has_manager=self.has_manager)
        return None

    def _keeps_daemon(self) -> bool:
        old, new = self.previous, self.record
        return old is not None and old.daemon == new.daemon and old.loopback == new.loopback

    def _notes(self) -> Iterator[str]:
        for name, target in self.targets.items():
            yield from self._notes_on(name, target)
        for change in self.settings_changes:
            yield from side_effects(change, self._client_of(change.path))
        if loopback := self.record.loopback:
            yield f"Tool events go to {loopback.address}. The settings file holds its secret: keep it private."
            yield "These entries work on this machine only. If others share the file, use `--transport shim`."
        if self.has_manager:
            yield f"systemd starts the daemon on demand ({SOCKET}, {SERVICE})."
        else:
            yield "There is no systemd user manager for this home, so the shim starts the daemon on demand."

    def _unguarded_clients(self) -> Iterator[str]:
        for name in self.registrations.on_this_machine():
            if name not in self.files:
                title = clients.client(name).title
                yield f"{title} is on this machine, and is not guarded. Run `hookd install --client {name}`."

    def _notes_on(self, name: str, target: HookFile) -> Iterator[str]:
        events = clients.installer_of(name).events
        added, dropped = record.event_changes(target.registered_events or events, events)
        if added:
            yield f"The events changed. New: {', '.join(added)}."
        if dropped:
            yield f"The events changed. No longer used: {', '.join(dropped)}."
        text = target.with_hookd(self.record).decode()
        for fault in clients.switches_of(name).faults_beside_entries(str(target.path), text):
            yield f"Warning: in {target.path}, {fault.cause}."

    def _steps_left(self) -> Iterator[str]:
        for name in self.files:
            host = self._host(name)
            for step in clients.installer_of(name).steps_left(host):
                yield f"One step is left before {host.client.title} is guarded. {step}"

    def _host(self, name: str) -> Host:
        return Host(clients.client(name), self.places, os.environ, os.getcwd(), Budget(math.inf))


def _registration(name: str, files: Files) -> Registration:
    return Registration(list(clients.installer_of(name).events), sorted(str(file.path) for file in files.values()))


def base_interpreter() -> str:
    """The Python outside any virtual environment, which outlives the package."""
    # Named with its links unresolved where possible, since they lead to one patch release.
    named = Path(sys.base_prefix, "bin", f"python{sysconfig.get_python_version()}")
    return str(named) if named.exists() else os.path.realpath(sys.executable)
