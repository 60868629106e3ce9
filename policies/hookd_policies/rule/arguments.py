"""Match a rule's `args` against the arguments of a program whose options are not known."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from itertools import takewhile

_SUBCOMMAND = re.compile(r"[A-Za-z][\w:*|-]*")
_CLUSTER = re.compile(r"-[A-Za-z]{1,5}")
# Any other option before the subcommand may take the next word as its value.
_FLAG = re.compile(r"-[sqvgyrP]+|--(silent|quiet|verbose|global|yes|debug|force|offline|recursive|json|no-.*)|.*=.*")
_LONG_WITH_ONE_DASH = frozenset({"find", "go", "java", "terraform", "tofu", "gcc", "clang", "openssl", "ffmpeg"})
_MANY_TARGETS = frozenset({"make", "gradle", "gradlew", "mvn", "mvnw", "rake", "rm", "mv", "cp", "kill", "pkill"})
_ALIASES = {"npm": {"i": "install", "add": "install"}, "pnpm": {"i": "install"}, "bun": {"i": "install"}}
_FORCE, _GLOBAL = ("-f", "--force"), ("-g", "--global")
_SAME_OPTIONS: dict[str, list[tuple[str, ...]]] = {
    "git": [_FORCE],
    "rm": [_FORCE, ("-r", "-R", "--recursive")],
    "npm": [_FORCE, _GLOBAL],
    "pnpm": [_GLOBAL],
}


def has_arguments(program: str, arguments: Sequence[str], words: Sequence[str]) -> bool:
    for word in words:
        if word[0] in "-!" and _has_anywhere(program, arguments, word.removeprefix("!")) == word.startswith("!"):
            return False
    operands = [word for word in words if word[0] not in "-!"]
    if not (operands and _SUBCOMMAND.fullmatch(words[0])) or program in _MANY_TARGETS:
        return _in_order(arguments, operands)
    aliases = _ALIASES.get(program, {})
    for index in _subcommand_places(arguments):
        if _is(arguments[index], operands[0]) or _is(aliases.get(arguments[index], ""), operands[0]):
            return _in_order(arguments[index + 1 :], operands[1:])
    return False


def _has_anywhere(program: str, arguments: Sequence[str], word: str) -> bool:
    before_dashes = takewhile(lambda argument: argument != "--", arguments)
    options = [argument for argument in before_dashes if argument.startswith("-")]
    return any(
        any(_has_option(program, options, name) for name in _names_of(program, pattern))
        if pattern.startswith("-")
        else _in_order(arguments, [pattern])
        for pattern in word.split("|")
    )


def _is(argument: str, word: str) -> bool:
    return any(fnmatchcase(argument, pattern) for pattern in word.split("|"))


def _in_order(arguments: Sequence[str], words: Sequence[str]) -> bool:
    rest = _values(arguments)
    return all(any(_is(value, word) for value in rest) for word in words)


def _values(arguments: Sequence[str]) -> Iterator[str]:
    """`--env=prod` counts as `--env prod`."""
    for argument in arguments:
        yield argument.partition("=")[2] if argument.startswith("-") and "=" in argument else argument


def _subcommand_places(arguments: Sequence[str]) -> Iterator[int]:
    may_be_value = False
    for index, argument in enumerate(arguments):
        if argument.startswith(("-", "+")):
            may_be_value = argument[0] == "-" and argument != "--" and not _FLAG.fullmatch(argument)
            continue
        yield index
        if not may_be_value:
            return
        may_be_value = False


def _names_of(program: str, option: str) -> tuple[str, ...]:
    return next((names for names in _SAME_OPTIONS.get(program, ()) if option in names), (option,))


def _has_option(program: str, options: Sequence[str], pattern: str) -> bool:
    if any(fnmatchcase(spelling, pattern) for option in options for spelling in (option, option.partition("=")[0])):
        return True
    if program in _LONG_WITH_ONE_DASH or not _CLUSTER.fullmatch(pattern):
        return False
    return set(pattern) <= set("".join(filter(_CLUSTER.fullmatch, options)))
