"""The values that a script computes, as far as they can be known.

Text, numbers, lists and tables are Python's own. A path object is its text, and an unknown value is a HOLE.
"""

import os
from collections.abc import Iterable, Iterator

from msgspec import Struct

from hookd.model.effects import HOLE
from hookd.shell.values import sweep_of, swept

MAX_CHOICES = 64
MAX_ITEMS = 5000
MAX_TEXT = 1 << 17

Value = object


class Symbol(Struct, frozen=True):
    """Something from a library, by its dotted name."""

    name: str


class OneOf(Struct, frozen=True, eq=False):
    choices: tuple[Value, ...]


class Some(Struct, frozen=True, eq=False):
    """In a list: any number of items like `value`, perhaps none."""

    value: Value


class Handle(Struct, frozen=True):
    path: str
    unpacker: tuple[str, ...] = ()  # for an archive, the command that extracts it


class Regex(Struct, frozen=True):
    pattern: str


def choices(value: Value) -> tuple[Value, ...]:
    if type(value) is Some:
        return choices(value.value)
    return value.choices if type(value) is OneOf else (value,)


def one_of(values: Iterable[Value]) -> Value:
    distinct: dict[object, Value] = {}
    for value in values:
        for each in choices(value):
            distinct[each if isinstance(each, str) else id(each)] = each
    if len(distinct) == 1:
        return distinct.popitem()[1]
    return OneOf(tuple(distinct.values())) if 0 < len(distinct) <= MAX_CHOICES else summary(distinct.values())


def plain(item: Value) -> Value:
    """An item of a list, without the doubt about how often it is there."""
    while type(item) is Some:
        item = item.value
    return item


def loosely(values: Iterable[Value]) -> list[Value]:
    """The same items, when their order is not known or they may be missing."""
    return [Some(plain(item)) for item in values]


def summary(values: Iterable[Value]) -> str:
    """One text that stands for all of `values`."""
    texts = [text(each) for value in values for each in choices(value)]
    start = os.path.commonprefix(texts)  # noqa: RUF071 (by character is what is wanted)
    return swept(start.removesuffix(HOLE) + HOLE, sweep_of(texts))


def bounded(value: Value) -> Value:
    if isinstance(value, list) and len(value) > MAX_ITEMS:
        return [Some(summary(value))]
    return HOLE if isinstance(value, str) and len(value) > MAX_TEXT else value


def text(value: Value) -> str:
    if isinstance(value, str):
        return value
    return str(value) if type(value) is int else HOLE


def is_known(value: Value) -> bool:
    return value is None or isinstance(value, int) or (isinstance(value, str) and HOLE not in value)


def is_exact(values: list[Value]) -> bool:
    return not any(isinstance(value, Some) for value in values)


def truth(value: Value) -> bool | None:
    if isinstance(value, OneOf):
        truths = set(map(truth, value.choices))
        return truths.pop() if len(truths) == 1 else None
    if isinstance(value, str):
        return None if value and not value.strip(HOLE) else bool(value)
    if isinstance(value, list | dict):
        # An empty one is false in Python and true in JavaScript.
        return True if any(not isinstance(item, Some) for item in value) else None
    return bool(value) if is_known(value) else None


def items(value: Value) -> list[Value]:
    """What a loop over `value` gets."""
    if isinstance(value, OneOf):
        return [Some(one_of(item for each in value.choices for item in items(each)))]
    if isinstance(value, dict):
        return [Some(key) if HOLE in key else key for key in value]
    return list(value) if isinstance(value, list | Iterator) else [Some(HOLE)]


def words(values: Iterable[Value], depth: int = 1) -> list[str]:
    """The texts among `values`, and in the lists and tables among them."""
    found = []
    for value in values:
        for each in choices(value):
            if isinstance(each, str):
                found.append(each)
            elif depth and isinstance(each, list | dict):
                found += words(each.values() if isinstance(each, dict) else each, depth - 1)
    return found
