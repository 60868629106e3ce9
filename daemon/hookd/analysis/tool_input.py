"""A tool's input as plain data, which is all that hookd has of an MCP server's."""

import json
import re
from collections.abc import Iterator
from itertools import islice
from typing import Any

from hookd.host.budget import Budget

MAX_NAMED_PATH_CHARACTERS = 1024
MAX_NAMED_PATHS = 1000

_PATH_KEY = re.compile("path|file|dir|folder|source|dest|target|uri|attach|^to$|^from$|^src$|^dst$|out", re.IGNORECASE)


def strings_in(value: Any, budget: Budget, key: str = "") -> Iterator[tuple[str, str]]:
    """Every string at any depth, each with the nearest key."""
    budget.check()
    if isinstance(value, dict):
        for inner_key, inner in value.items():
            yield from strings_in(inner, budget, inner_key)
    elif isinstance(value, list):
        for inner in value:
            yield from strings_in(inner, budget, key)
    elif isinstance(value, str):
        yield key, value


def named_paths(tool_input: Any, budget: Budget) -> Iterator[tuple[str, str]]:
    """The strings that may be paths, each with its key."""
    paths = (
        (key, text.removeprefix("file://"))
        for key, text in strings_in(tool_input, budget)
        if 0 < len(text) <= MAX_NAMED_PATH_CHARACTERS and _PATH_KEY.search(key)
    )
    return islice(paths, MAX_NAMED_PATHS)


def texts_at(value: Any, key: str, budget: Budget) -> Iterator[str]:
    """Each value at or below `key`, as text. Dots in `key` lead into objects, and a list stands for its items."""
    budget.check()
    if isinstance(value, list):
        for item in value:
            yield from texts_at(item, key, budget)
    elif isinstance(value, dict):
        for name, inner in value.items():
            if not key or f"{key}.".startswith(f"{name}."):
                yield from texts_at(inner, key[len(name) + 1 :], budget)
    elif not key:
        yield value if isinstance(value, str) else json.dumps(value)
