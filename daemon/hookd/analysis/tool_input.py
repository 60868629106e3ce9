"""The input of a tool that hookd has no model of, such as an MCP server's."""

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
