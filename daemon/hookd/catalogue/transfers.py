"""Loads `transfers.toml`, which says which programs pass data on and which send it away."""

from collections.abc import Mapping, Sequence
from functools import cache
from typing import TypeVar

import msgspec

from hookd.catalogue.arguments import has_anywhere, matches, parsed
from hookd.catalogue.names import program_of
from hookd.model.data_files import toml_beside
from hookd.model.effects import Run


class Use(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """One way to use a program. The table explains each field."""

    program: str
    args: tuple[tuple[str, ...], ...] = ()
    unless: tuple[str, ...] = ()
    options: str = ""


class Relay(Use, frozen=True):
    words: bool = False
    picks: bool = False
    packs: bool = False
    archive: bool = False


class Sender(Use, frozen=True):
    words: bool = False
    files: bool = False
    reads: bool = False
    copies: str = ""
    to: str = ""


Entry = TypeVar("Entry", bound=Use)


def relay_of(run: Run) -> Relay | None:
    return _first_match(_by_program("relay", Relay), run)


def sender_of(run: Run) -> Sender | None:
    return _first_match(_by_program("sender", Sender), run)


def prints_environment(run: Run) -> bool:
    has_operand = not all(word.startswith("-") for word in run.arguments[1:])
    return not has_operand and _first_match(_by_program("environment", Use), run) is not None


def _first_match(table: Mapping[str, Sequence[Entry]], run: Run) -> Entry | None:
    program = program_of(run)
    for entry in table.get(program, ()):
        arguments = parsed(program, run.arguments[1:])
        is_named = not entry.args or any(matches(pattern, arguments) for pattern in entry.args)
        if is_named and not any(has_anywhere(word, arguments) for word in ("--help", *entry.unless)):
            return entry
    return None


@cache
def _by_program(section: str, kind: type[Entry]) -> Mapping[str, Sequence[Entry]]:
    table: dict[str, list[Entry]] = {}
    for fields in _content()[section]:
        entry = msgspec.convert(fields, kind)
        for program in entry.program.split("|"):
            table.setdefault(program, []).append(entry)
    return table


@cache
def _content() -> dict[str, list[object]]:
    return toml_beside(__file__)
