"""Which files are the session's own: it made them or a folder above them, and they last changed during its calls."""

from bisect import bisect_right
from itertools import accumulate

from hookd.host.files import Files
from hookd.model.caching import cached_property
from hookd.model.paths import upwards
from hookd.model.session import Fact, Remember, Session

# File times come from a clock that lags by up to this much.
CLOCK_LAG_SECONDS = 0.01
# Another hook may format a file just after the call that wrote it.
FORMATTER_SECONDS = 10.0


def ran_between(start: float, end: float) -> Remember:
    """The fact that a call which may write ran during this time."""
    return Remember(Fact.RAN, f"{start - CLOCK_LAG_SECONDS:.6f} {end:.6f}")


class Authorship:
    def __init__(self, session: Session, files: Files) -> None:
        self._session = session
        self._files = files

    def is_own(self, path: str, *, strictly: bool = False) -> bool:
        """Whether the session made the path. For a folder, this says nothing about the files in it.

        A change just after a call is taken for a formatter's, except `strictly`.
        """
        made = self._made_at_or_above(path)
        if made is None:
            return False
        status = self._files.status(path)
        if status is None or (made == path and (self._files.is_folder(path) or not self._starts)):
            return True
        grace = FORMATTER_SECONDS if made == path and not strictly else 0.0
        if not self._was_running(status.st_ctime, grace):
            return False
        # `chmod -R` sets the ctime of anyone's file. An archive or `cp -p` gives the session's own an old mtime.
        return self._was_running(status.st_mtime, grace) or not self._starts[0] < status.st_mtime < status.st_ctime

    def is_others_work(self, path: str) -> bool:
        """Whether it is someone else's work at a place that the session made."""
        return self._made_at_or_above(path) is not None and not self.is_own(path)

    def _made_at_or_above(self, path: str) -> str | None:
        for above in upwards(path):
            if self._session.knows(Fact.MOVED_IN, above):
                return None
            if self._session.knows(Fact.CREATED, above):
                return above
        return None

    def _was_running(self, time: float, grace: float) -> bool:
        begun = bisect_right(self._starts, time)
        return begun > 0 and time <= self._latest_ends[begun - 1] + grace

    @cached_property
    def _calls(self) -> list[tuple[float, float]]:
        spans = (known.subject.split() for known in self._session.facts if known.fact is Fact.RAN)
        return sorted((float(start), float(end)) for start, end in spans)

    @cached_property
    def _starts(self) -> list[float]:
        return [start for start, _ in self._calls]

    @cached_property
    def _latest_ends(self) -> list[float]:
        """For each call, the latest end so far. Calls overlap, so the last to start need not end last."""
        return list(accumulate((end for _, end in self._calls), max))
