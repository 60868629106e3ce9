"""`programs.toml`, read on first use."""

import re
from functools import cache
from typing import Any, Literal

import msgspec
from msgspec import Struct

from hookd.catalogue.names import VERSION, plain_name
from hookd.model.data_files import toml_beside

Names = frozenset[str]

_VERSION_OR_FILE_SYSTEM = re.compile(rf"\.ext\d*\Z|{VERSION.pattern}")


class Program(Struct, frozen=True, forbid_unknown_fields=True):
    """One entry of `programs.toml`, which explains each field."""

    names: Names = frozenset()
    operands: Literal["text", "names", "secret", "unknown"] = "unknown"
    secret: Names = frozenset()
    name: Names = frozenset()
    text: Names = frozenset()
    flags: Names = frozenset()
    code: Names = frozenset()
    shell: Names = frozenset()
    runs: int | None = None
    after: Names = frozenset()
    storing: Names = frozenset()
    prints: bool = False
    revisions: bool = False
    edits: bool = False
    reads: Literal["text", "shell", "unknown"] = "unknown"


class Table(Struct, frozen=True, rename="kebab", forbid_unknown_fields=True):
    words: Names
    name_options: Names
    text_options: Names
    flags: Names
    storing_words: Names
    reading_words: Names
    program: tuple[Program, ...]


UNKNOWN = Program()


@cache
def table() -> Table:
    content = toml_beside(__file__)
    return msgspec.convert(_split(content) | {"program": list(map(_split, content["program"]))}, Table)


def program_named(word: str) -> Program:
    """`/usr/bin/python3.12` is `python`, and `mkfs.ext4` is `mkfs`."""
    programs = _by_name()
    if word.endswith("/"):  # a folder
        return UNKNOWN
    return programs.get(plain_name(word, programs, _VERSION_OR_FILE_SYSTEM), UNKNOWN)


@cache
def _by_name() -> dict[str, Program]:
    return {name: program for program in table().program for name in program.names}


def _split(entry: dict[str, Any]) -> dict[str, Any]:
    lists = {key: value for key, value in entry.items() if isinstance(value, str) and key not in ("operands", "reads")}
    return entry | {key: value.split() for key, value in lists.items()}
