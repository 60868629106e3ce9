"""The coding agents that hookd can guard. A new one is a package here, and its name in `NAMES`."""

from pkgutil import resolve_name
from typing import cast

from hookd.model.client import Client

NAMES = ("claude",)
DEFAULT = NAMES[0]


def client(name: str = DEFAULT) -> Client:
    return cast(Client, resolve_name(f"{__name__}.{name}.client:CLIENT"))
