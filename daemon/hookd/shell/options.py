"""The one option parser that every program model uses."""

import re
from collections.abc import Sequence
from itertools import repeat

from hookd.model.caching import cached_property
from hookd.shell.values import sweep_of, swept

_NUMBER = re.compile("[-+]?[0-9]{1,18}")


class Parsed:
    __slots__ = ("before_dashes", "given", "operands", "sequence")

    def __init__(self) -> None:
        self.given: dict[str, list[str]] = {}  # by each option's first name
        self.operands: list[str] = []
        self.before_dashes: int | None = None  # how many operands stand before `--`
        self.sequence: list[tuple[str | None, str]] = []  # each option and its value, in order; None for an operand

    def has(self, *names: str) -> bool:
        return not self.given.keys().isdisjoint(names)

    def has_only(self, *names: str) -> bool:
        """Whether no other option is given."""
        return self.given.keys() <= set(names)

    def count(self, name: str) -> int:
        return sum(option == name for option, _ in self.sequence)

    def values(self, name: str) -> list[str]:
        return self.given.get(name, [])

    def value(self, name: str) -> str | None:
        """The last one given."""
        return values[-1] if (values := self.given.get(name)) else None

    def split_at_dashes(self) -> tuple[list[str], list[str]]:
        """The operands before and after `--`."""
        count = len(self.operands) if self.before_dashes is None else self.before_dashes
        return self.operands[:count], self.operands[count:]

    def add(self, name: str, values: Sequence[str] = ()) -> None:
        self.given.setdefault(name, []).extend(values)
        self.sequence.append((name, values[0] if values else ""))


class Options:
    """Built from a line such as `"n,quiet e,expression= i,in-place=? arg=2"`.

    Commas join the names of one option. `=` takes a value, `=2` two, and `=?` one only if it is attached. An option
    that is not listed takes none. With `in_order` the first operand ends the options, as for a wrapper; with
    `single_dash`, `-name` is one long option, as in Go. By custom, `other,...=` gathers the options that a model only
    has to step over.
    """

    def __init__(self, spec: str = "", *, in_order: bool = False, single_dash: bool = False) -> None:
        self._in_order = in_order
        self._single_dash = single_dash
        self._spec = spec

    @cached_property
    def _options(self) -> dict[str, tuple[str, str | None]]:
        """For each name, the first one and what follows `=`. Most of the tables are never needed."""
        options: dict[str, tuple[str, str | None]] = {}
        for entry in self._spec.split():
            names, equals, count = entry.partition("=")
            spellings = names.split(",")
            options |= dict.fromkeys(spellings, (spellings[0], count if equals else None))
        return options

    def extended(self, spec: str) -> "Options":
        return Options(f"{self._spec} {spec}", in_order=self._in_order, single_dash=self._single_dash)

    def __contains__(self, name: str) -> bool:
        return name in self._options

    def needs_value(self, name: str) -> bool:
        return self._options.get(name, (name, None))[1] not in (None, "?")

    def parse(self, arguments: Sequence[str]) -> Parsed:
        parsed = Parsed()
        rest = list(reversed(arguments))
        while rest:
            argument = rest.pop()
            if argument == "--":
                parsed.before_dashes = len(parsed.operands)
                break
            if len(argument) < 2 or argument[0] != "-":
                parsed.operands.append(argument)
                parsed.sequence.append((None, argument))
                if self._in_order:
                    break
            elif argument[1] == "-" or self._single_dash:
                name, equals, value = argument.lstrip("-").partition("=")
                self._take(self._long(name), swept(value, sweep_of([argument])) if equals else None, rest, parsed)
            else:
                self._cluster(argument, rest, parsed)
        if rest:
            parsed.operands += reversed(rest)
            parsed.sequence += zip(repeat(None), reversed(rest))
        return parsed

    def _long(self, name: str) -> tuple[str, str | None]:
        """GNU programs accept any unambiguous start of a name."""
        if name in self._options or self._single_dash:
            return self._options.get(name, (name, None))
        matches = {option for known, option in self._options.items() if known.startswith(name)}
        return matches.pop() if len(matches) == 1 else (name, None)

    def _cluster(self, argument: str, rest: list[str], parsed: Parsed) -> None:
        for end, letter in enumerate(argument[1:], 2):
            option = self._options.get(letter, (letter, None))
            if option[1] is not None:
                self._take(option, argument[end:] or None, rest, parsed)
                return
            parsed.add(option[0])

    @staticmethod
    def _take(option: tuple[str, str | None], attached: str | None, rest: list[str], parsed: Parsed) -> None:
        name, count = option
        if attached is not None:
            parsed.add(name, [attached])
        elif count is None or count == "?":
            parsed.add(name)
        else:
            start = -int(count or 1)
            parsed.add(name, rest[start:][::-1])
            del rest[start:]


def leading(spec: str = "") -> Options:
    """Options that end where a command starts."""
    return Options(spec, in_order=True)


def without_dashes(words: Sequence[str]) -> list[str]:
    """The words, less the `--` that may stand before a command."""
    return list(words[1:] if words and words[0] == "--" else words)


def number(text: str | None) -> int | None:
    return int(text) if text and _NUMBER.fullmatch(text) else None
