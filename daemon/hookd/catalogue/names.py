"""The plain name of a program, however a command spells it."""

import re
from collections.abc import Container

from hookd.model.effects import Run
from hookd.model.paths import name_of

VERSION = re.compile(r"(?<![0-9.])[0-9.]+\Z")


def plain_name(word: str, known: Container[str] = (), decoration: re.Pattern[str] = VERSION) -> str:
    """`/usr/bin/python3.12` is `python` if that is known. An ending can belong to the name, as in `sqlite3`."""
    name = name_of(word)
    if name in known:
        return name
    undecorated = decoration.sub("", name)
    return undecorated if undecorated in known else name


def program_of(run: Run, known: Container[str] = ()) -> str:
    """The plain name of what runs. A package runner is given `prisma@latest`, and runs `prisma`."""
    return plain_name(name_of(run.arguments[0]).partition("@")[0], known)
