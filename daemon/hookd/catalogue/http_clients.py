"""Loads `http_clients.toml`, which says how each HTTP client is told what to send."""

from functools import cache
from typing import Literal

import msgspec

from hookd.model.data_files import toml_beside


class HttpClient(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """One client's entry. The table explains each field."""

    program: str
    options: str
    subcommand: tuple[str, ...] = ()
    host: str = ""
    operands: Literal["urls", "method-url"] = "urls"
    method: str = ""
    sends_input: bool = False


@cache
def http_clients() -> dict[str, HttpClient]:
    content = toml_beside(__file__)
    clients = msgspec.convert(content["client"], list[HttpClient])
    return {program: client for client in clients for program in client.program.split("|")}
