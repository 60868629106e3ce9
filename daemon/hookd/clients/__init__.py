"""The coding agents that hookd can guard. Each is a package here, and nothing else has to know its name.

A package has up to four modules that others use, each behind a protocol: `client`, `installer`, `checks` and
`switches`. One that only runs another's entries has just the first. They load on first use.
"""

from collections.abc import Callable
from functools import cache
from importlib.util import find_spec
from pkgutil import iter_modules, resolve_name
from typing import TYPE_CHECKING, cast

if TYPE_CHECKING:
    from hookd.clients.checks import Checks
    from hookd.clients.histories import Histories
    from hookd.clients.installer import Extras, Installer
    from hookd.clients.switches import Switches
    from hookd.host import Host
    from hookd.model.client import Client
    from hookd_shim.dialects import Dialect

DEFAULT = "claude"
NAMES = (DEFAULT, *(module.name for module in iter_modules(__path__) if module.ispkg and module.name != DEFAULT))


@cache
def installable() -> tuple[str, ...]:
    return tuple(name for name in NAMES if find_spec(f"{__name__}.{name}.installer"))


@cache
def dialects() -> dict[str, "Dialect"]:
    return {name: client(name).dialect for name in NAMES}


def client(name: str = DEFAULT) -> "Client":
    """For judging its events."""
    return cast("Client", _part(name, "client:CLIENT"))


def installer_of(name: str) -> "Installer":
    """For `install` and `uninstall`."""
    return cast("Installer", _part(name, "installer:INSTALLER"))


def switches_of(name: str) -> "Switches":
    """For `self-protect` and `doctor`."""
    return cast("Switches", _part(name, "switches:SWITCHES"))


def checks_of(host: "Host", settings_file: str | None) -> "Checks":
    """For `doctor`, of the host's client. `settings_file` is one that the user names on the client's command line."""
    make = cast("Callable[[Host, str | None], Checks]", _part(host.client.name, "checks:checks_for"))
    return make(host, settings_file)


def extras() -> "Extras":
    """For `init`, the skill and the http transport, which are the default client's alone."""
    return cast("Extras", _part(DEFAULT, "installer:INSTALLER"))


def past_sessions() -> "Histories":
    """For `audit` and `reflect`, which read the default client's past sessions."""
    return cast("Histories", _part(DEFAULT, "transcripts.histories:HISTORIES"))


@cache
def _part(name: str, place: str) -> object:
    return resolve_name(f"{__name__}.{name}.{place}")
