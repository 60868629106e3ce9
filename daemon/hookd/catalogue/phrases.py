"""Recognise a program's subcommands from a table."""

import fnmatch
import re
from collections.abc import Callable, Mapping
from functools import lru_cache

from hookd.model.effects import Run
from hookd.model.paths import name_of

# With one of these, a command only says what it would do.
_REHEARSALS = frozenset(
    {"help", "--help", "-help", "--dry-run", "--dry-run=client", "--dry-run=server", "--dryrun", "--preview-only"}
    | {"--dry-run=true", "--pretend", "--what-if", "--no-act", "--generate-cli-skeleton", "can-i"}
)
_WILDCARDS = frozenset("*?[")


def program_of(run: Run) -> str:
    """Its name, without a folder or the version of `prisma@latest`."""
    word = run.arguments[0]
    return name_of(word).partition("@")[0] if "/" in word or "@" in word else word


class Phrases:
    """Built from lines such as `"kubectl|oc delete ns|ns/*"`, each with a meaning.

    The first word is the program. The others are globs that its arguments have to match in this order, with any
    others in between, and in any order if they are options. `|` separates alternatives, and `!` rules a word out.
    """

    def __init__(self, meanings: Mapping[str, str]) -> None:
        self._by_program: dict[str, list[tuple[list[str], str]]] = {}
        for phrase, meaning in meanings.items():
            programs, *words = phrase.split()
            for program in programs.split("|"):
                self._by_program.setdefault(program, []).append((words, meaning))
        self.programs = frozenset(self._by_program)

    def meaning(self, run: Run) -> str | None:
        phrases = self._by_program.get(program_of(run))
        if not phrases or run.arguments[-1] == "-h" or not _REHEARSALS.isdisjoint(run.arguments):
            return None
        arguments = list(map(str.lower, run.arguments[1:]))
        for words, meaning in phrases:
            if _says(arguments, words):
                return meaning
        return None


def _says(arguments: list[str], words: list[str]) -> bool:
    rest = iter(arguments)  # each word that is no option uses up the arguments as far as its match
    for word in words:
        is_there = any(map(_matcher(word), arguments if word[0] in "-!" else rest))
        if is_there == (word[0] == "!"):
            return False
    return True


@lru_cache(maxsize=1024)
def _matcher(word: str) -> Callable[[str], object]:
    patterns = word.removeprefix("!").lower().split("|")
    if _WILDCARDS.isdisjoint(word):
        return frozenset(patterns).__contains__
    return re.compile("|".join(map(fnmatch.translate, patterns))).match
