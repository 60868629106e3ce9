"""The language of sed: its commands, and what the simple ones do to a text."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from hookd.host.budget import Budget
from hookd.model.effects import HOLE
from hookd.shell.listing import terminated
from hookd.shell.programs.text import records
from hookd.shell.regexes import compile_posix

MAX_LINE_CHARACTERS = 4096

_ADDRESS = rf"[\d~+${HOLE}]++|/(?:\\.|\[\^?+\]?+[^\]\n]{{0,99}}+\]|[^/\\\n])*+/[IM]*+|\\(?P<X>.).*?(?P=X)[IM]*+"
_HEAD = re.compile(
    rf"(?:(?P<first>{_ADDRESS})(?:\s*+,\s*+(?P<last>{_ADDRESS.replace('X', 'Y')}))?)?\s*+(?P<negated>!?)\s*+(?P<name>.)"
)
_GAP = re.compile(r"[\s;]*")
_SUBSTITUTION = re.compile(
    r"(?P<mark>.)(?P<pattern>(?:\\.|\[\^?+\]?+[^\]\n]{0,99}+\]|(?!(?P=mark)).)*+)(?P=mark)"
    rf"(?P<replacement>(?:\\.|(?!(?P=mark)).)*+)(?P=mark)(?P<flags>[gpiImMe\d {HOLE}]*+)(?:w *(?P<argument>[^\n]*))?",
    re.DOTALL,
)
_ARGUMENTS = {
    **dict.fromkeys("sy", _SUBSTITUTION),
    **dict.fromkeys("aic", re.compile(r"(?P<argument>(?:\\.|[^\n])*+)", re.DOTALL)),
    **dict.fromkeys("rRwWe#", re.compile(r" *(?P<argument>[^\n]*)")),
    **dict.fromkeys(":btTv", re.compile(r"(?P<argument>[^\n;}]*)")),
    **dict.fromkeys("qQlL", re.compile(r" *(?P<argument>\d*)")),
    **dict.fromkeys("{}=dDFgGhHnNpPxz", re.compile("")),
}
_REPLACEMENT_PART = re.compile(r"\\(.)|&", re.DOTALL)


class Command(NamedTuple):
    name: str
    first: str = ""
    last: str = ""
    negated: str = ""
    argument: str = ""  # a file, a label or a text; for `s`, the file of its `w` flag
    mark: str = ""
    pattern: str = ""
    replacement: str = ""
    flags: str = ""


class _TooHard(Exception):
    pass


def parse(script: str, budget: Budget) -> Iterator[Command]:
    """The commands in order. What cannot be read ends them, as one named HOLE."""
    position = 0
    while (gap := _GAP.match(script, position)) and gap.end() < len(script):
        budget.check()
        head = _HEAD.match(script, gap.end())
        rest = head and head["name"] in _ARGUMENTS and _ARGUMENTS[head["name"]].match(script, head.end())
        if not head or not rest:
            yield Command(HOLE)
            return
        yield Command(head["name"], head["first"] or "", head["last"] or "", head["negated"], **rest.groupdict(""))
        position = rest.end()


def filtered(script: str, text: str, budget: Budget, *, extended: bool = False, quiet: bool = False) -> str | None:
    """What sed prints, for a script of `s`, `p`, `d` and `q` commands."""
    commands = list(parse(script, budget))
    if HOLE in script or any(command.name not in "spdq" for command in commands):
        return None
    try:
        printed = terminated(_Filter(text, budget, extended).run(commands, quiet))
    except (_TooHard, UnicodeError):
        return None
    return printed if text.endswith("\n") else printed.removesuffix("\n")


class _Filter:
    def __init__(self, text: str, budget: Budget, extended: bool) -> None:
        self._lines = records(text)
        self._budget = budget
        self._extended = extended
        self._open_ranges: set[int] = set()

    def run(self, commands: list[Command], quiet: bool) -> Iterator[str]:
        for number, line in enumerate(self._lines, 1):
            ended_by = ""
            for index, command in enumerate(commands):
                self._budget.check()
                if self._selects(index, command, number, line) == bool(command.negated):
                    continue
                if command.name in "dq":
                    ended_by = command.name
                    break
                changed = self._substitute(command, line) if command.name == "s" else line
                line = line if changed is None else changed
                if command.name == "p" or (changed is not None and "p" in command.flags):
                    yield line
            if not quiet and ended_by != "d":
                yield line
            if ended_by == "q":
                return

    def _selects(self, index: int, command: Command, number: int, line: str) -> bool:
        is_open = index in self._open_ranges
        if not is_open and command.first and not self._is_at(command.first, number, line):
            return False
        if command.last.isdecimal():
            ends = number >= int(command.last[:12])
        else:
            ends = not command.last or (is_open and self._is_at(command.last, number, line))
        if ends:
            self._open_ranges.discard(index)
        else:
            self._open_ranges.add(index)
        return True

    def _is_at(self, address: str, number: int, line: str) -> bool:
        if address == "$":
            return number == len(self._lines)
        if address.isdecimal() and address != "0":
            return address == str(number)
        if address[0] == address[-1] == "/":
            return _regex(address[1:-1], "/", self._extended, False).search(line) is not None
        raise _TooHard

    def _substitute(self, command: Command, line: str) -> str | None:
        """The result of a substitution, or None if nothing matches."""
        if command.flags.strip("gpiI ") or len(line) + len(command.replacement) > MAX_LINE_CHARACTERS:
            raise _TooHard
        regex = _regex(command.pattern, command.mark, self._extended, "i" in command.flags.lower())
        parts, end = list[str](), 0
        for match in regex.finditer(line):
            if parts and match.end() == end:  # an empty match right after another does not count
                continue
            parts.append(line[end : match.start()] + _expand(command.replacement, match))
            end = match.end()
            if "g" not in command.flags:
                break
        return "".join(parts) + line[end:] if parts else None


@lru_cache(maxsize=128)
def _regex(pattern: str, mark: str, extended: bool, ignore_case: bool) -> Any:
    literal = pattern.replace(f"\\{mark}", f"[{mark}]")
    regex = compile_posix(literal, extended=extended, ignore_case=ignore_case) if pattern else None
    if regex is None:
        raise _TooHard
    return regex


def _expand(replacement: str, match: Any) -> str:
    def part(found: re.Match[str]) -> str:
        escaped = found[1] or "0"
        if escaped in "0123456789" and int(escaped) <= len(match.groups()):
            return match.group(int(escaped)) or ""
        if escaped.isalnum() and escaped not in "nt":
            raise _TooHard
        return {"n": "\n", "t": "\t"}.get(escaped, escaped)

    return _REPLACEMENT_PART.sub(part, replacement)
