"""What the end of a call says about which files are the session's own."""

import time
from collections.abc import Iterator

from hookd.analysis.unsaved.authorship import ran_between
from hookd.engine.prediction import Prediction
from hookd.model.effects import FileEffect
from hookd.model.events import Moment
from hookd.model.observed import Observation
from hookd.model.paths import is_within, moved, parent
from hookd.model.session import Fact, Remember

# The longest that the client is taken to need between a call's end and the event that reports it.
REPORT_SECONDS = 2.0


def origins(prediction: Prediction, observation: Observation) -> Iterator[Remember]:
    """What the session has made. Others' work does not become its own by being moved or edited."""
    outcome, own = prediction.event.outcome, observation.own
    if (
        prediction.event.moment is not Moment.AFTER_CALL
        or outcome is None
        or not ((own and own.may_write) or prediction.changes)
    ):
        return
    made = set(own.creates if own else ()) | {change.path for change in prediction.changes if outcome.created}
    yield from (
        Remember(Fact.CREATED, path) for path in made if parent(path) not in made and prediction.host.files.exists(path)
    )
    others_work = own.others_work if own else frozenset()
    yield from (Remember(Fact.MOVED_IN, path) for path in others_work)
    for move in own.moves if own else prediction.changes:
        if move.destination and prediction.host.files.exists(move.destination):
            yield from _moved(move, move.destination, others_work, prediction)
    if own and (made or any(known.fact in (Fact.CREATED, Fact.RAN) for known in prediction.session.facts)):
        # The time that a call waited at a permission prompt is not part of it.
        now, delay = time.time(), max(0.0, time.monotonic() - prediction.event.received)
        yield ran_between(max(own.started, now - delay - outcome.seconds - REPORT_SECONDS), now)


def _moved(
    move: FileEffect, destination: str, others_work: frozenset[str], prediction: Prediction
) -> Iterator[Remember]:
    is_own = prediction.authorship.is_own(move.path) and move.path not in others_work
    yield Remember(Fact.CREATED if is_own else Fact.MOVED_IN, destination)
    if is_own and prediction.host.files.is_folder(destination):
        for known in prediction.session.facts:
            if known.fact is Fact.MOVED_IN and is_within(known.subject, move.path):
                yield Remember(Fact.MOVED_IN, moved(known.subject, move.path, destination))
