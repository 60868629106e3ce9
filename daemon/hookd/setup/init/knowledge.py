"""The types of `knowledge.toml`, which explains their keys."""

from functools import cache

import msgspec
from msgspec import Struct

from hookd.model.data_files import toml_beside

Words = tuple[str, ...]


class Entry(Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    pass


class Lock(Entry, frozen=True):
    files: Words
    manager: str
    runs: str


class Vendor(Entry, frozen=True):
    folder: str
    sign: str
    writers: Words


class Generator(Entry, frozen=True):
    header: str
    writers: Words
    names: Words = ()


class Migrations(Entry, frozen=True):
    folders: Words
    names: str
    rewritten: Words


class Linter(Entry, frozen=True):
    paths: Words
    run: Words = ()
    configs: Words = ()
    says: dict[str, str] = {}
    homes: Words = ()
    locks: Words = ()
    fixes: Words = ()


class Hook(Entry, frozen=True):
    policy: str
    moments: Words
    signs: Words


class Knowledge(Entry, frozen=True):
    generated_header: str
    generated_folders: Words
    generated_names: str
    generating_tasks: str
    sample_folders: Words
    locks: tuple[Lock, ...]
    vendors: tuple[Vendor, ...]
    generators: tuple[Generator, ...]
    migrations: Migrations
    linters: tuple[Linter, ...]
    hooks: tuple[Hook, ...]


@cache
def knowledge() -> Knowledge:
    return msgspec.convert(toml_beside(__file__), Knowledge)
