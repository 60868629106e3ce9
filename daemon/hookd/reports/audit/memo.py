"""Answers that are kept from one call to the next, in bounded memory."""

from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from hookd.model.caching import BoundedDict

Value = TypeVar("Value")


class Memo(Generic[Value]):
    def __init__(self, size: int) -> None:
        self._values = BoundedDict[Hashable, Value](size)

    def get(self, key: Hashable, work_out: Callable[[], Value]) -> Value:
        if key not in self._values:
            self._values[key] = work_out()
        return self._values[key]
