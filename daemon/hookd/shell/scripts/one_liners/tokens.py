"""Cut Perl, Ruby or PHP into tokens, nested by their brackets. Any text has some."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from hookd.host.budget import Budget
from hookd.model.effects import HOLE

MAX_NESTING = 50


class Token(NamedTuple):
    kind: str  # the name of a group in the patterns below, or an opening bracket
    text: str = ""  # without its quotes
    inner: Sequence["Token"] = ()  # what a bracket holds


_BRACKETED = r"\((?:[^()]|\([^()]*+\))*+\)|\{(?:[^{}]|\{[^{}]*+\})*+\}|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]"
_MARKS = "/|#!~,@:%'"
_DELIMITED = "|".join([_BRACKETED, *(rf"[{mark}](?:\\.|[^\\{mark}])*+[{mark}]" for mark in _MARKS)])
_TWICE_DELIMITED = "|".join(rf"[{mark}](?:(?:\\.|[^\\{mark}])*+[{mark}]){{2}}" for mark in _MARKS)
_PUNCTUATION = "'\"`.,;!?|/"  # after a `$`, each is the name of a variable
_ITEM = r"\[\d{1,3}\]"
PERL_VARIABLE = rf"[$@]\w+(?:{_ITEM}|(?:->)?\{{\w+\}})*+"
PHP_VARIABLE = rf"\$\w+(?:{_ITEM})?"

# Each language's own kinds of token. What matches no named group is skipped.
_OWN = {
    "perl": rf"""\#[^\n]*+ | sub\s+\w+ | (?P<key>\w+)(?=\s*=>)
        | (?P<substitution>(?:s|tr|y)(?:{_TWICE_DELIMITED}|(?:{_BRACKETED}){{2}})[a-z]*)
        | (?P<pattern>(?:m|qr)(?:{_DELIMITED})) | (?P<quoting>q[qwx]?(?:{_DELIMITED}))
        | <(?P<glob>[^\s<>*]*+\*[^\s<>]*+)> | (?P<method>->\w+)
        | (?P<name>{PERL_VARIABLE}|\$(?:\^\w|\#\w*|[{_PUNCTUATION}])|\w+(?:::\w+)*+)""",
    "ruby": rf"""\#[^\n]*+ | def\s+[\w.]+ | (?P<newline>\n) | (?P<option>\w+:(?!:)|:\w+\s*=>)
        | (?P<pattern>%r(?:{_DELIMITED})) | (?P<quoting>%[qQwWx](?:{_DELIMITED})) | (?P<method>\.[a-z_]\w*[?!]?)
        | (?P<name>\w+{_ITEM}|ENV\[["']\w+["']\]|ARGV|[A-Z]\w*(?:::\w+)*+(?:\.\w+)?|[$@:]?\w+|\$[{_PUNCTUATION}])""",
    "php": rf"""(?:\#|//)[^\n]*+ | /\*.*?(?:\*/|\Z) | function\s+\w+ | \\
        | (?P<method>(?:->|::)\w+) | (?P<name>{PHP_VARIABLE}|\w+)""",
}
_SHARED = r"""(?P<heredoc><<[<~-]?["']?[A-Z_]\w*["']?)
    | "(?P<template>(?:\\.|\#\{[^{}\n]{0,200}\}|[^"\\])*+)"? | '(?P<text>(?:\\.|[^'\\])*+)'? | `(?P<command>[^`]*+)`?
    | (?P<sign>\|\|=?|&&|[=!][=~>]|[.+<>]=|\S)"""
_TOKENS = {language: re.compile(f"{own}|{_SHARED}", re.VERBOSE | re.DOTALL) for language, own in _OWN.items()}

_QUOTING = re.compile(r"[q%]([a-zA-Z]?).(.*).", re.DOTALL)
_QUOTED_KINDS = {"": "text", "q": "template", "Q": "template", "w": "words", "W": "words", "x": "command"}
_PATTERN = re.compile(r"/(?:\\.|[^\\/\n])++/")
# After anything else, a slash divides.
_BEFORE_PATTERN = re.compile(
    r"[({\[,;!|=?.\n]?|[=!]~|\|\||&&|if|unless|while|until|when|and|or|not|print|scalar"
    r"|\.?(?:split|grep|grep_v|g?sub|scan|match|index|partition|start_with)[?!]?"
)


def tokens_of(code: str, language: str, budget: Budget) -> list[Token]:
    levels: list[list[Token]] = [[]]
    for token in _flat_tokens(code, language, budget):
        level, sign = levels[-1], token.text if token.kind == "sign" else ""
        if sign in ("(", "[", "{") and len(levels) < MAX_NESTING:
            levels.append([])
            level.append(Token(sign, inner=levels[-1]))
        elif sign in (")", "]", "}") and len(levels) > 1:
            levels.pop()
        elif token.kind != "newline":
            level.append(token)
        elif level and level[-1].text != ",":
            level.append(Token("sign", ";"))
    return levels[0]


def _flat_tokens(code: str, language: str, budget: Budget) -> Iterator[Token]:
    position, previous = 0, ""
    while found := _TOKENS[language].search(code, position):
        budget.check()
        kind, position = found.lastgroup, found.end()
        if found[0] == "/" and _BEFORE_PATTERN.fullmatch(previous) and (pattern := _PATTERN.match(code, position - 1)):
            position = pattern.end()
            yield Token("pattern")
        elif kind == "heredoc":
            code = _without_body(code, position, found[0].strip("<~-\"'"))
            yield Token("text", HOLE)
        elif kind == "quoting" and (quoting := _QUOTING.fullmatch(found[0])):
            yield Token("text" if found[0].startswith("%q") else _QUOTED_KINDS[quoting[1]], quoting[2])
        elif kind:
            yield Token(kind, found[kind])
        previous = found[0] if kind else previous


def _without_body(code: str, position: int, delimiter: str) -> str:
    """Cut out the heredoc that starts on the next line. With no end, it was a shift to the left."""
    start = code.find("\n", position)
    end = re.compile(rf"\n[ \t]*{delimiter}\b").search(code, start) if start >= 0 else None
    return code[: start + 1] + code[end.end() :] if end else code


def split(tokens: Sequence[Token], *signs: str) -> list[list[Token]]:
    """The parts between the signs, less empty ones."""
    parts: list[list[Token]] = [[]]
    for token in tokens:
        if token.kind == "sign" and token.text in signs:
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if part]
