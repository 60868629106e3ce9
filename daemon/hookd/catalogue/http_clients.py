"""Loads `http_clients.toml`, which says how each HTTP client is told what to send."""

import tomllib
from functools import cache
from pathlib import Path
from typing import Literal

import msgspec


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
    content = tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8"))
    clients = msgspec.convert(content["client"], list[HttpClient])
    return {program: client for client in clients for program in client.program.split("|")}
