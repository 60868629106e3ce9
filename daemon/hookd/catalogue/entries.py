"""Loads `operations/*.toml`: one entry for each operation that cannot be taken back.

A cold start only scans the files for their `program` lines. An entry is parsed on the first use of its program.
"""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence, Set
from enum import StrEnum
from functools import cache
from pathlib import Path

import msgspec

from hookd.model.errors import HookdError

FOLDER = Path(__file__).with_name("operations")

_HEADER = "\n[[operation]]"
_PROGRAM = re.compile(r"""\nprogram *= *["']([^"'\n]+)""")
_ID = re.compile(r"""\nid *= *["']([^"'\n]+)""")
_SECRET_HARM = re.compile(r"\nharm *= *.\w+-secret")


class Harm(StrEnum):
    DESTROYS = "destroys"
    PRINTS_SECRET = "prints-secret"
    OVERWRITES_SECRET = "overwrites-secret"


class Operation(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    """One entry. docs/catalogue.md explains each key."""

    id: str
    program: str
    args: tuple[str | tuple[str, ...], ...] = ()
    unless: tuple[str, ...] = ()
    fed_by: tuple[str, ...] = msgspec.field(name="fed-by", default=())  # only when piped from one of these programs
    target: tuple[str, ...] = ()
    endpoint: tuple[str, ...] = ()
    harm: Harm = Harm.DESTROYS
    writes: tuple[str, ...] = ()
    would: str
    remedy: str = ""
    stop: tuple[str, ...]
    passes: tuple[str, ...] = msgspec.field(name="pass")

    def __post_init__(self) -> None:
        if len({type(item) for item in self.args}) > 1:
            raise ValueError(f"`args` of {self.id} mixes words and patterns")
        if not self.stop or not self.passes:
            raise ValueError(f"{self.id} needs an example under both `stop` and `pass`")

    @property
    def patterns(self) -> Sequence[Sequence[str]]:
        patterns = [item for item in self.args if isinstance(item, tuple)]
        return patterns or [[item for item in self.args if isinstance(item, str)]]


class _Family(msgspec.Struct, forbid_unknown_fields=True):
    operation: tuple[Operation, ...] = ()


def listed_programs() -> Set[str]:
    return _sources().keys()


def operations_of(program: str) -> Sequence[Operation]:
    return _parsed_for(program) if program in _sources() else ()


@cache
def families() -> Mapping[str, Sequence[Operation]]:
    """The whole catalogue, by the name of each file."""
    return {family: parse_family(family, text) for family, text in _texts()}


@cache
def checks() -> Mapping[str, str]:
    """What each check that is written in Python stops, by its id."""
    return tomllib.loads(FOLDER.with_name("checks.toml").read_text("utf-8"))


@cache
def destructive_ids() -> Sequence[str]:
    """Found by a scan, since settings that name an id are read at a cold start."""
    entries = (entry for _, text in _texts() for entry in f"\n{text}".split(_HEADER)[1:])
    lines = (_ID.search(entry) for entry in entries if not _SECRET_HARM.search(entry))
    return [*checks(), *(line[1] for line in lines if line)]


def parse_family(family: str, text: str) -> Sequence[Operation]:
    try:
        return msgspec.convert(tomllib.loads(text), _Family).operation
    except (tomllib.TOMLDecodeError, msgspec.ValidationError) as error:
        raise HookdError(f"the catalogue's {family}.toml is faulty: {error}") from error


@cache
def _parsed_for(program: str) -> Sequence[Operation]:
    return [operation for family, text in _sources()[program] for operation in parse_family(family, text)]


@cache
def _sources() -> Mapping[str, Sequence[tuple[str, str]]]:
    """By program: the family and the text of each of its entries."""
    sources: dict[str, list[tuple[str, str]]] = {}
    for family, text in _texts():
        for entry in f"\n{text}".split(_HEADER)[1:]:
            line = _PROGRAM.search(entry)
            for program in line[1].split("|") if line else ():
                sources.setdefault(program, []).append((family, _HEADER + entry))
    return sources


def _texts() -> Iterator[tuple[str, str]]:
    return ((path.stem, path.read_text("utf-8")) for path in sorted(FOLDER.glob("*.toml")))
