"""tree-sitter's grammars, each loaded on first use, and parsing that keeps to a budget."""

from __future__ import annotations

from collections.abc import Iterator
from functools import cache
from importlib import import_module
from re import Pattern
from typing import TYPE_CHECKING

from hookd.analysis.content.edits import changed_stretches
from hookd.analysis.content.languages import Language
from hookd.host.budget import Abandon, Budget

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
# A file is parsed as it was and as it will be, by one policy after another. Each parse starts from the one before.
latest: dict[Language, tuple[list[bytes], tree_sitter.Tree]] = {}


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
        lines = self.source.split(b"\n")[:-1]
        similar = _edited_to(lines, *latest[language]) if language in latest else None
        tree = self._parse(language, similar)
        if similar and tree.root_node.has_error:  # recovery would depend on what was parsed before
            tree = self._parse(language, None)
        if not tree.root_node.has_error:
            latest[language] = lines, tree
        self.root = tree.root_node

    def _parse(self, language: Language, similar: tree_sitter.Tree | None) -> tree_sitter.Tree:
        from tree_sitter import Parser

        parser = Parser(grammar(language))
        tree = parser.parse(self._read, similar) if similar else parser.parse(self._read)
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


def _edited_to(new: list[bytes], old: list[bytes], tree: tree_sitter.Tree) -> tree_sitter.Tree | None:
    """A copy of the tree that knows which lines have changed, unless most have."""
    stretches = changed_stretches(old, new)
    if stretches is None:
        return None
    edited = tree.copy()
    for row, removed, added in stretches:
        start = _size(new[:row])
        ends = start + _size(removed), start + _size(added)
        edited.edit(start, *ends, (row, 0), (row + len(removed), 0), (row + len(added), 0))
    return edited


def _size(lines: list[bytes]) -> int:
    return sum(map(len, lines)) + len(lines)


def first_line(node: Node) -> int:
    return node.start_point[0] + 1


def last_line(node: Node) -> int:
    row, column = node.end_point
    return row + bool(column)


def code_in(node: Node | None) -> list[Node]:
    """The named children, less comments."""
    return [child for child in node.named_children if not child.is_extra] if node else []
