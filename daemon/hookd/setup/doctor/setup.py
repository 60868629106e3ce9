"""What every check looks at: this folder, the install, and the client."""

from dataclasses import dataclass

from hookd import clients
from hookd.clients.checks import Checks
from hookd.host import Host
from hookd.model.caching import cached_property
from hookd.store.installed.own import own
from hookd.store.installed.record import Record


@dataclass(frozen=True)
class Setup:
    host: Host
    settings_file: str | None = None  # one that the user names on the client's command line

    @property
    def record(self) -> Record | None:
        return own(self.host).record

    @property
    def root(self) -> str:
        return self.host.checkout_of(self.host.cwd) or self.host.cwd

    @cached_property
    def client_checks(self) -> Checks:
        return clients.checks_of(self.host, self.settings_file)
