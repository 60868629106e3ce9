"""Report the em dashes that a call adds to a file, with their line numbers.

    [em-dash]
    paths = ["*.md", "src/"]
    characters = ["\\u2014", "\\u2013", "&mdash;"]

Replies after a call that writes a new em dash. A hyphen passes, and so does a dash that was there before, also when
its line is moved or partly reworded. Files over 4 MiB are skipped.

`paths` (all text files) says where. `characters` (the em dash alone) lists the characters or strings to report.
"""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import Annotated

from msgspec import Meta

from hookd.api import Call, Finding, Moment, PathSettings, Spot, WrittenFile, policy
from hookd.engine.written import show_lines
from hookd.model.text import shorten

EM_DASH = "\N{EM DASH}"
BEFORE, AFTER = 0, 1


class Settings(PathSettings, frozen=True):
    characters: tuple[Annotated[str, Meta(pattern=r"\A[^\r\n]+\Z")], ...] = (EM_DASH,)

    def summary(self) -> str:
        return "write no " + " or ".join("em dash" if text == EM_DASH else f'"{text}"' for text in self.characters)


@policy("em-dash", at=Moment.AFTER_CALL)
def em_dash(call: Call, settings: Settings) -> Iterator[Finding]:
    files = list(call.written_files())
    for character in settings.characters:
        found = {file.path: spots for file in files if (spots := _added(character, file, call))}
        if found:
            path, *others = found
            name = "an em dash" if character == EM_DASH else f'"{shorten(character, 20)}"'
            remedy = "Use a comma, a colon, brackets or two sentences." if character == EM_DASH else "Write it without."
            yield Finding(path, f"this call added {name} at {show_lines(call, found)}", remedy, also=tuple(others))


def _added(character: str, file: WrittenFile, call: Call) -> list[Spot]:
    """The new occurrences of the character. One is new if the words on both sides of it are new neighbours."""
    if character not in file.new:
        return []
    lines = {spot.line for spot in file.added(partial(_neighbours, character, BEFORE, call))}
    return [spot for spot in file.added(partial(_neighbours, character, AFTER, call)) if spot.line in lines]


def _neighbours(character: str, side: int, call: Call, text: str) -> Iterator[Spot]:
    for number, line in enumerate(text.split("\n"), 1):
        for before, after in pairwise(line.split(character)):
            call.host.budget.check()
            yield Spot(number, "".join(before.split()[-1:] if side == BEFORE else after.split()[:1]))
