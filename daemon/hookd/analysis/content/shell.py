"""The comments of a shell script. A pattern skips the plain stretches, and the parser reads the rest."""

import re
from contextlib import suppress

from hookd.host.budget import Budget
from hookd.shell.syntax import ParseError
from hookd.shell.syntax.parser import Parser
from hookd.shell.syntax.scanner import END, Span

_PARAMETER = r"\$(?:[\w#?@*!]|\{\w++\})"
_WORD_PART = rf"""[^ \t\n;&|<>()'"\\$`]++|\\.|'[^']*+'|"(?:[^"\\$`]++|\\.|{_PARAMETER})*+"|{_PARAMETER}"""
# A word in which nothing is nested. `[[` has rules of its own, and so has the group in `@(a|#b)`.
_PLAIN_WORD = rf"(?!#|\[\[\s)(?:{_WORD_PART})++(?=[ \t\n;&|<>)]|(?<![?*+@!])\(|\Z)"
_PLAIN_SIGN = r"[ \t;&|>)]++|\\\n|<<<|<(?!<)|\((?!\()"
_PLAIN_IN_LINE = re.compile(rf"(?:{_PLAIN_SIGN}|{_PLAIN_WORD})*+", re.DOTALL)
_PLAIN_LINES = re.compile(rf"(?:\n|{_PLAIN_SIGN}|{_PLAIN_WORD})*+", re.DOTALL)


def shell_comments(text: str, budget: Budget) -> list[Span]:
    """The comments of a shell script, up to the first syntax error that the parser meets."""
    reader = _Reader(text)
    reader.comments, reader.budget = set(), budget
    with suppress(ParseError, RecursionError):
        reader.skim()
    return sorted(reader.comments)


class _Reader(Parser):
    comments: set[Span]
    budget: Budget

    def skim(self) -> None:
        while True:
            self.take(_PLAIN_IN_LINE if self.pending_heredocs else _PLAIN_LINES)
            token = self.peek()
            if token == END:
                return
            if token in ("[[", "("):
                self.command()
            elif token:
                self.advance()  # past a newline, that reads the heredocs
            elif not self.redirects():
                self.word()

    def peek(self) -> str:
        """Note the comment that the parser skips."""
        start = self.position
        token = super().peek()
        if self.outer is None:
            self.budget.check()
            if (marker := self.text.find("#", start, self.position)) >= 0:
                self.comments.add((marker, self.position))
        return token
