"""Brace expansion: `a{b,c}` and `{1..9}`."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from hookd.host.budget import Budget
from hookd.model.effects import HOLE
from hookd.shell.syntax.nodes import Part, Text

MAX_RANGE = 1000

_PUNCTUATION = re.compile("([{,}])")
_RANGE = re.compile(r"(?:(-?\d{1,18})\.\.(-?\d{1,18})|([a-zA-Z])\.\.([a-zA-Z]))(?:\.\.-?(\d{1,18}))?")

Token = Part | str  # a str is an unquoted brace or comma


def expand_braces(parts: Sequence[Part], budget: Budget) -> Iterator[list[Part]]:
    tokens: list[Token] = []
    for part in parts:
        if type(part) is Text and not part.quoted:
            pieces = enumerate(_PUNCTUATION.split(part.value))
            tokens += [piece if index % 2 else Text(piece, False) for index, piece in pieces if piece]
        else:
            tokens.append(part)
    pending = [tokens]
    while pending:
        budget.check()
        tokens = pending.pop()
        if group := _first_group(tokens):
            start, end, choices = group
            pending += [[*tokens[:start], *choice, *tokens[end + 1 :]] for choice in reversed(choices)]
        else:
            yield [Text(token, False) if isinstance(token, str) else token for token in tokens]


def _first_group(tokens: list[Token]) -> tuple[int, int, list[list[Token]]] | None:
    """Where the leftmost group that expands starts and ends, and its choices."""
    open_groups: list[list[int]] = []
    best = None
    for index, token in enumerate(tokens):
        if token == "{":
            open_groups.append([index])
        elif token == "," and open_groups:
            open_groups[-1].append(index)
        elif token == "}" and open_groups:
            marks = [*open_groups.pop(), index]
            is_range = index - marks[0] == 2 and _range(tokens[index - 1])
            if (len(marks) > 2 or is_range) and (best is None or marks[0] < best[0]):
                best = marks
    if best is None:
        return None
    choices = [tokens[start + 1 : end] for start, end in pairwise(best)]
    if len(choices) == 1:
        choices = [[Text(value, False)] for value in _range(choices[0][0])]
    return best[0], best[-1], choices


def _range(token: Token) -> list[str]:
    bounds = _RANGE.fullmatch(token.value) if type(token) is Text and not token.quoted else None
    if not bounds:
        return []
    low, high, first_letter, last_letter, step = bounds.groups()
    first, last = (int(low), int(high)) if low else (ord(first_letter), ord(last_letter))
    direction = 1 if first <= last else -1
    numbers = range(first, last + direction, direction * max(int(step or 1), 1))
    if len(numbers) > MAX_RANGE:
        return [HOLE]
    if not low:
        return list(map(chr, numbers))
    is_padded = any(re.match(r"-?0\d", bound) for bound in (low, high))
    return [str(number).zfill(max(len(low), len(high)) if is_padded else 0) for number in numbers]
