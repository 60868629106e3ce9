"""The options among a command's words, with their values."""

import re
from collections.abc import Iterator, Sequence

from msgspec import Struct

from hookd.catalogue.syntax import Syntax

_LETTERS = re.compile(r"-([A-Za-z]+)")
_MAX_CLUSTER = 8  # a longer word is more likely one letter and its value
# Any other option may take the next word as its value.
_FLAG = re.compile(r"-[sqvgyrP]+|--(silent|quiet|verbose|global|yes|debug|force|offline|recursive|json|no-.*)")


class Option(Struct, frozen=True, kw_only=True):
    word: str  # as written
    place: int
    name: str  # `--env` for `--env=prod`. For a cluster with a value, such as `-vt5`, its last option: `-t`.
    letters: str = ""  # the short options in the word
    value: str | None = None  # for an option that is not known, the next word
    takes_next: bool = False
    may_take_next: bool = False

    @property
    def is_off(self) -> bool:
        return self.word.lower().endswith("=false") or (self.word.endswith("=0") and not self.letters)


def is_option(word: str) -> bool:
    return word.startswith("-") and word != "-"


def read_options(words: Sequence[str], syntax: Syntax) -> Iterator[Option]:
    is_value = False
    for place, word in enumerate(words):
        if word == "--":
            return
        if is_value or not is_option(word):
            is_value = False
            continue
        option = _option(word, place, words[place + 1] if place + 1 < len(words) else None, syntax)
        is_value = option.takes_next
        yield option


def _option(word: str, place: int, following: str | None, syntax: Syntax) -> Option:
    name, equals, value = word.partition("=")
    letters = "" if syntax.one_dash or (name[2:] and name in syntax.value_options) else _letters(name, syntax)
    if letters and f"-{letters[-1]}" in syntax.value_options:
        name = f"-{letters[-1]}"
        if attached := word[1 + len(letters) :]:
            return Option(word=word, place=place, name=name, letters=letters, value=attached.removeprefix("="))
    if equals:
        return Option(word=word, place=place, name=name, letters=letters, value=value)
    if name in syntax.value_options:
        return Option(word=word, place=place, name=name, letters=letters, value=following, takes_next=True)
    is_flag = name in syntax.flags or bool(_FLAG.fullmatch(name))
    likely_value = None if following is None or is_option(following) else following
    return Option(word=word, place=place, name=name, letters=letters, value=likely_value, may_take_next=not is_flag)


def _letters(name: str, syntax: Syntax) -> str:
    """The short options of a cluster, which ends at the first that takes a value."""
    match = _LETTERS.match(name)
    if not match:
        return ""
    for count, letter in enumerate(match[1][:_MAX_CLUSTER], start=1):
        if f"-{letter}" in syntax.value_options:
            return match[1][:count]
    rest = name[match.end() :]
    return match[1] if len(match[1]) <= _MAX_CLUSTER and (not rest or rest.isdigit()) else ""
