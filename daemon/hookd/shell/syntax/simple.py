"""Simple commands: assignments, words and redirections. Most of the parser's time is spent here."""

import re

from hookd.shell.syntax.elision import elide
from hookd.shell.syntax.expansions import running_parts
from hookd.shell.syntax.literals import make_word
from hookd.shell.syntax.nodes import Assignment, Opaque, Part, Redirect, Simple, Text, Word
from hookd.shell.syntax.redirects import REDIRECT, RedirectParser
from hookd.shell.syntax.scanner import BLANKS, JOIN, NAME, WORD_END, always_matching, any_of, joined
from hookd.shell.syntax.words import METACHARACTERS, PLAIN, PLAIN_END, SUBSCRIPT, Context

_ASSIGNED_NAME = rf"(?P<name>{NAME})(?=\[|\+?{JOIN}=)"
_STOP = rf"(?P<stop>(?=[\n;|()#]|&(?!{JOIN}>)|\Z))"
_DECLARATIONS = any_of("declare export local readonly typeset")
_OTHERS_WITH_ARRAYS = any_of("eval let alias")

# What may stand before the program's name, and the names that change how their arguments are read.
_PREFIX = re.compile(
    rf"{BLANKS}(?:{_ASSIGNED_NAME}|(?P<redirect>{REDIRECT})"
    rf"|(?P<declaration>(?={_DECLARATIONS}{WORD_END}))|(?P<arrays>(?={_OTHERS_WITH_ARRAYS}{WORD_END})))"
).match
_ARGUMENT = always_matching(
    rf"{BLANKS}(?:(?P<plain>{PLAIN}(?: {PLAIN})*)|{_STOP}"
    rf"""|(?P<quoted>'[^']*+'|"(?>(?:[^"\\$`]++|\\[^"\\$`\n])*)"){PLAIN_END}"""
    rf"|(?P<redirect>{REDIRECT})|)"
)
_DECLARATION_ARGUMENT = always_matching(rf"{BLANKS}(?:{_STOP}|{_ASSIGNED_NAME}|(?P<redirect>{REDIRECT})|)")
_ARRAY_ARGUMENT = always_matching(rf"{BLANKS}(?:{_STOP}|(?P<name>{NAME})(?=\+?=\()|(?P<redirect>{REDIRECT})|)")
_ASSIGNS = re.compile(rf"{JOIN}(?P<plus>\+?){JOIN}={JOIN}")
_WORD_END = re.compile(WORD_END)
_ARGUMENT_SUBSCRIPT = Context("[]" + METACHARACTERS)


class SimpleParser(RedirectParser):
    def simple(self) -> Simple:
        text, start, first_body = self.text, self.position, len(self.heredoc_bodies)
        assignments: list[Assignment] = []
        words: list[str | Word | Assignment] = []
        redirects: list[Redirect] = []
        next_argument = _ARGUMENT

        while not words and (match := _PREFIX(text, self.position)):
            self.position = match.end()
            kind = match.lastgroup
            if kind == "redirect":
                redirects.append(self.redirect(match))
            elif kind != "name":
                next_argument = _DECLARATION_ARGUMENT if kind == "declaration" else _ARRAY_ARGUMENT
                break
            elif isinstance(found := self._assignment(match, SUBSCRIPT), Assignment):
                assignments.append(found)
            else:
                words.append(found)

        while (kind := (match := next_argument(text, self.position)).lastgroup) != "stop":
            self.position = match.end()
            if kind == "plain":
                words += match[kind].split(" ")
            elif kind == "quoted":
                value = match[kind][1:-1]
                words.append(Word(match[kind], (Text(value, True),), value))
            elif kind == "redirect":
                redirects.append(self.redirect(match))
            elif kind is None:
                words.append(self.word())
            elif next_argument is _DECLARATION_ARGUMENT:
                words.append(self._assignment(match, _ARGUMENT_SUBSCRIPT))
            else:
                words.append(self._array_argument(match))

        if len(self.heredoc_bodies) == first_body:
            source = text[start : self.position]
        else:
            source = elide(text, start, self.position, self.heredoc_bodies[first_body:])
        self.peek()
        return Simple(source, tuple(assignments), tuple(words), tuple(redirects))

    def _assignment(self, match: re.Match[str], subscript: Context) -> Assignment | Word:
        """Read on from a name. `name[...]` with no `=` after it turns out to be a word."""
        name = joined(match["name"])
        parts: list[Part] = [Text(name, False)]
        index = self._subscript(parts, subscript)
        equals = self.take(_ASSIGNS)
        if not equals:
            self.scan_word(parts)
            return self.word_since(match.start("name"), parts)
        if self.text.startswith("(", self.position):
            return Assignment(name, None, self._elements(), index, bool(equals["plus"]))
        return Assignment(name, self._value(), None, index, bool(equals["plus"]))

    def _subscript(self, parts: list[Part], context: Context) -> Word | None:
        """Read `[...]` if it stands here, and add it to `parts` too, in case no `=` follows."""
        if not self.text.startswith("[", self.position):
            return None
        self.position += 1
        start = self.position
        inside: list[Part] = []
        closed = self.scan_balanced(inside, context, "[]")
        if not closed and context is SUBSCRIPT:
            raise self.unclosed("`[`", start)
        index = self.word_since(start, inside)
        parts += [Text("[", False), *inside]
        if closed:
            parts.append(Text("]", False))
            self.position += 1
        return index

    def _value(self) -> Word:
        start = self.position
        parts: list[Part] = []
        self.scan_word(parts)
        return make_word(self.text[start : self.position], parts, assigned=True)

    def _elements(self) -> tuple[tuple[Word | None, Word], ...]:
        self.position += 1
        elements = []
        self.peek()
        while self.skip_newlines() != ")":
            elements.append(self._element())
            self.peek()
        self.position = self.token_end
        if not self.take(_WORD_END):
            raise self.error("text directly after an array")
        return tuple(elements)

    def _element(self) -> tuple[Word | None, Word]:
        start = self.position
        parts: list[Part] = []
        key = self._subscript(parts, SUBSCRIPT)
        if key is None:
            return None, self.word("`)`")
        if self.take(_ASSIGNS):
            return key, self._value()
        self.scan_word(parts)
        return None, self.word_since(start, parts)

    def _array_argument(self, match: re.Match[str]) -> Word:
        """`eval`, `let` and `alias` accept `name=(...)`, but as a word."""
        self.take(_ASSIGNS)
        parts = [part for element in self._elements() for word in element if word for part in word.parts]
        return self.word_since(match.start("name"), [Opaque("array as an argument", running_parts(parts))])
