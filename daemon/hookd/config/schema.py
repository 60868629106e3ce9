"""The keys that every table takes, and which way each key loosens a rule."""

from collections.abc import Iterator
from functools import cache
from typing import Annotated, Any, Literal, TypeVar, get_type_hints

from msgspec import Meta, Struct, field

from hookd.model.events import Moment
from hookd.model.needs import Need, NeedsFiles

Value = TypeVar("Value")
_MARKS = {mark: Meta(extra={mark: True}) for mark in ("allows", "guards")}

# Marks a key for which more (a higher number, another entry, true) lets more through.
Allowance = Annotated[Value, _MARKS["allows"]]
# Marks a switch for which false does.
Safeguard = Annotated[bool, _MARKS["allows"], _MARKS["guards"]]

# A table without `action` lets the policy choose between `ask` and `deny`.
_ACTION_RANKS = {"off": 0, "warn": 1, "ask": 2, None: 3, "deny": 4}


class Settings(Struct, frozen=True, kw_only=True, rename="kebab", forbid_unknown_fields=True):
    action: Literal["deny", "ask", "warn", "off"] | None = None
    exclude: Allowance[tuple[str, ...]] = ()
    reason: str = ""

    def patterns(self) -> tuple[str, ...] | None:
        """The files that the table governs; None for all."""
        return None

    def summary(self) -> str | None:
        """What the table demands, in a few words. Empty if the policy's name says it; None if it refuses nothing."""
        return ""

    def needs(self) -> Iterator[Need]:
        """What must exist for the table to have any effect. `hookd doctor` checks it."""
        yield from ()

    def skips(self, moment: Moment) -> bool:
        """Whether this table has no use for the policy's check at that moment."""
        return False


class PathSettings(Settings, frozen=True, kw_only=True):
    paths: tuple[str, ...] | None = None

    def patterns(self) -> tuple[str, ...] | None:
        return self.paths

    def needs(self) -> Iterator[Need]:
        yield NeedsFiles(self.paths or ())


class GroupSettings(PathSettings, frozen=True, kw_only=True):
    """A table that may also be written as an array of groups. Each is a rule of its own, under the policy's name."""


class ToolCall(Struct, frozen=True, forbid_unknown_fields=True):
    tool: str
    input: dict[str, Any] = {}


Example = str | ToolCall  # text is a shell command


class Examples(Struct, frozen=True, forbid_unknown_fields=True, rename={"pass_": "pass"}):
    """What `hookd test` judges."""

    stop: tuple[Example, ...] = ()
    pass_: tuple[Example, ...] = ()


class NamedSettings(PathSettings, frozen=True, kw_only=True):
    """One of an array of tables. Each is a rule with a name of its own, and no other layer relaxes it."""

    name: str
    stop: tuple[Example, ...] = ()
    pass_: tuple[Example, ...] = field(default=(), name="pass")


class OpaqueSettings(PathSettings, frozen=True, kw_only=True):
    """The table of a policy whose code is not loaded here. `options` holds the keys that only the policy knows."""

    options: dict[str, Any] = {}


@cache
def _marked_fields(kind: type[Settings], mark: str) -> tuple[str, ...]:
    hints = get_type_hints(kind, include_extras=True)
    return tuple(name for name, hint in hints.items() if _MARKS[mark] in getattr(hint, "__metadata__", ()))


def relaxable_fields(kind: type[Settings]) -> tuple[str, ...]:
    return ("action", *_marked_fields(kind, "allows"))


def allows_more(kind: type[Settings], name: str, old: Any, new: Any) -> bool:
    """Whether the new value of one of the `relaxable_fields` lets more through than the old."""
    if name == "action":
        return _ACTION_RANKS[new] < _ACTION_RANKS[old]
    if name in _marked_fields(kind, "guards"):
        return bool(old and not new)
    return any(entry not in old for entry in new) if isinstance(new, tuple) else bool(new > old)
