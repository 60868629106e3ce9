"""tree-sitter's grammars, each loaded on first use, and parsing that keeps to a budget."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from re import Pattern
from typing import TYPE_CHECKING

from hookd.host.budget import Abandon, Budget
from hookd.model.languages import Language

if TYPE_CHECKING:
    import tree_sitter
    from tree_sitter import Node

CHUNK_BYTES = 512

GRAMMARS = {
    Language.PYTHON: ("tree_sitter_python", "language"),
    Language.JAVASCRIPT: ("tree_sitter_javascript", "language"),
    Language.TYPESCRIPT: ("tree_sitter_typescript", "language_typescript"),
    Language.TSX: ("tree_sitter_typescript", "language_tsx"),
    Language.GO: ("tree_sitter_go", "language"),
    Language.RUST: ("tree_sitter_rust", "language"),
    Language.JAVA: ("tree_sitter_java", "language"),
}


@cache
def grammar(language: Language) -> tree_sitter.Language:
    import tree_sitter

    module, function = GRAMMARS[language]
    return tree_sitter.Language(getattr(import_module(module), function)())


class Tree:
    """A syntax tree. The parser recovers from errors, so every text has one."""

    def __init__(self, language: Language, text: str, budget: Budget) -> None:
        budget.load("tree_sitter", GRAMMARS[language][0])
        self.source = text.encode(errors="replace").removesuffix(b"\n") + b"\n"
        self._budget = budget
        self._abandoned: Abandon | None = None
        self.root = self._parse(language).root_node

    def _parse(self, language: Language) -> tree_sitter.Tree:
        from tree_sitter import Parser

        tree = Parser(grammar(language)).parse(self._read)
        if self._abandoned:
            raise self._abandoned
        return tree

    def _read(self, offset: int, _: object) -> bytes:
        """The only way to stop the parser is to tell it that the text has ended."""
        try:
            self._budget.check()
        except Abandon as abandoned:
            self._abandoned = abandoned
        return b"" if self._abandoned else self.source[offset : offset + CHUNK_BYTES]

    def nodes_at(self, pattern: Pattern[bytes]) -> Iterator[Node]:
        """The smallest node around each match. This is far quicker than a walk, and needs no compiled query."""
        for match in pattern.finditer(self.source):
            self._budget.check()
            if node := self.root.named_descendant_for_byte_range(*match.span()):
                yield node

    def text(self, node: Node | None) -> str:
        return self.source[node.start_byte : node.end_byte].decode(errors="replace") if node else ""


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    row, column = node.end_point
    return row + bool(column)


def code_in(node: Node | None) -> list[Node]:
    """The named children, less comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []
