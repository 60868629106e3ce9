"""The checks of `hookd doctor` that follow from a client's installer and its switches."""

import shutil
from abc import abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from hookd import clients
from hookd.clients.checks import Checks, Result, Status, fail, note, ok
from hookd.clients.entries import entry_command
from hookd.clients.installer import Installer
from hookd.clients.probes import Answer, run_entry, send_probes
from hookd.clients.setup import BaseSetup
from hookd.clients.switches import recorded_files


@dataclass(frozen=True)
class UsualChecks(BaseSetup, Checks):
    settings_file: str | None = None

    @abstractmethod
    def answer_in(self, reply: Any) -> Answer:
        """What the client makes of a reply before a call."""

    @property
    def installer(self) -> Installer:
        return clients.installer_of(self.host.client.name)

    @property
    def reinstall(self) -> str:
        return f"Run `hookd install --client {self.host.client.name}`."

    def hooks(self) -> Iterator[Result]:
        paths = recorded_files(self.host.client.name, self.host) or [str(self.installer.user_file(self.host.places))]
        results = [self._registration(Path(path)) for path in paths]
        yield from results
        if all(result.status is Status.OK for result in results):
            for step in self.installer.steps_left(self.host):
                yield fail(f"{self.host.client.title} does not call hookd's entries here yet", step)

    def settings(self) -> Iterator[Result]:
        host, switches = self.host, clients.switches_of(self.host.client.name)
        results = []
        for path in host.client.settings_files(host):
            text = host.text_at(path)
            for fault in switches.faults_beside_entries(path, text):
                status = Status.FAIL if fault.stops_hookd else Status.WARN
                results.append(Result(status, f"in {host.show(path)}, {fault.cause}", "Mend that file."))
        yield from results or [ok("nothing in the settings switches hooks off")]

    def program(self) -> Iterator[Result]:
        if path := shutil.which(self.installer.program):
            yield ok(f"found at {self.host.show(path)}")
        else:
            yield note(f"`{self.installer.program}` is not on the PATH")

    def probes(self) -> Iterator[Result]:
        """`hooks` has shown whether this command is the registered one."""
        if not self.record:
            return iter([fail("none was sent, because hookd is not installed", self.reinstall)])
        client = self.host.client
        command = ["/bin/sh", "-c", entry_command(client.name, client.dialect, client.dialect.guarding_events[0])]
        return send_probes(partial(run_entry, command, self.host.environment), self.answer_in, self.host)

    def other_hooks(self) -> Iterator[Result]:
        return iter(())

    def search_tool(self) -> Iterator[Result]:
        return iter(())

    def _registration(self, path: Path) -> Result:
        file, shown = self.installer.read(path, self.record), self.host.show(str(path))
        if not file.registered_events:
            return fail(f"hookd is not registered in {shown}", self.reinstall)
        if self.record and file.with_hookd(self.record) != path.read_bytes():
            return fail(f"hookd's entries in {shown} are not those of this version", self.reinstall)
        return ok(f"registered in {shown}")
