"""The coding agents that hookd can guard. A new one is a package here, and its name in `NAMES`.

A package has four parts, each behind a protocol. They load on first use, so the daemon pays only for what it needs.
"""

from collections.abc import Callable
from functools import cache
from pkgutil import resolve_name
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from hookd.clients.checks import Checks
    from hookd.clients.histories import Histories
    from hookd.clients.installer import Installer
    from hookd.host import Host
    from hookd.model.client import Client

NAMES = ("claude",)
DEFAULT = NAMES[0]


def client(name: str = DEFAULT) -> "Client":
    """For judging its events."""
    return cast("Client", _part(name, "client:CLIENT"))


def installer_of(name: str = DEFAULT) -> "Installer":
    """For `install`, `uninstall` and `init`."""
    return cast("Installer", _part(name, "install.installer:INSTALLER"))


def histories_of(name: str = DEFAULT) -> "Histories":
    """For `audit` and `reflect`."""
    return cast("Histories", _part(name, "transcripts.histories:HISTORIES"))


def checks_of(host: "Host", settings_file: str | None) -> "Checks":
    """For `doctor`, of the host's client. `settings_file` is one that the user names on the client's command line."""
    make = cast("Callable[[Host, str | None], Checks]", _part(host.client.name, "doctor.checks:checks_for"))
    return make(host, settings_file)


@cache
def _part(name: str, place: str) -> object:
    return resolve_name(f"{__name__}.{name}.{place}")
