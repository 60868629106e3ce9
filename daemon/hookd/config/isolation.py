"""Running a policy that is not built in. Nothing says that it ever checks its budget, or ends."""

import math
import signal
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, redirect_stdout
from itertools import islice
from typing import Any

from hookd.host.budget import Abandon
from hookd.model.text import shorten

MAX_SECONDS = 2.5
MAX_RESULTS = 1000


class PolicyFailure(Exception):
    """Its text is fit for a reply."""


class _Overran(BaseException):
    """Not an `Exception`, so that the policy's own error handling does not swallow it."""


def isolated(check: Callable[[Any, Any], Iterable[Any]]) -> Callable[[Any, Any], list[Any]]:
    """The check runs only where it holds up nobody. It gets half of the time left, so that other findings survive."""

    def isolated_check(call: Any, settings: Any) -> list[Any]:
        call.host.budget.reserve(math.inf)  # only a worker process or a command has that much
        seconds = max(min(call.host.budget.remaining / 2, MAX_SECONDS), 0.01)
        try:
            with _time_limit(seconds), redirect_stdout(sys.stderr):
                return list(islice(check(call, settings) or (), MAX_RESULTS))
        except _Overran:
            raise PolicyFailure(f"the policy took more than {seconds:.2g} seconds") from None
        except SystemExit:
            raise PolicyFailure("the policy raised SystemExit") from None

    return isolated_check


@contextmanager
def importing(what: str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Abandon, _Overran, KeyboardInterrupt):
        raise
    except BaseException as error:
        cause = shorten(f"{type(error).__name__}: {error}", 120)
        raise PolicyFailure(f"{what} failed to import ({cause})") from None


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGALRM, handler)  # a policy that carries on meets the worker's own, fatal alarm
        signal.setitimer(signal.ITIMER_REAL, pending)
        raise _Overran

    handler = signal.signal(signal.SIGALRM, interrupt)
    pending, _ = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, pending)
        signal.signal(signal.SIGALRM, handler)
