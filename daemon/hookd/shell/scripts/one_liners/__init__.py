"""A modest scan of Perl, Ruby and PHP for the calls that change files or start programs.

Every statement counts once, whatever its conditions. A loop's variable has all of its values at once.
"""

import re
from collections.abc import Sequence
from itertools import takewhile
from string import ascii_lowercase

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.scripts.one_liners.calls import MODELS, FunctionCall
from hookd.shell.scripts.one_liners.tokens import Token, split, tokens_of
from hookd.shell.scripts.one_liners.values import Values, Variables, concatenations, flat

MAX_CALL_TOKENS = 200

_CONNECTIVES = frozenset({"or", "and", "||", "&&", "if", "unless", "while", "until", "for", "foreach", "do", "end"})
_ASSIGNMENTS = frozenset({"=", ".=", "+=", "||="})
_IN_PLACE_SWITCHES = ("$^I", "ARGF.inplace_mode")
_END = Token("sign", ";")
_CODE_IN_TEXT = re.compile(r"#\{([^{}]*)\}")
_RISKY = re.compile(r"\b(?:unlink|rename|system|open|qx)\b|`")


def scan(run: Invocation, code: str, arguments: Sequence[str]) -> None:
    if HOLE in code:
        run.unknown("part of the code that it runs is not known", [HOLE])
    variables = Variables(run, arguments)
    _Scan(run, variables).block(tokens_of(code, run.name, run.shell.budget))
    if any(switch in variables.known for switch in _IN_PLACE_SWITCHES):
        for path in variables.named("@ARGV"):
            run.edit(path, follow=False)


class _Scan:
    def __init__(self, run: Invocation, variables: Variables) -> None:
        self._run = run
        self._variables = variables
        self._known = variables.known

    def block(self, tokens: Sequence[Token]) -> None:
        for statement in split(tokens, ";"):
            self._statement(statement)

    def _statement(self, tokens: list[Token]) -> None:
        folder, was_in_while = self._run.cwd, self._variables.is_in_while
        self._variables.is_in_while |= any(_is_word(token, "while", "until") for token in tokens)
        self._bind_trailing_loop(tokens)
        for index, token in enumerate(tokens):
            self._run.shell.budget.check()
            before = tokens[max(index - MAX_CALL_TOKENS, 0) : index]
            self._step(before, token, tokens[index + 1 : index + MAX_CALL_TOKENS])
        self._variables.is_in_while = was_in_while
        if self._run.name == "ruby" and tokens[-1].kind == "{":  # `chdir` with a block comes back
            self._run.cwd = folder

    def _step(self, before: list[Token], token: Token, after: list[Token]) -> None:
        match token:
            case Token("{") if self._run.name == "ruby":
                self._bind_block(before, token.inner)
            case Token("name", "do") if self._run.name == "ruby":
                self._bind_block(before, after)
            case Token("name", "for" | "foreach"):
                self._bind_loop(after)
            case Token("sign", sign) if sign in _ASSIGNMENTS and before:
                self._assign(before, sign, self._variables.values(_expression(after)))
            case Token("template", template) if self._run.name == "ruby":
                for code in _CODE_IN_TEXT.findall(template):
                    self.block(tokens_of(code, "ruby", self._run.shell.budget))
            case Token("command", command):
                for each in self._variables.interpolated(command):
                    self._run.execute_shell(each)
            case Token("substitution", substitution):
                self._substitute(before, substitution)
            case Token("method", method) if method.endswith("!") and before:
                self._known[before[-1].text] = [HOLE]
            case Token("name" | "method", name) if name not in self._known:
                self._call(before, _table_name(name, self._run.name), after)
        self.block(token.inner)

    def _call(self, before: list[Token], name: str, after: list[Token]) -> None:
        model = MODELS[self._run.name].get(name)
        following = after[0] if after else _END
        if model is None or not _may_follow_a_call(following):
            return
        call = FunctionCall(self._run, [self._variables.values(_subject(before))] if name.startswith("->") else [], {})
        parts = split(following.inner if following.kind == "(" else _expression(after), ",", ";", "=>")
        for first, *rest in parts:
            if first.kind == "option":
                call.options[first.text.strip(":=> ")] = self._variables.values(rest)
            elif first.kind != "{":  # a table of options, or of environment variables
                call.arguments.append(self._variables.values([first, *rest]))
        if not call.arguments and self._run.name == "perl":
            call.arguments.append(self._variables.named("$_"))
        if call.arguments:
            model(call)
        if parts and name in ("open", "sysopen") and self._run.name == "perl":
            self._known[parts[0][-1].text] = []  # truncating the open file adds nothing to what opening it said

    def _assign(self, before: list[Token], sign: str, values: Values) -> None:
        targets = before[-1].inner if before[-1].kind == "(" else before
        if targets[1:] and all(token.text == "," for token in targets[1::2]):
            for position, target in enumerate(targets[::2]):
                taken = values[position:] if target.text.startswith("@") else values[position : position + 1]
                self._known[target.text] = taken or [HOLE]
            return
        name = targets[-1].text if targets else ""
        if sign != "=":
            old = self._variables.named(name)
            values = flat([old, values]) if sign == "||=" else concatenations([old, values])
        self._known[name] = values

    def _substitute(self, before: list[Token], substitution: str) -> None:
        flags = substitution[len(substitution.rstrip(ascii_lowercase)) :]
        if "e" in flags and _RISKY.search(substitution):
            self._run.unknown("its replacement is code", self._variables.named("@ARGV"))
        if "r" not in flags:  # with it, a copy is changed
            self._known[_matched_variable(before)] = [HOLE]

    def _bind_trailing_loop(self, statement: list[Token]) -> None:
        """As in `unlink for @ARGV`."""
        for index, token in enumerate(statement):
            if index and _is_word(token, "for", "foreach") and statement[-1].kind != "{":
                self._known["$_"] = list(self._variables.items(statement[index + 1 :]))
                return

    def _bind_loop(self, after: list[Token]) -> None:
        if head := _loop_head(after):
            name, list_tokens = head
            self._known[name] = list(self._variables.values(list_tokens))

    def _bind_block(self, before: list[Token], body: Sequence[Token]) -> None:
        """A Ruby block's first parameter gets the items of what stands before it."""
        names = ["_1", "_2"]
        if body and body[0].text == "|":
            names = [token.text for token in takewhile(lambda token: token.text != "|", body[1:])]
        self._known.update({name: [HOLE] for name in names})
        if names:
            self._known[names[0]] = list(self._variables.values(_subject(before)))


def _table_name(name: str, language: str) -> str:
    """How the table of calls spells a name."""
    if language == "ruby":
        return name.replace("::", ".").removeprefix("FileUtils.").removeprefix("Kernel.")
    return name.lower() if language == "php" else name.rpartition("::")[2]


def _loop_head(tokens: list[Token]) -> tuple[str, Sequence[Token]] | None:
    """The variable and the list that follow a `for`."""
    match tokens:
        case [Token("(", _, [*list_tokens, Token("name", "as"), variable]), *_]:
            return variable.text, list_tokens
        case [Token("(", _, [*list_tokens, Token("name", "as"), _, Token("sign", "=>"), variable]), *_]:
            return variable.text, list_tokens
        case [variable, Token("name", "in"), *rest]:
            return variable.text, _expression(rest)
        case [Token("name", "my"), *rest]:
            return _loop_head(rest)
        case [variable, Token("(", _, _) as listed, Token("{"), *_]:
            return variable.text, [listed]
        case [Token("(", _, _) as listed, Token("{"), *_]:
            return "$_", [listed]
    return None


def _matched_variable(before: list[Token]) -> str:
    """What a substitution changes, in `(my $new = $old) =~ s/a/b/` too."""
    match before:
        case [*_, Token("(", _, [*_, target, Token("sign", "="), _]), Token("sign", "=~")]:
            return target.text
        case [*_, target, Token("sign", "=~")]:
            return target.text
    return "$_"


def _may_follow_a_call(token: Token) -> bool:
    """After any other token, the name before it is a variable's, or starts a block as in `eval { ... }`."""
    return token.text in (";", "*", "||", "&&") if token.kind == "sign" else token.kind not in ("{", "method")


def _is_word(token: Token, *words: str) -> bool:
    return token.kind == "name" and token.text in words


def _is_connective(token: Token) -> bool:
    return token.kind in ("name", "sign") and token.text in _CONNECTIVES


def _expression(tokens: Sequence[Token]) -> list[Token]:
    """The one that `tokens` start with, commas and all."""
    return list(takewhile(lambda token: not _is_connective(token), tokens))


def _subject(tokens: Sequence[Token]) -> list[Token]:
    """The operand that `tokens` end with."""
    return list(takewhile(lambda token: token.kind != "sign" and not _is_connective(token), reversed(tokens)))[::-1]
