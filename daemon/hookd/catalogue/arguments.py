"""The argument matcher. A command's words are read once into `Arguments`, which any number of patterns can match.

A pattern is a list of globs. `|` separates alternatives, and `!` in front rules a word out. Options stand anywhere.
A plain first word is the subcommand, and the other words follow in order, with anything between them.

The catalogue reads a command strictly. Letter case then counts only in short options, `--all=false` is not `--all`,
and `--mode=x` is also `--mode x`. An option's value is no operand, unless the pattern has it right after an option or
starts it with `*`. With `^` in front, a word must be the very next operand, and with `$` behind, the last one.
"""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase

from msgspec import Struct

from hookd.catalogue.options import Option, is_option, read_options
from hookd.catalogue.syntax import Syntax, syntax_of
from hookd.model.effects import HOLE

_SUBCOMMAND = re.compile(r"[A-Za-z][\w:*|-]*")
_CLUSTER = re.compile(r"-[A-Za-z]{1,5}")
_WILDCARD = re.compile(r"[*?[]")


class Arguments(Struct, frozen=True, kw_only=True):
    values: Sequence[str]  # every word in order, with `prod` for `--env=prod`
    options: Sequence[Option]
    operands: Sequence[int]  # which of `values` are neither an option nor known to be the value of one
    doubtful: frozenset[int]  # the operands that may be an option's value, or an unknown word that holds options
    syntax: Syntax
    is_strict: bool

    def next_operands(self, after: int = -1) -> Iterator[int]:
        """The places of the words that may be the first operand past `after`."""
        for index in self.operands:
            if index > after:
                yield index
                if index not in self.doubtful:
                    return

    def last_operands(self) -> Iterator[int]:
        """The places of the words that may be the last operand."""
        for index in reversed(self.operands):
            yield index
            if index not in self.doubtful:
                return

    def value_of(self, names: str) -> str | None:
        """The last value that is given to one of these options, such as `--namespace|-n`."""
        given = (option for option in reversed(self.options) if option.name in names.split("|"))
        return next((option.value for option in given if option.value is not None), None)


def parsed(program: str, words: Sequence[str], *, strictly: bool = False) -> Arguments:
    """Read words as the program would, as far as that is possible without a full list of its options."""
    syntax = syntax_of(program)
    options = list(read_options(words, syntax))
    end = words.index("--") if "--" in words else len(words)
    taken = {option.place + 1 for option in options if option.takes_next}
    doubtful = {option.place + 1 for option in options if option.may_take_next}
    doubtful.update(index for index, word in enumerate(words) if word == HOLE or word.startswith("+"))
    doubtful.update(index for index, word in enumerate(words) if word in syntax.prefixes)
    values = [word.partition("=")[2] if is_option(word) and "=" in word else word for word in words]
    return Arguments(
        values=[value.lower() for value in values] if strictly else values,
        options=options,
        operands=[i for i, word in enumerate(words) if i > end or not (i == end or i in taken or is_option(word))],
        doubtful=frozenset(doubtful),
        syntax=syntax,
        is_strict=strictly,
    )


def matches(pattern: Sequence[str], arguments: Arguments) -> bool:
    required = (word for word in pattern if word.startswith("-"))
    excluded = (word[1:] for word in pattern if word.startswith("!"))
    return (
        _has_operands(pattern, arguments)
        and all(has_anywhere(word, arguments) for word in required)
        and not any(has_anywhere(word, arguments) for word in excluded)
    )


def has_anywhere(word: str, arguments: Arguments) -> bool:
    """Whether the command has one of the word's alternatives, each an option or an operand."""
    return any(
        _has_option(glob, arguments)
        if glob.startswith("-")
        else any(_is(glob, arguments.values[index], arguments) for index in _places_for(glob, arguments))
        for glob in word.split("|")
    )


def _has_operands(pattern: Sequence[str], arguments: Arguments) -> bool:
    ends = {-1}  # the places where the pattern so far can end
    for position, word in enumerate(pattern):
        if word.startswith(("-", "!")):
            continue
        is_subcommand = position == 0 and _SUBCOMMAND.fullmatch(word) and not arguments.syntax.many_targets
        if is_subcommand or (arguments.is_strict and word.startswith("^")):
            word = word.removeprefix("^")
            places = {index for end in ends for index in arguments.next_operands(end)}
        elif arguments.is_strict and word.endswith("$"):
            word = word.removesuffix("$")
            places = {index for index in arguments.last_operands() if index > min(ends)}
        else:
            follows_option = position > 0 and pattern[position - 1].startswith("-")
            start = min(ends)
            places = {index for index in _places_for(word, arguments, follows_option) if index > start}
        aliases = arguments.syntax.aliases if is_subcommand else {}
        ends = {
            index
            for index in places
            if _is(word, value := arguments.values[index], arguments)
            or (value in aliases and _is(word, aliases[value], arguments))
        }
        if not ends:
            return False
    return True


def _places_for(word: str, arguments: Arguments, follows_option: bool = False) -> Sequence[int]:
    takes_any_word = not arguments.is_strict or follows_option or word.startswith("*")
    return range(len(arguments.values)) if takes_any_word else arguments.operands


def _has_option(glob: str, arguments: Arguments) -> bool:
    letters = {letter for option in arguments.options if not option.is_off for letter in option.letters}
    return any(
        (_CLUSTER.fullmatch(name) and letters.issuperset(name[1:]))
        or any(_is_option(name, option, arguments) for option in arguments.options)
        for name in arguments.syntax.names_of(glob)
    )


def _is_option(glob: str, option: Option, arguments: Arguments) -> bool:
    if not arguments.is_strict:
        return fnmatchcase(option.word, glob) or fnmatchcase(option.name, glob)
    if "=" in glob:
        spellings = [f"{option.name}={option.value}"] if option.value is not None else []
    else:
        spellings = [] if option.is_off else [option.name, option.word]
    if len(glob.rstrip("*")) > len("-x"):
        glob, spellings = glob.lower(), [spelling.lower() for spelling in spellings]
    if arguments.syntax.one_dash:
        glob, spellings = glob.lstrip("-"), [spelling.lstrip("-") for spelling in spellings]
    return any(fnmatchcase(spelling, glob) for spelling in spellings)


def _is(word: str, value: str, arguments: Arguments) -> bool:
    globs = (word.lower() if arguments.is_strict else word).split("|")
    # Most words are plain, and a glob is compiled on its first use.
    return any(fnmatchcase(value, glob) if _WILDCARD.search(glob) else value == glob for glob in globs)
