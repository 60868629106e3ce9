"""The effects of the calls that are running, so that the event after a call need not work them out again."""

from hookd.engine.verdict import Forecast, Verdict
from hookd.model.effects import FileEffect
from hookd.model.events import Event, Moment, RunShell

MAX_CALLS = 256
MAX_EFFECTS = 200
MAX_COMMAND_CHARACTERS = 20_000


class Foresight:
    def __init__(self) -> None:
        self._calls: dict[tuple[str, str], tuple[Event, Forecast]] = {}

    def keep(self, event: Event, verdict: Verdict) -> None:
        request, effects = event.request, verdict.effects
        is_small = type(request) is RunShell and len(request.command) <= MAX_COMMAND_CHARACTERS
        if not (is_small and 0 < len(effects) <= MAX_EFFECTS):
            return
        for effect in effects:
            if type(effect) is FileEffect and _may_differ_afterwards(effect, verdict):
                return
        if len(self._calls) >= MAX_CALLS:
            del self._calls[next(iter(self._calls))]
        self._calls[event.session, event.call_id] = (event, Forecast(effects, verdict.has_rules_after))

    def take(self, event: Event) -> Forecast | None:
        """Only for the very same input: another hook may have rewritten it."""
        if event.moment is not Moment.AFTER_CALL:
            return None
        before, forecast = self._calls.pop((event.session, event.call_id), (None, None))
        return forecast if before and before.request == event.request else None


def _may_differ_afterwards(effect: FileEffect, verdict: Verdict) -> bool:
    """The call's end may say which branches ran, or what a glob matched after a build."""
    return not effect.certain or bool(effect.sweep and verdict.watch and not effect.changes)
