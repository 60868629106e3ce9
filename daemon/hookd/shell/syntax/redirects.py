"""Redirections, and the heredoc bodies that follow their line."""

import re

from hookd.shell.syntax.errors import LimitExceeded, ParseError
from hookd.shell.syntax.expansions import ExpansionParser
from hookd.shell.syntax.literals import make_word, plain_word
from hookd.shell.syntax.nodes import Heredoc, Opaque, Part, Redirect, Text, Word
from hookd.shell.syntax.scanner import BLANKS, JOIN, NAME, PendingHeredoc, always_matching, any_of, joined
from hookd.shell.syntax.words import ESCAPES, Context

_DESCRIPTOR = rf"(?:(?>(?:[0-9]{JOIN})+)|\{{{NAME}\}}{JOIN})(?=[<>])"
_ZSH_OPERATORS = {">!": ">|", ">>!": ">>", ">>|": ">>", "&>!": "&>", "&>|": "&>", "&>>!": "&>>", "&>>|": "&>>"}
_OPERATOR = "|".join(
    (
        any_of(" ".join(_ZSH_OPERATORS)) + r"(?=[ \t]*+[^\s;&|<>()#])",
        any_of("<<< <<- << <& <> >> >& >| &>> &>"),
        rf"[<>](?!{JOIN}\()",
    )
)
REDIRECT = rf"(?=[0-9<>&{{])(?P<descriptor>{_DESCRIPTOR}|)(?P<operator>{_OPERATOR}){BLANKS}"
_REDIRECT = re.compile(REDIRECT)
_MISPLACED_DESCRIPTOR = re.compile(rf"{_DESCRIPTOR}(?!.\()").match

_LINE = always_matching(r"(.*)\n?")
_CONTINUED_LINE = always_matching(r"((?:[^\\\n]++|\\[\s\S]?)*)\n?")
_QUOTING = re.compile(r"""\\(.)|'([^']*+)'|"([^"]*+)\"""")
_BODY = Context("", escapes=ESCAPES, quotes="")
_BODY_EXPANDS = re.compile(r"[$`\\]").search
_NO_BODY = Word("", (Text("", True),), "")


class RedirectParser(ExpansionParser):
    def redirects(self) -> list[Redirect]:
        found = []
        while not self.peek() and (match := self.take(_REDIRECT)):
            found.append(self.redirect(match))
        return found

    def redirect(self, match: re.Match[str]) -> Redirect:
        """Read the target that follows a match of `REDIRECT`."""
        descriptor, operator = joined(match["descriptor"]), joined(match["operator"])
        if operator in ("<&", ">&"):
            if self.text.startswith("-", self.position):  # a token of its own: `rm >&-x` removes x
                self.position += 1
                return Redirect(descriptor, operator, plain_word("-"))
        elif _MISPLACED_DESCRIPTOR(self.text, self.position):
            raise self.unexpected("the target of a redirection")
        target = self.word("the target of a redirection")
        if operator not in ("<<", "<<-"):
            return Redirect(descriptor, _ZSH_OPERATORS.get(operator, operator), target)
        heredoc = Heredoc(_NO_BODY)
        delimiter, quoted = _delimiter(target)
        self.pending_heredocs.append(PendingHeredoc(heredoc, delimiter, not quoted, operator == "<<-"))
        return Redirect(descriptor, operator, target, heredoc)

    def read_heredocs(self) -> None:
        for pending in self.pending_heredocs:
            body = self._read_body(pending)
            if pending.expands and _BODY_EXPANDS(body):
                pending.heredoc.body = self._expanding_body(body)
            else:
                pending.heredoc.body = Word(body, (Text(body, True),), body)
        self.pending_heredocs.clear()

    def _read_body(self, pending: PendingHeredoc) -> str:
        """Read up to the delimiter or, as bash does, to the end of the input."""
        text, delimiter = self.text, pending.delimiter
        next_line = _CONTINUED_LINE if pending.expands else _LINE
        start = self.position
        self.position = end = _end_of_plain_lines(text, start, pending)
        lines = [text[start:end]]
        while end < len(text):
            match = next_line(text, end)
            self.position = match.end()
            whole = joined(match[1])
            line = whole.lstrip("\t") if pending.strips_tabs else whole
            if delimiter in (line, whole):
                break
            if self.in_substitution and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
                # As in `EOF)`: the rest of the line is commands again.
                self.position = _skip(text, end, len(whole) - len(line) + len(delimiter))
                self.count_reread(len(line))
                break
            lines.append(line + "\n")
            end = self.position
        if end > start:
            self.heredoc_bodies.append((start, end))
        return "".join(lines)

    def _expanding_body(self, body: str) -> Word:
        parts: list[Part] = []
        try:
            self.inner(body).scan(parts, _BODY)
        except LimitExceeded:
            raise
        except ParseError:
            # Bash finds the fault while expanding, after it has run the substitutions before it.
            parts.append(Opaque("syntax error in a heredoc"))
        return make_word(body, parts)


def _end_of_plain_lines(text: str, start: int, pending: PendingHeredoc) -> int:
    """The lines before the first that holds the delimiter or a continuation are the body as they stand."""
    stop = start if pending.strips_tabs else max(text.find(pending.delimiter, start), start)
    if pending.expands and (continuation := text.find("\\\n", start, stop)) >= 0:
        stop = continuation
    return max(text.rfind("\n", start, stop) + 1, start)


def _delimiter(word: Word) -> tuple[str, bool]:
    """The line that ends a heredoc, and whether any of it was quoted. Nothing in it expands."""
    texts = [part for part in word.parts if isinstance(part, Text)]
    if len(texts) == len(word.parts):
        return "".join(text.value for text in texts), any(text.quoted for text in texts)
    delimiter, count = _QUOTING.subn(r"\1\2\3", joined(word.source))
    return delimiter, count > 0


def _skip(text: str, position: int, count: int) -> int:
    """The position after `count` characters, not counting line continuations."""
    end = position + count
    while (found := text.find("\\\n", position, end + 1)) >= 0:
        position, end = found + 2, end + 2
    return end
