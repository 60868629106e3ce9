"""The argument matcher. A command's words are read once into `Arguments`, which any number of patterns can match.

A pattern is a list of globs. `|` separates alternatives, and `!` in front rules a word out. Options stand anywhere.
A plain first word is the subcommand, and the other words follow in order, with anything between them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

from msgspec import Struct

from hookd.catalogue.syntax import USUAL, Syntax, syntax_of

_SUBCOMMAND = re.compile(r"[A-Za-z][\w:*|-]*")
_CLUSTER = re.compile(r"-[A-Za-z]{1,5}")
# Any other option before the subcommand may take the next word as its value.
_FLAG = re.compile(r"-[sqvgyrP]+|--(silent|quiet|verbose|global|yes|debug|force|offline|recursive|json|no-.*)|.*=.*")


class Arguments(Struct, frozen=True):
    values: Sequence[str]  # every word in order, with `prod` for `--env=prod`
    options: Sequence[str]  # each with and without its `=value`
    letters: frozenset[str] = frozenset()  # the short options, also from clusters such as `-rf`
    subcommands: Sequence[int] | None = None  # which of `values` may be the subcommand; None for any
    syntax: Syntax = USUAL


def parsed(program: str, words: Sequence[str]) -> Arguments:
    """Read words as the program would, as far as that is possible without a list of its options."""
    syntax = syntax_of(program)
    options = [word for word in takewhile(lambda word: word != "--", words) if word.startswith("-")]
    clusters = [] if syntax.one_dash else filter(_CLUSTER.fullmatch, options)
    return Arguments(
        values=[word.partition("=")[2] if word.startswith("-") and "=" in word else word for word in words],
        options=[*options, *(option.partition("=")[0] for option in options if "=" in option)],
        letters=frozenset(letter for cluster in clusters for letter in cluster[1:]),
        subcommands=None if syntax.many_targets else list(_subcommand_places(words)),
        syntax=syntax,
    )


def verbatim(words: Sequence[str]) -> Arguments:
    """Take each word whole. Any of them may be an option or the subcommand."""
    return Arguments(values=words, options=words)


def matches(pattern: Sequence[str], arguments: Arguments) -> bool:
    required = (word for word in pattern if word.startswith("-"))
    excluded = (word[1:] for word in pattern if word.startswith("!"))
    return (
        _has_operands(pattern, arguments)
        and all(_has_anywhere(word, arguments) for word in required)
        and not any(_has_anywhere(word, arguments) for word in excluded)
    )


def _has_operands(pattern: Sequence[str], arguments: Arguments) -> bool:
    operands, values = [word for word in pattern if not word.startswith(("-", "!"))], arguments.values
    if arguments.subcommands is None or not (operands and _SUBCOMMAND.fullmatch(pattern[0])):
        return _has_in_order(operands, values)
    subcommand, *rest = operands
    for index in arguments.subcommands:
        full_name = arguments.syntax.aliases.get(values[index], "")
        if _is(subcommand, values[index]) or _is(subcommand, full_name):
            return _has_in_order(rest, values[index + 1 :])
    return False


def _has_in_order(words: Sequence[str], values: Iterable[str]) -> bool:
    unused = iter(values)  # each word uses up the values as far as its match
    return all(any(_is(word, value) for value in unused) for word in words)


def _has_anywhere(word: str, arguments: Arguments) -> bool:
    return any(
        _has_option(glob, arguments) if glob.startswith("-") else _has_in_order([glob], arguments.values)
        for glob in word.split("|")
    )


def _has_option(glob: str, arguments: Arguments) -> bool:
    for name in arguments.syntax.names_of(glob):
        is_clustered = _CLUSTER.fullmatch(name) and arguments.letters.issuperset(name[1:])
        if is_clustered or any(fnmatchcase(option, name) for option in arguments.options):
            return True
    return False


def _is(word: str, value: str) -> bool:
    return any(fnmatchcase(value, glob) for glob in word.split("|"))


def _subcommand_places(words: Sequence[str]) -> Iterator[int]:
    """The first operand, and after each that may be an option's value, the next one too."""
    may_be_value = False
    for index, word in enumerate(words):
        if word.startswith(("-", "+")):
            may_be_value = word[0] == "-" and word != "--" and not _FLAG.fullmatch(word)
            continue
        yield index
        if not may_be_value:
            return
        may_be_value = False
