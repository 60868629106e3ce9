"""What every check looks at: this folder, the install, and the client."""

from dataclasses import dataclass

from hookd import clients
from hookd.clients.checks import Checks
from hookd.clients.setup import BaseSetup
from hookd.model.caching import cached_property


@dataclass(frozen=True)
class Setup(BaseSetup):
    settings_file: str | None = None  # one that the user names on the client's command line

    @cached_property
    def client_checks(self) -> Checks:
        return clients.checks_of(self.host, self.settings_file)
