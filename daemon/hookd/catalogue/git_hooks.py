"""The subcommands that run git's hooks, and the variables that switch hook managers off."""

import tomllib
from functools import cache
from pathlib import Path

import msgspec
from msgspec import Struct


class Switch(Struct, frozen=True, forbid_unknown_fields=True):
    manager: str
    values: tuple[str, ...] = ()


class GitHooks(Struct, frozen=True, forbid_unknown_fields=True):
    subcommands: frozenset[str]
    variables: dict[str, Switch]


@cache
def git_hooks() -> GitHooks:
    return msgspec.convert(tomllib.loads(Path(__file__).with_suffix(".toml").read_text("utf-8")), GitHooks)
