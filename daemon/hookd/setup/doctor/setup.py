"""What every check looks at: this folder, the install, and the clients."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from hookd import clients
from hookd.clients.checks import Checks
from hookd.clients.setup import BaseSetup
from hookd.model.caching import cached_property
from hookd.model.client import Client
from hookd.setup.install.registrations import Registrations


@dataclass(frozen=True)
class Setup(BaseSetup):
    settings_file: str | None = None  # one that the user names on the client's command line
    names: Sequence[str] = ()  # of the clients to check; by default those in use

    @cached_property
    def registrations(self) -> Registrations:
        return Registrations(self.host.places, self.record)

    @cached_property
    def client_checks(self) -> dict[Client, Checks]:
        names = self.registrations.chosen(self.names, Path(self.settings_file) if self.settings_file else None)
        hosts = (self.host.as_client(clients.client(name)) for name in names)
        return {host.client: clients.checks_of(host, self.settings_file) for host in hosts}
