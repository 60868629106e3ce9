"""The largest parts of a file, as a hint of where to split it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from heapq import nlargest
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

from hookd.analysis.content.markup import MAX_CHARACTERS
from hookd.host.budget import Budget
from hookd.host.grammars import GRAMMARS, Tree, code_in, first_line, last_line
from hookd.model.languages import language_of
from hookd.model.text import shorten

if TYPE_CHECKING:
    from tree_sitter import Node

MIN_LINES = 3
MAX_DEPTH = 12

_HEADING = re.compile(r"#{1,3} ")
_UNINDENTED = re.compile(r"[\w.@:\[*]|<\w|#[a-z][\w-]*.*\{")


class Section(NamedTuple):
    title: str
    first: int
    last: int

    def __str__(self) -> str:
        return f"`{self.title}` (lines {self.first}-{self.last})"


def largest_sections(path: str, text: str, budget: Budget, count: int = 3) -> list[Section]:
    if len(text) > MAX_CHARACTERS:
        return []
    language, lines = language_of(path, text), text.removesuffix("\n").split("\n")
    if language and language in GRAMMARS:
        definitions = _definitions(Tree(language, text, budget).root, len(lines))
        spans = [(first_line(node), last_line(node)) for node in definitions]
    else:
        spans = list(_by_layout(lines, is_prose=path.endswith((".md", ".mdx"))))
    long_enough = [(first, last) for first, last in spans if last - first + 1 >= MIN_LINES]
    largest = nlargest(count, long_enough, key=lambda span: span[1] - span[0])
    return [Section(_title(lines[first - 1 : last]), first, last) for first, last in largest]


def _definitions(root: Node, line_count: int) -> list[Node]:
    """The top-level ones. Moving out one that is most of the file would not help, so then it is that one's members."""
    nodes = code_in(root)
    for _ in range(MAX_DEPTH):
        bulk = next((node for node in nodes if last_line(node) - first_line(node) > line_count * 0.8), None)
        if bulk is None:
            break
        nodes = code_in(bulk)
    return nodes


def _by_layout(lines: list[str], *, is_prose: bool) -> Iterator[tuple[int, int]]:
    """A part runs from one heading, or one line that is not indented, to the next."""
    starts, is_fenced = [], False
    for number, line in enumerate(lines, 1):
        is_fenced ^= is_prose and line.startswith("```")
        if not is_fenced and (_HEADING if is_prose else _UNINDENTED).match(line):
            starts.append(number)
    return ((start, following - 1) for start, following in pairwise([*starts, len(lines) + 1]))


def _title(lines: list[str]) -> str:
    undecorated = next((line for line in lines if re.match(r"\s*(?!@)[\w#.<]", line)), lines[0])
    line = lines[0] if lines[0].rstrip().endswith("{") else undecorated
    return shorten(re.sub(r"(?<=\w)\(.*", "", line[:200]).strip(" \t:{[(="), 40)
