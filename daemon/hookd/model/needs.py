"""What a table needs in order to do anything. `hookd doctor` looks for each, and names the missing ones."""

from msgspec import Struct


class NeedsFiles(Struct, frozen=True):
    """Each pattern has to match something, unless one is enough."""

    patterns: tuple[str, ...]
    one_is_enough: bool = False


class NeedsText(Struct, frozen=True):
    """For each pattern, some file has to hold a match of the RE2 expression."""

    patterns: tuple[str, ...]
    regex: str
    label: str


class NeedsProgram(Struct, frozen=True):
    name: str


class NeedsGrep(Struct, frozen=True):
    """Sessions have to have a tool of their own for searching files."""


Need = NeedsFiles | NeedsText | NeedsProgram | NeedsGrep
