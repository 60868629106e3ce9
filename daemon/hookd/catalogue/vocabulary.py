"""The general rule: a destroying verb beside a thing that holds data. Its words are in `vocabulary.toml`."""

import re
from collections.abc import Sequence, Set
from functools import cache
from itertools import zip_longest

import msgspec

from hookd.catalogue.arguments import Arguments
from hookd.model.data_files import toml_beside

MAX_SUBCOMMANDS = 5

_NAME = re.compile(r"[A-Za-z][A-Za-z0-9:_-]{0,60}")  # no path, file name or sentence
_PART = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z0-9]+")


class Vocabulary(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    verbs: frozenset[str]
    mild_verbs: frozenset[str]
    stores: frozenset[str]
    resources: frozenset[str]
    pairs: dict[str, frozenset[str]]
    accessories: frozenset[str]
    harmless_verbs: frozenset[str]
    teardowns: frozenset[str]
    confirmations: frozenset[str]
    local_programs: frozenset[str]


@cache
def vocabulary() -> Vocabulary:
    return msgspec.convert(toml_beside(__file__), Vocabulary)


def destroyed_by_name(name: str, *, stores_only: bool = False) -> str | None:
    """What an action such as `delete_bucket`, `db:drop` or `dropAllTables` destroys, if that holds data."""
    words, parts = vocabulary(), _parts(name)
    for index, part in enumerate(parts):
        if part in words.harmless_verbs:
            return None
        if nouns := _nouns_for(part, stores_only):
            # In `delete-bucket-policy` the last noun is what goes.
            after = [word for word in parts[index + 1 :] if word not in ("all", "force", "permanently")]
            phrase = after[: after.index("by")] if "by" in after else after or parts[:index]
            is_accessory = any(_singular_in(word, words.accessories) for word in phrase[-2:])
            return _singular_in(phrase[-1], nouns) if phrase and not is_accessory else None
    return None


def destroyed_by_command(arguments: Arguments, *, stores_only: bool = False) -> str | None:
    """The same for a command line, such as `db delete shop`, `delete db shop` or `--drop-database`."""
    previous = before_that = ""
    for place in arguments.operands[: MAX_SUBCOMMANDS + len(arguments.doubtful)]:
        word = arguments.values[place]
        if not _NAME.fullmatch(word):
            continue
        if _nouns_for(word.lower(), stores_only):
            # As in `database shop delete`, the name can stand between the noun and a verb that ends the command.
            is_name = place == len(arguments.values) - 1 and not _singular_in(previous, vocabulary().accessories)
            named = destroyed_by_name(f"{word} {before_that}", stores_only=True) if is_name else None
            return _object_of(place, previous, arguments, stores_only) or named
        if place not in arguments.doubtful:
            if not vocabulary().harmless_verbs.isdisjoint(word.split(":")):
                return None
            if noun := destroyed_by_name(word, stores_only=stores_only):
                return noun
        if place not in arguments.doubtful or not previous:
            before_that, previous = previous, word
    return _destroyed_by_options(arguments)


def _object_of(place: int, previous: str, arguments: Arguments, stores_only: bool) -> str | None:
    """For a verb that is a word of its own."""
    words, values, verb = vocabulary(), arguments.values, arguments.values[place].lower()
    places = list(arguments.next_operands(place))
    following = next((values[index] for index in places if index not in arguments.doubtful), "")
    if any(_singular_in(word.lower(), words.accessories) for word in (previous, following)):
        return None
    if noun := destroyed_by_name(f"{verb} {previous}", stores_only=stores_only):
        return noun
    if verb not in words.verbs:
        return None
    # With nothing after it, as in `delete db`, the noun is more likely the name of something else.
    for word in (values[index] for index in places if index + 1 < len(values)):
        if _NAME.fullmatch(word) and (noun := destroyed_by_name(f"{verb} {word}", stores_only=stores_only)):
            return noun
    if not previous and not following and (noun := _store_among_options(arguments)):
        return noun
    is_confirmed = any(option.name in words.confirmations and not option.is_off for option in arguments.options)
    is_bare = sum(index > place and index not in arguments.doubtful for index in arguments.operands) <= 1
    return "resource" if verb in words.teardowns and is_confirmed and is_bare and not stores_only else None


def _destroyed_by_options(arguments: Arguments) -> str | None:
    verbs = vocabulary().verbs
    for option, following in zip_longest(arguments.options, arguments.options[1:]):
        action = option.name
        if action.lstrip("-") in verbs and following and following.value and _has_no_files(arguments):
            action += following.name  # as in `--delete --topic orders`
        is_action = not option.is_off and not verbs.isdisjoint(_parts(action)[:1])
        if is_action and (noun := destroyed_by_name(action, stores_only=True)):
            return noun
    return None


def _has_no_files(arguments: Arguments) -> bool:
    """Unlike `sync --delete --backup from to`, which ends in an operand."""
    last = len(arguments.values) - 1
    return last not in arguments.operands or last in arguments.doubtful


def _store_among_options(arguments: Arguments) -> str | None:
    """Only if no other option narrows the command, as `--id` does in `delete --table users --id 7`."""
    words = vocabulary()
    names = [option.name.lstrip("-") for option in arguments.options if option.name not in words.confirmations]
    return _singular_in(names[0].removesuffix("-name"), words.stores) if len(names) == 1 else None


def _nouns_for(verb: str, stores_only: bool) -> Set[str]:
    words = vocabulary()
    nouns = words.pairs.get(verb, frozenset())
    if verb in words.verbs or verb in words.mild_verbs:
        nouns |= words.stores
    if verb in words.verbs and not stores_only:
        nouns |= words.resources
    return nouns


def _parts(name: str) -> Sequence[str]:
    return [part.lower() for part in _PART.findall(name)]


def _singular_in(word: str, nouns: Set[str]) -> str | None:
    forms = (word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ies") + "y")
    return next((form for form in forms if form in nouns), None)
