"""`hookd install`, planned in full before anything is written, so that a faulty settings file stops it cleanly."""

import compileall
import os
import sys
import sysconfig
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from hookd.common.errors import HookdError
from hookd.common.files import make_private_folder
from hookd.common.places import Places
from hookd.install import control, package, record, systemd
from hookd.install.change import changes_to
from hookd.install.claude_settings import SettingsFile, groups_for
from hookd.install.loopback import choose_loopback
from hookd.install.record import Record
from hookd.protocol.registration import EVENTS
from hookd.protocol.settings_faults import faults_of
from hookd.server.listener import is_listening
from hookd_shim.launch import Daemon, can_hold_socket


class Installation:
    def __init__(
        self, places: Places, settings: Path | None, transport: str | None = None, single_user: bool = False
    ) -> None:
        """Without `transport`, that of the last install stays."""
        self.places = places
        self.previous = previous_record(places)
        self.target = SettingsFile.read(settings or user_settings(places))
        # Entries that an earlier install put in other files are brought up to date too.
        others = [file for file in map(SettingsFile.read, recorded_files(self.previous)) if file.registered_events]
        files = {file.path.resolve(): file for file in (*others, self.target)}.values()

        daemon = choose_daemon(places, self.previous)
        self.has_manager = systemd.has_manager(places)
        loopback = self.previous.loopback if self.previous and transport != "shim" else None
        if loopback or transport == "http":
            loopback = choose_loopback(loopback, single_user=single_user, has_manager=self.has_manager)
        units = systemd.unit_files(places, daemon, loopback) if self.has_manager else {}
        # Units stay on record while their manager is out of reach, so that uninstall still finds them.
        earlier_units = self.previous.unit_files if self.previous else []
        self.record = Record(
            format=record.FORMAT,
            version=package.version(),
            events=list(EVENTS),
            settings_files=sorted(str(file.path) for file in files),
            unit_files=list(map(str, units)) or earlier_units,
            interpreter=base_interpreter(),
            shim_folder=str(record.shim_folder(places)),
            daemon=daemon,
            loopback=loopback,
        )
        shim = Path(self.record.shim_folder, package.SHIM.name)
        own_files = {shim / file.name: file.read_bytes() for file in sorted(package.SHIM.glob("*.py"))}
        self.groups = groups_for(self.record.hook_command, loopback=loopback)
        self.own_changes = changes_to({**own_files, record.record_path(places): self.record.encode()})
        self.unit_changes = changes_to(units)
        self.settings_changes = changes_to({file.path: file.with_groups(self.groups) for file in files})

    def preview(self) -> Iterator[str]:
        yield from (f"Would write {change.path}" for change in self.own_changes)
        yield from (change.diff() for change in self.unit_changes + self.settings_changes)
        if not (self.own_changes or self.unit_changes or self.settings_changes):
            yield "Nothing to change."
        yield from self._remarks()

    def carry_out(self) -> Iterator[str]:
        make_private_folder(self.places.data)
        for change in self.own_changes + self.unit_changes:
            change.apply()
        for folder in (*package.SOURCE_FOLDERS, self.record.shim_folder):
            compileall.compile_dir(folder, quiet=2)
        if self.has_manager:
            systemd.systemctl("daemon-reload")
            systemd.systemctl("enable", "--now", systemd.SOCKET)
        ways_in = [(known.daemon, known.loopback) if known else None for known in (self.previous, self.record)]
        if self.unit_changes or ways_in[0] != ways_in[1]:
            control.terminate((self.previous or self.record).daemon)
        # Hooks come last: with a daemon that cannot start they would put a question before every write.
        running = control.start(self.places)
        for change in self.settings_changes:
            change.apply(private=self.record.loopback is not None)
            yield f"Registered hookd in {change.path}."
        if not self.settings_changes:
            yield f"hookd is already registered in {self.target.path}."
        yield from self._remarks()
        yield str(running)

    def _remarks(self) -> Iterator[str]:
        if before := self.target.registered_events:
            if added := [event for event in EVENTS if event not in before]:
                yield f"The events changed. New: {', '.join(added)}."
            if dropped := [event for event in before if event not in EVENTS]:
                yield f"The events changed. No longer used: {', '.join(dropped)}."
        for fault in faults_of(self.target.with_groups(self.groups).decode(), {}):
            yield f"Warning: in {self.target.path}, {fault.cause}."
        if loopback := self.record.loopback:
            yield f"Tool events go to {loopback.address}. The settings file holds its secret: keep it private."
        if self.has_manager:
            yield f"systemd starts the daemon on demand ({systemd.SOCKET}, {systemd.SERVICE})."
        else:
            yield "There is no systemd user manager for this home, so the shim starts the daemon on demand."


def user_settings(places: Places) -> Path:
    return Path(places.claude, "settings.json")


def recorded_files(installed: Record | None) -> list[Path]:
    return [Path(file) for file in installed.settings_files] if installed else []


def previous_record(places: Places) -> Record | None:
    """The record of the last install. One that cannot be read must not stand in the way of mending it."""
    try:
        return record.load(places)
    except HookdError:
        return None


def choose_daemon(places: Places, previous: Record | None) -> Daemon:
    daemon = record.describe_daemon(places)
    if previous and previous.daemon.state == daemon.state and can_hold_socket(os.path.dirname(previous.socket)):
        return replace(daemon, socket=previous.socket)  # Running sessions know it by that path.
    serves_another_home = (previous.daemon if previous else daemon).pid() is None and is_listening(daemon.socket)
    return replace(daemon, socket=daemon.fallback_socket) if serves_another_home else daemon


def base_interpreter() -> str:
    """The Python outside any virtual environment, which outlives the package."""
    # Named with its links unresolved where possible, since they lead to one patch release.
    named = Path(sys.base_prefix, "bin", f"python{sysconfig.get_python_version()}")
    return str(named) if named.exists() else os.path.realpath(sys.executable)
