"""What the checks of `hookd doctor` start from, a client's and hookd's own alike."""

from dataclasses import dataclass

from hookd.host import Host
from hookd.store.installed.own import own
from hookd.store.installed.record import Record


@dataclass(frozen=True)
class BaseSetup:
    host: Host

    @property
    def record(self) -> Record | None:
        return own(self.host).record

    @property
    def root(self) -> str:
        return self.host.checkout_of(self.host.cwd) or self.host.cwd
