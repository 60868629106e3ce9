"""The values that an expression of Perl, Ruby or PHP may have. One that is not understood is a HOLE."""

import re
from collections.abc import Iterable, Sequence
from itertools import islice, product

from hookd.model.effects import HOLE
from hookd.shell import globs
from hookd.shell.invocation import Invocation
from hookd.shell.scripts.one_liners.tokens import PERL_VARIABLE, PHP_VARIABLE, Token, split
from hookd.shell.values import sweep_of, swept

MAX_VALUES = 1000
MAX_CHARACTERS = 10_000

Values = list[str]

_INTERPOLATIONS = {
    "perl": re.compile(rf"\\(?P<escaped>.)|\$\{{(?P<bare>\w+)\}}|(?P<name>{PERL_VARIABLE})", re.DOTALL),
    "ruby": re.compile(r"\\(?P<escaped>.)|#\{(?P<name>[^}]{0,200})\}", re.DOTALL),
    "php": re.compile(rf"\\(?P<escaped>.)|\{{(?P<braced>\$[^}}]{{0,200}})\}}|(?P<name>{PHP_VARIABLE})", re.DOTALL),
}
_ITEM = re.compile(r"(.+)\[(\d{1,3})\]")
_ENVIRONMENT = re.compile(r"""\$?ENV[{\[]["']?(\w+)["']?[}\]]""")
_DEEP = frozenset({"globstar"})
_SAME_ITEMS = frozenset({".each", ".each_with_index", ".map", ".sort", ".reverse", ".uniq", ".to_a", ".to_s", ".dup"})
# Flags count as the letters of a mode, so that `O_WRONLY | O_TRUNC` is "+w".
_MODE_LETTERS = {"RDONLY": "r", "WRONLY": "+", "RDWR": "+", "TRUNC": "w", "APPEND": "a", "CREAT": "x", "EXCL": "x"}
_FLAGS = {prefix + flag: [mode] for flag, mode in _MODE_LETTERS.items() for prefix in ("O_", "File::", "FILE_")}


class Listed(list[str]):
    """The items of one list, as opposed to the values that one word may have."""


class Variables:
    def __init__(self, run: Invocation, arguments: Sequence[str]) -> None:
        self._run = run
        self._unshifted = list(arguments)
        self.is_in_while = False
        self.known: dict[str, Values] = {
            **_FLAGS,
            "@ARGV": Listed(arguments),
            "ARGV": Listed(arguments),
            "$ARGV": list(arguments),
            "ARGF.filename": list(arguments),
            "$argv": Listed([run.name, *arguments]),
            "LOCK_EX": [""],
        }

    def values(self, tokens: Sequence[Token]) -> Values:
        terms = [self._term(term) for term in split(tokens, "+" if self._run.name == "ruby" else ".", "|")]
        return terms[0] if len(terms) == 1 else concatenations(terms or [[HOLE]])

    def items(self, tokens: Sequence[Token]) -> Values:
        """Of expressions with commas between them."""
        parts = [self.values(part) for part in split(tokens, ",", ";")]
        return parts[0] if len(parts) == 1 else Listed(flat(parts))

    def named(self, name: str) -> Values:
        if name in self.known:
            return self.known[name]
        if item := _ITEM.fullmatch(name):
            whole = self.known.get(item[1].replace("$", "@") if self._run.name == "perl" else item[1])
            return whole[int(item[2]) :][:1] if isinstance(whole, Listed) else [HOLE]
        if variable := _ENVIRONMENT.fullmatch(name):
            return [self._run.variable(variable[1]) or HOLE]
        return [self._run.cwd if name in ("Dir.pwd", "getcwd") else HOLE]

    def interpolated(self, template: str) -> Values:
        parts, end = [], 0
        for found in _INTERPOLATIONS[self._run.name].finditer(template):
            kind = found.lastgroup or ""
            parts.append([template[end : found.start()]])
            if kind == "escaped":
                parts.append([{"n": "\n", "t": "\t"}.get(found[kind], found[kind])])
            else:
                parts.append(self.named(f"${found[kind]}" if kind == "bare" else found[kind]))
            end = found.end()
        return concatenations([*parts, [template[end:]]])

    def _term(self, tokens: Sequence[Token]) -> Values:
        while tokens[1:] and tokens[-1].kind == "method" and tokens[-1].text in _SAME_ITEMS:
            tokens = tokens[:-1]
        match tokens:
            case [Token("name", "shift")] | [Token("name", "shift"), Token("name", "@ARGV")]:
                return self._shift()
            case [Token("name", "ARGV"), Token("method", ".shift")]:
                return self._shift()
            case [Token("name", "pop")]:
                return self.known["@ARGV"][-1:]
            case [Token("name", name), Token("method", ".first" | ".last" as end)]:
                values = self.named(name)
                return values[:1] if end == ".first" else values[-1:]
            case [Token("name", "glob" | "Dir.glob" | "Dir"), Token("(" | "[", _, inner)]:
                return self._globbed(self.values(next(iter(split(inner, ",")), ())))
            case [Token("name", "glob" | "Dir.glob"), pattern]:
                return self._globbed(self._single(pattern))
            case [Token("name", "File.join"), Token("(", _, inner)]:
                return concatenations([self.values(part) for part in split(inner, ",")], "/")
            case [Token("name", "array" | "path" | "realpath"), Token("(", _, inner)]:
                return self.items(inner)
            case [Token("name", "getcwd") as only, Token("(")] | [Token("sign", "*"), only] | [only]:
                return self._single(only)
        return [HOLE]

    def _single(self, token: Token) -> Values:
        match token.kind:
            case "(" | "[":
                return self.items(token.inner)
            case "name":
                return self.named(token.text)
            case "text" | "key":
                return [token.text]
            case "template":
                return self.interpolated(token.text)
            case "words":
                return Listed(token.text.split())
            case "glob":
                return self._globbed(self.interpolated(token.text))
        return [HOLE]

    def _shift(self) -> Values:
        if self.is_in_while:
            return self._unshifted.copy() or [HOLE]
        return [self._unshifted.pop(0) if self._unshifted else HOLE]

    def _globbed(self, patterns: Values) -> Values:
        run, paths = self._run, []
        for pattern in patterns:
            if HOLE in pattern + run.cwd or "{" in pattern:
                return [HOLE]
            paths += [swept(path, pattern) for path in globs.expand(pattern, run.cwd, run.files, _DEEP)]
        return paths


def concatenations(parts: Sequence[Values], separator: str = "") -> Values:
    combinations = list(islice(product(*parts), MAX_VALUES))
    if len(combinations) == MAX_VALUES or any(sum(map(len, each)) > MAX_CHARACTERS for each in combinations):
        return [HOLE]
    return [swept(separator.join(each), sweep_of(each)) for each in combinations]


def flat(parts: Iterable[Values]) -> Values:
    values = [value for part in parts for value in part]
    return values if len(values) < MAX_VALUES else [HOLE]
