"""The subcommands that run git's hooks, and the variables that switch hook managers off."""

from functools import cache

import msgspec
from msgspec import Struct

from hookd.model.data_files import toml_beside


class Switch(Struct, frozen=True, forbid_unknown_fields=True):
    manager: str
    values: tuple[str, ...] = ()


class GitHooks(Struct, frozen=True, forbid_unknown_fields=True):
    subcommands: frozenset[str]
    variables: dict[str, Switch]


@cache
def git_hooks() -> GitHooks:
    return msgspec.convert(toml_beside(__file__), GitHooks)
