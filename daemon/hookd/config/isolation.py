"""Run a plug-in's check under a time limit, since it may never check its budget or end."""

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
    """A plug-in failed. The message can go into a reply as it is."""


class _TimedOut(BaseException):
    """A check ran out of time. It is no `Exception`, so that the policy's error handling cannot swallow it."""


def isolated(check: Callable[[Any, Any], Iterable[Any]]) -> Callable[[Any, Any], list[Any]]:
    """Wrap a check to run only in a worker process or a command.

    The check gets half of the time left, so that the other policies' findings survive its timeout.
    """

    def isolated_check(call: Any, settings: Any) -> list[Any]:
        call.host.budget.require_worker()
        seconds = max(min(call.host.budget.remaining / 2, MAX_SECONDS), 0.01)
        try:
            with _time_limit(seconds), redirect_stdout(sys.stderr):
                return list(islice(check(call, settings) or (), MAX_RESULTS))
        except _TimedOut:
            raise PolicyFailure(f"the policy took more than {seconds:.2g} seconds") from None
        except SystemExit:
            raise PolicyFailure("the policy raised SystemExit") from None

    return isolated_check


@contextmanager
def importing(what: str) -> Iterator[None]:
    try:
        with redirect_stdout(sys.stderr):
            yield
    except (Abandon, _TimedOut, KeyboardInterrupt):
        raise
    except BaseException as error:
        cause = shorten(f"{type(error).__name__}: {error}", 120)
        raise PolicyFailure(f"{what} failed to import ({cause})") from None


@contextmanager
def _time_limit(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        signal.signal(signal.SIGALRM, handler)  # a policy that carries on meets the worker's own, fatal alarm
        signal.setitimer(signal.ITIMER_REAL, pending)
        raise _TimedOut

    handler = signal.signal(signal.SIGALRM, interrupt)
    pending, _ = signal.setitimer(signal.ITIMER_REAL, seconds)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, pending)
        signal.signal(signal.SIGALRM, handler)
