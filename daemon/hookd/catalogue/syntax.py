"""Loads `syntax.toml`, which says how each program reads its arguments."""

from functools import cache

import msgspec

from hookd.model.data_files import toml_beside


class Syntax(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """One program's entry. The table explains each field."""

    one_dash: bool = False
    many_targets: bool = False
    help_last: bool = False
    value_options: frozenset[str] = frozenset()
    flags: frozenset[str] = frozenset()
    dry_run: tuple[str, ...] = ()
    prefixes: frozenset[str] = frozenset()
    aliases: dict[str, str] = {}
    same_options: tuple[tuple[str, ...], ...] = ()

    def names_of(self, option: str) -> tuple[str, ...]:
        return next((names for names in self.same_options if option in names), (option,))


USUAL = Syntax()


def syntax_of(program: str) -> Syntax:
    return _table().get(program, USUAL)


@cache
def _table() -> dict[str, Syntax]:
    content = toml_beside(__file__)
    entries = msgspec.convert(content, dict[str, Syntax])
    return {program: syntax for programs, syntax in entries.items() for program in programs.split("|")}
