"""A place in a text that a content check points at."""

from typing import NamedTuple


class Spot(NamedTuple):
    """Something found in a text. Two with the same `text` count as the same thing, wherever they stand."""

    line: int  # from 1
    text: str
    last_line: int = 0  # the last that has a say in it, if `text` does not show that
