"""Commands that hold other commands: groups, branches, loops, functions and coprocesses."""

import re
from collections.abc import Callable

from hookd.shell.syntax.conditions import ConditionParser
from hookd.shell.syntax.literals import plain_word
from hookd.shell.syntax.nodes import (
    ArithmeticCommand,
    ArithmeticFor,
    Background,
    Case,
    CaseArm,
    Command,
    For,
    Function,
    If,
    Redirected,
    Subshell,
    Text,
    While,
    Word,
)
from hookd.shell.syntax.scanner import BLANKS, END, NAME, joined

CASE_TERMINATORS = (";;", ";&", ";;&")
_EMPTY_PARENTHESES = re.compile(rf"\({BLANKS}\)")
_COPROCESS_NAME = re.compile(rf"{NAME}(?=[ \t(])")


class CompoundParser(ConditionParser):
    def and_or(self) -> Command:
        raise NotImplementedError

    def command(self) -> Command:
        token = self.token
        if not token or token == "time":  # after `|`, `time` is a program
            simple = self.simple()
            if self.token != "(":
                return simple
            name = simple.words[0] if len(simple.words) == 1 else None
            name = plain_word(name) if isinstance(name, str) else name
            if not isinstance(name, Word) or simple.assignments or simple.redirects:
                raise self.unexpected()
            self.advance()
            self.expect(")")
            return self._function(name)
        if token == "function":
            self.advance()
            name = self._next_word("a function name")
            if self.take(_EMPTY_PARENTHESES):
                self.peek()
            return self._function(name)
        if token == "coproc":
            return self._coprocess()
        return self._compound("a command")

    def _compound(self, expected: str) -> Command:
        parse = _COMPOUNDS.get(self.token)
        if not parse:
            raise self.unexpected(expected)
        self.descend()
        command = parse(self)
        self.ascend()
        redirects = self.redirects()
        if not redirects:
            return command
        if self.token.isalpha() or self.token == "}":  # no word is reserved after a redirection
            raise self.unexpected()
        return Redirected(command, tuple(redirects))

    def _next_word(self, expected: str) -> Word:
        word = self.word(expected)
        self.peek()
        return word

    def _commands_until(self, closer: str) -> Command:
        """Step over the token that opens a block, and read the block."""
        self.advance()
        body = self.commands()
        if self.token != closer:
            raise self.unexpected(f"`{closer}`")
        return body

    def _block(self, closer: str) -> Command:
        body = self._commands_until(closer)
        self.advance()
        return body

    def _function(self, name: Word) -> Function:
        self.skip_newlines()
        return Function(joined(name.source), self._compound("a function body"))

    def _coprocess(self) -> Background:
        if not self.advance():
            start = self.position
            if self.take(_COPROCESS_NAME) and self.peek() not in _COMPOUNDS:
                self.position = start
                self.peek()
        return Background(self.simple() if self.token in ("", "time") else self._compound("a command"))

    def _brace_group(self) -> Command:
        return self._block("}")

    def _double_parentheses(self) -> Word | None:
        start = self.position
        self.position += 1
        self.ascend()  # `arithmetic` counts this level itself
        expression = self.arithmetic()
        self.descend()
        if not expression:
            self.position = start
        self.peek()
        return expression

    def _subshell_or_arithmetic(self) -> Command:
        if expression := self._double_parentheses():
            return ArithmeticCommand(expression)
        return Subshell(self._block(")"))

    def _if(self) -> If:
        branches: list[tuple[Command, Command]] = []
        while not branches or self.token == "elif":
            condition = self._commands_until("then")
            self.advance()
            branches.append((condition, self.commands()))
        otherwise = self._commands_until("fi") if self.token == "else" else None
        self.expect("fi")
        return If(tuple(branches), otherwise)

    def _while(self) -> While:
        until = self.token == "until"
        condition = self._commands_until("do")
        return While(condition, self._block("done"), until)

    def _for(self) -> Command:
        is_select = self.token == "select"
        if self.advance() == "(" and not is_select:
            return self._arithmetic_for()
        name = joined(self._next_word("a variable name").source)
        if self.token == "(":
            return self._zsh_for(name)
        words = None
        if self.token == ";":
            self.advance()
        elif self.skip_newlines() == "in":
            self.advance()
            words = self._words_until(";", "\n", END)
            self.advance()
        return For(name, words, self._loop_body())

    def _zsh_for(self, name: str) -> For:
        """`for name (words) command`."""
        self.advance()
        words = self._words_until(")")
        if self.advance() == ";":
            self.advance()
        return For(name, words, self._loop_body() if self.skip_newlines() in ("do", "{") else self.and_or())

    def _arithmetic_for(self) -> ArithmeticFor:
        header = self._double_parentheses()
        if not header or sum(part.value.count(";") for part in header.parts if isinstance(part, Text)) != 2:
            raise self.error("`for ((` needs three expressions, separated by `;`")
        if self.token == ";":
            self.advance()
        return ArithmeticFor(header, self._loop_body())

    def _words_until(self, *closers: str) -> tuple[Word, ...]:
        words = []
        while self.token not in closers:
            words.append(self._next_word(f"a word or `{closers[0]}`"))
        return tuple(words)

    def _loop_body(self) -> Command:
        if self.skip_newlines() not in ("do", "{"):
            raise self.unexpected("`do`")
        return self._block("done" if self.token == "do" else "}")

    def _case(self) -> Case:
        self.advance()
        subject = self._next_word("a word")
        self.skip_newlines()
        self.expect("in")
        arms = []
        while self.skip_newlines() != "esac":
            arms.append(self._case_arm())
        self.advance()
        return Case(subject, tuple(arms))

    def _case_arm(self) -> CaseArm:
        if self.token == "(":
            self.advance()
        patterns = [self._next_word("a pattern or `esac`")]
        while self.token == "|":
            self.advance()
            patterns.append(self._next_word("a pattern"))
        self.expect(")")
        body = self.commands(may_be_empty=True)
        terminator = self.token
        if terminator == "esac":
            return CaseArm(tuple(patterns), body, ";;")
        if terminator not in CASE_TERMINATORS:
            raise self.unexpected("`;;` or `esac`")
        self.advance()
        return CaseArm(tuple(patterns), body, terminator)


_COMPOUNDS: dict[str, Callable[[CompoundParser], Command]] = {
    "{": CompoundParser._brace_group,
    "(": CompoundParser._subshell_or_arithmetic,
    "[[": CompoundParser.test,
    "if": CompoundParser._if,
    "while": CompoundParser._while,
    "until": CompoundParser._while,
    "for": CompoundParser._for,
    "select": CompoundParser._for,
    "case": CompoundParser._case,
}
