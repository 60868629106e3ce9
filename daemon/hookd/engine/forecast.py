"""What was worked out before a shell call and still holds after it, so that it need not be worked out again."""

from collections.abc import Sequence

from msgspec import Struct

from hookd.engine.call import Call
from hookd.model.effects import Effect, FileEffect
from hookd.model.events import Moment

MAX_EFFECTS = 200


class Forecast(Struct, frozen=True):
    effects: Sequence[Effect]
    has_rules_after: bool  # without any, `effects` are only those that the session has to remember


def forecast_of(call: Call, *, is_watched: bool) -> Forecast | None:
    has_rules_after = bool(call.plan.active[Moment.AFTER_CALL])
    files = call.looks + call.changes
    if not has_rules_after:
        files = list(filter(_is_remembered, files))
    for effect in files:
        # The call's end may say which branches ran, or what a glob matched after a build.
        if not effect.certain or (effect.sweep and is_watched and not effect.changes):
            return None
    effects = call.effects if has_rules_after else files
    return Forecast(effects, has_rules_after) if len(effects) <= MAX_EFFECTS else None


def _is_remembered(effect: FileEffect) -> bool:
    """A file that the model saw, one that the call names and changes, or one that moves."""
    return bool(effect.shown or effect.destination or (effect.changes and not effect.sweep))
