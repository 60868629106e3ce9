"""Answers that are kept from one call to the next, in bounded memory."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")


class Memo(Generic[Value]):
    """When it is full, it forgets everything."""

    def __init__(self, size: int) -> None:
        self._size = size
        self._values: dict[Hashable, Value] = {}

    def get(self, key: Hashable, work_out: Callable[[], Value]) -> Value:
        if key not in self._values:
            if len(self._values) >= self._size:
                self._values.clear()
            self._values[key] = work_out()
        return self._values[key]
