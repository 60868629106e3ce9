"""Loads `consoles.toml`, which says when a program takes commands from its standard input."""

from functools import cache

import msgspec

from hookd.model.data_files import toml_beside


class Console(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """One program's entry. The table explains each field."""

    program: str
    subcommand: str = ""
    options: str = ""
    operands: int = 0
    one_dash: bool = False


@cache
def consoles() -> dict[str, list[Console]]:
    """By program."""
    found: dict[str, list[Console]] = {}
    for console in msgspec.convert(toml_beside(__file__)["console"], list[Console]):
        for program in console.program.split("|"):
            found.setdefault(program, []).append(console)
    return found
