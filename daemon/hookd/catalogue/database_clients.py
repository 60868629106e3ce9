"""Loads `database_clients.toml`, which says how programs are given statements to run."""

from functools import cache
from typing import Literal

import msgspec

from hookd.model.data_files import toml_beside

Language = Literal["sql", "mongo", "redis", "code"]


class DatabaseClient(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """One client's entry. The table explains each field."""

    program: str
    options: str
    args: tuple[str, ...] = ()
    language: Language = "sql"
    variables: tuple[str, ...] = ()
    on_file: bool = False
    one_dash: bool = False


@cache
def database_clients() -> dict[str, list[DatabaseClient]]:
    """By program, in the table's order."""
    content = toml_beside(__file__)
    clients: dict[str, list[DatabaseClient]] = {}
    for client in msgspec.convert(content["client"], list[DatabaseClient]):
        for program in client.program.split("|"):
            clients.setdefault(program, []).append(client)
    return clients
