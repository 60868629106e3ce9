"""Recognise a program's subcommands from a table."""

from collections.abc import Iterable, Mapping
from fnmatch import fnmatchcase

from hookd.common.paths import name_of
from hookd.model.effects import Run

# With one of these, a command only says what it would do.
_REHEARSALS = frozenset(
    {"help", "--help", "-help", "--dry-run", "--dry-run=client", "--dry-run=server", "--dryrun", "--preview-only"}
    | {"--dry-run=true", "--pretend", "--what-if", "--no-act", "--generate-cli-skeleton", "can-i"}
)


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
        arguments = [argument.lower() for argument in run.arguments[1:]]
        return next((meaning for words, meaning in phrases if _says(arguments, words)), None)


def _says(arguments: list[str], words: list[str]) -> bool:
    rest = iter(arguments)  # each word that is no option uses up the arguments as far as its match
    for word in words:
        is_there = _has(arguments if word[0] in "-!" else rest, word.removeprefix("!"))
        if is_there == word.startswith("!"):
            return False
    return True


def _has(arguments: Iterable[str], word: str) -> bool:
    patterns = word.lower().split("|")
    return any(fnmatchcase(argument, pattern) for argument in arguments for pattern in patterns)
