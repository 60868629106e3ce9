"""A `cached_property` with no lock.

Python 3.11's has one lock for all instances, so a thread that waits for git inside a property would stop the loop.
"""

from collections.abc import Callable
from typing import Any, Generic, TypeVar

Value = TypeVar("Value")


class cached_property(Generic[Value]):
    def __init__(self, work_out: Callable[[Any], Value]) -> None:
        self._work_out = work_out
        self.__doc__ = work_out.__doc__

    def __get__(self, instance: Any, owner: type | None = None) -> Value:
        value = self._work_out(instance)
        object.__setattr__(instance, self._work_out.__name__, value)  # `vars` would slow down its other attributes
        return value
