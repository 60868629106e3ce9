"""Caches that suit a daemon: bounded, and with no lock."""

from collections import OrderedDict
from collections.abc import Callable
from typing import Any, Generic, TypeVar

Key = TypeVar("Key")
Value = TypeVar("Value")


class BoundedDict(OrderedDict[Key, Value]):
    """A dict that drops its oldest entry when it has more than `limit`."""

    def __init__(self, limit: int) -> None:
        super().__init__()
        self._limit = limit

    def __setitem__(self, key: Key, value: Value) -> None:
        super().__setitem__(key, value)
        if len(self) > self._limit:
            self.popitem(last=False)


class cached_property(Generic[Value]):
    """`functools.cached_property` without its lock.

    In Python 3.11 all instances share that lock, so a thread that waits for git in one would stop the loop.
    """

    def __init__(self, compute: Callable[[Any], Value]) -> None:
        self._compute = compute
        self.__doc__ = compute.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        value = self._compute(instance)
        object.__setattr__(instance, self._compute.__name__, value)  # `vars` would slow down its other attributes
        return value
