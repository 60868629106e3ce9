"""Ways to remember things that suit a daemon: with no lock, and within a bound."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class BoundedDict(OrderedDict[Key, Value]):
    """The oldest entry leaves when there are more than `limit`."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def __setitem__(self, key: Key, value: Value) -> None:
        super().__setitem__(key, value)
        if len(self) > self._limit:
            self.popitem(last=False)


class cached_property(Generic[Value]):
    """Python 3.11's has one lock for all instances, so a thread that waits for git inside one would stop the loop."""

    def __init__(self, work_out: Callable[[Any], Value]) -> None:
        self._work_out = work_out
        self.__doc__ = work_out.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        value = self._work_out(instance)
        object.__setattr__(instance, self._work_out.__name__, value)  # `vars` would slow down its other attributes
        return value
