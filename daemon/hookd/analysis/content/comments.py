"""Find the comments of a file by its syntax, so that a marker in a string or a URL is none."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from hookd.analysis.content.markup import Piece, pieces_of
from hookd.analysis.content.shell import shell_comments
from hookd.host.budget import Budget
from hookd.host.grammars import GRAMMARS, Tree, first_line
from hookd.model.languages import Language, language_of

_BLOCK = r"/\*.*?(?:\*/|\Z)"
_LINE = r"//[^\n]*+"
_TEXT_BLOCK = r'"{3}(?:\\.|[^\\])*?(?:"{3}|\\?\Z)'
_STRING = r""""(?:\\.|[^"\\\n])*+"?|'(?:\\.|[^'\\\n])*+'?"""
_CSS_TEXT = rf"""{_STRING}|(?i:url)\((?!\s*["'])(?:\\.|[^)\\])*+|\\."""
_C_TEXT = rf"""R"(?P<fence>[^\s()\\]{{0,16}})\(.*?(?:\)(?P=fence)"|\Z)|include[ \t]*<[^<>\n]*>|\b\d[\w']*+|{_STRING}"""
# The tokens of these languages do not depend on their grammar, so they need no parser.
_LEXERS = {
    Language.C: re.compile(rf"(?P<comment>{_BLOCK}|//(?:\\\n|[^\n])*+)|{_C_TEXT}", re.DOTALL),
    Language.GO: re.compile(rf"(?P<comment>{_BLOCK}|{_LINE})|`[^`]*+`?|{_STRING}", re.DOTALL),
    Language.JAVA: re.compile(rf"(?P<comment>{_BLOCK}|{_LINE})|{_TEXT_BLOCK}|{_STRING}", re.DOTALL),
    Language.CSS: re.compile(rf"(?P<comment>{_BLOCK})|{_CSS_TEXT}", re.DOTALL),
    Language.SCSS: re.compile(rf"(?P<comment>{_BLOCK}|{_LINE})|{_CSS_TEXT}", re.DOTALL),
}
_HASH = re.compile(b"#")
_SLASHES = re.compile(rb"/(?=\*|/(?!/))")  # of a run of slashes, the last two are sure to be inside a comment
_COMMENT_NODES = ("comment", "line_comment", "block_comment")
_OPENER = re.compile(r"\A(?:#+|//+!?|/\*+!?|<!--|\*+(?!/))")


class Comment(NamedTuple):
    line: int
    text: str  # with its markers

    @property
    def last_line(self) -> int:
        return self.line + self.text.count("\n")

    @property
    def is_shebang(self) -> bool:
        return self.line == 1 and self.text.startswith("#!")

    def wording(self) -> list[tuple[int, str]]:
        """Each line that says something, without markers and spacing. A comment of markers alone stays as it is."""
        said = []
        for number, line in enumerate(self.text.removesuffix("*/").removesuffix("-->").split("\n"), self.line):
            if words := _OPENER.sub("", line.strip(), count=1).split():
                said.append((number, " ".join(words)))
        return said or [(self.line, " ".join(self.text.split()))]


def comments_in(path: str, text: str, budget: Budget) -> Iterator[Comment]:
    for piece in pieces_of(language_of(path, text), text, budget):
        for line, comment in _found(piece, budget):
            yield Comment(piece.lines_above + line, comment.rstrip())


def _found(piece: Piece, budget: Budget) -> Iterable[tuple[int, str]]:
    language, text, _ = piece
    if language in GRAMMARS and language not in _LEXERS:
        return _parsed(language, text, budget)
    if language is Language.HTML:
        return [(1, text)]
    budget.before_processing(len(text))
    if language is Language.SHELL:
        return _numbered(text, shell_comments(text, budget))
    return _numbered(text, (token.span() for token in _LEXERS[language].finditer(text) if token["comment"]))


def _parsed(language: Language, text: str, budget: Budget) -> Iterator[tuple[int, str]]:
    marker = _HASH if language is Language.PYTHON else _SLASHES
    if marker.search(text.encode(errors="replace")):
        tree = Tree(language, text, budget)
        for node in dict.fromkeys(node for node in tree.nodes_at(marker) if node.type in _COMMENT_NODES):
            yield first_line(node), tree.text(node)


def _numbered(text: str, spans: Iterable[tuple[int, int]]) -> Iterator[tuple[int, str]]:
    line, position = 1, 0
    for start, end in spans:
        line += text.count("\n", position, start)
        position = start
        yield line, text[start:end]
