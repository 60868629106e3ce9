"""The effects of the calls that are running, so that the event after a call need not work them out again."""

from hookd.engine.verdict import Verdict
from hookd.model.effects import Effect, FileEffect
from hookd.model.events import Event, Moment, RunShell

MAX_CALLS = 256
MAX_EFFECTS = 200
MAX_COMMAND_CHARACTERS = 20_000


class Foresight:
    def __init__(self) -> None:
        self._calls: dict[tuple[str, str], tuple[Event, list[Effect]]] = {}

    def keep(self, event: Event, verdict: Verdict) -> None:
        """Not where the call's end says more: which branches ran, or what a glob matched after a build."""
        request, effects = event.request, verdict.effects
        is_small = type(request) is RunShell and len(request.command) <= MAX_COMMAND_CHARACTERS
        if not (is_small and 0 < len(effects) <= MAX_EFFECTS):
            return
        files = (effect for effect in effects if type(effect) is FileEffect)
        if all(effect.certain and not (effect.sweep and verdict.watch and not effect.changes) for effect in files):
            if len(self._calls) >= MAX_CALLS:
                del self._calls[next(iter(self._calls))]
            self._calls[event.session, event.call_id] = (event, effects)

    def take(self, event: Event) -> list[Effect] | None:
        """Only for the very same input: another hook may have rewritten it."""
        if event.moment is not Moment.AFTER_CALL:
            return None
        before, effects = self._calls.pop((event.session, event.call_id), (None, None))
        return effects if before and before.request == event.request else None
