"""Recognise a program's subcommands from a table."""

from collections.abc import Mapping

from msgspec.structs import replace

from hookd.catalogue.arguments import matches, parsed
from hookd.catalogue.names import program_of
from hookd.catalogue.syntax import Syntax
from hookd.model.effects import Run

# With one of these, a command only says what it would do.
_REHEARSALS = frozenset(
    {"help", "--help", "-help", "--dry-run", "--dry-run=client", "--dry-run=server", "--dryrun", "--preview-only"}
    | {"--dry-run=true", "--pretend", "--what-if", "--no-act", "--generate-cli-skeleton", "can-i"}
)


class Phrases:
    """Built from lines such as `"kubectl|oc delete ns|ns/*"`, each with a meaning.

    The first word is the program. The others are a pattern for its arguments, in any letter case.
    """

    def __init__(self, meanings: Mapping[str, str]) -> None:
        self._by_program: dict[str, list[tuple[list[str], str]]] = {}
        for phrase, meaning in meanings.items():
            programs, _, pattern = phrase.partition(" ")
            for program in programs.split("|"):
                self._by_program.setdefault(program, []).append((pattern.split(), meaning))
        self.programs = frozenset(self._by_program)

    def meaning(self, run: Run) -> str | None:
        phrases = self._by_program.get(program_of(run))
        if not phrases or run.arguments[-1] == "-h" or not _REHEARSALS.isdisjoint(run.arguments):
            return None
        arguments = replace(parsed("", run.arguments[1:], strictly=True), syntax=Syntax(many_targets=True))
        return next((meaning for pattern, meaning in phrases if matches(pattern, arguments)), None)
