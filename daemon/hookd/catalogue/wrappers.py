"""Programs that run another command: those of `wrappers.toml`, and those that a profile declares."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from hookd.model.data_files import toml_beside

Option = Annotated[str, Meta(pattern=r"^--?[^\s,=]+$")]


class Wrapper(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, rename="kebab"):
    """A program that runs another command."""

    program: Annotated[str, Meta(pattern=r"^[^\s/]+$")]
    subcommand: tuple[str, ...] = ()
    options: tuple[Option, ...] = ()  # those that take a value
    operands: Annotated[int, Meta(ge=0, le=9)] = 0
    after: tuple[str, ...] = ()
    code: tuple[Option, ...] = ()
    shell: Literal["never", "one-word", "joined"] = "never"
    machine: str = ""
    target: tuple[Option, ...] = ()


class KnownWrapper(Wrapper, frozen=True, kw_only=True):
    """The table explains these keys. A profile lacks them, since most would let it hide a command."""

    transparent: bool = False
    idle: tuple[Option, ...] = ()
    logs: tuple[Option, ...] = ()
    appends: tuple[Option, ...] = ()
    background: bool = False
    one_dash: bool = False
    keystrokes: bool = False
    disposable: bool = False


@cache
def known_wrappers() -> Mapping[str, Sequence[KnownWrapper]]:
    content = toml_beside(__file__)
    by_program: dict[str, list[KnownWrapper]] = {}
    for wrapper in msgspec.convert(content["wrapper"], list[KnownWrapper]):
        for program in wrapper.program.split("|"):
            by_program.setdefault(program, []).append(wrapper)
    return by_program


def declared_for(program: str, declared: Iterable[Wrapper]) -> list[KnownWrapper]:
    chosen = (wrapper for wrapper in declared if program in wrapper.program.split("|"))
    return [KnownWrapper(**msgspec.structs.asdict(wrapper)) for wrapper in chosen]
