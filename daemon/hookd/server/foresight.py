"""The forecasts of the calls that are running."""

from hookd.engine.forecast import Forecast
from hookd.engine.verdict import Verdict
from hookd.model.caching import BoundedDict
from hookd.model.events import Event, Moment, RunShell

MAX_CALLS = 256
MAX_COMMAND_CHARACTERS = 20_000


class Foresight:
    def __init__(self) -> None:
        self._calls = BoundedDict[tuple[str, str], tuple[Event, Forecast]](MAX_CALLS)

    def keep(self, event: Event, verdict: Verdict) -> None:
        request = event.request
        if verdict.forecast and type(request) is RunShell and len(request.command) <= MAX_COMMAND_CHARACTERS:
            self._calls[event.session, event.call_id] = (event, verdict.forecast)

    def take(self, event: Event) -> Forecast | None:
        """Only for the very same input: another hook may have rewritten it."""
        if event.moment is not Moment.AFTER_CALL:
            return None
        before, forecast = self._calls.pop((event.session, event.call_id), (None, None))
        return forecast if before and before.request == event.request else None
