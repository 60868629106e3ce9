"""Which transitions are a call's: those while it ran, unless an overlapping call has a stronger claim.

What a shell command was predicted to do only ever settles a tie. With no other call open, it gets every change.
"""

import os
import sqlite3
from collections.abc import Callable, Container, Iterable, Sequence

from msgspec import Struct

from hookd.journal.open_calls import OpenCall
from hookd.journal.states import State, columns_of
from hookd.journal.transitions import Transition, Transitions
from hookd.model.paths import all_upwards, is_within, parent, upwards

# Claims, weakest first. Working in the very checkout that holds the file outweighs the first four.
READ_ONLY, BACKGROUND, WRITES_OTHER_FILES, FOREGROUND = 1, 2, 3, 4
SAME_CHECKOUT = 4
NAMED_BY_FILE_TOOL = 9


class Recorded(Struct, gc=False):
    """One path's change, from the transition `first` to the transition `last`."""

    path: str
    first: int
    last: int
    claim: int
    before: State | None
    after: State | None
    is_reported: bool


class Attribution:
    def __init__(
        self,
        root: str,
        database: sqlite3.Connection,
        transitions: Transitions,
        checkout_of: Callable[[str], str | None],
        in_turns: Callable[[list[list[int]]], Iterable[Sequence[list[int]]]],
    ) -> None:
        self._root = root
        self._database = database
        self._transitions = transitions
        self._checkout_of = checkout_of
        self._in_turns = in_turns

    def record(
        self, call: OpenCall, until: int, times: tuple[float, float], *, is_final: bool, reports: bool = False
    ) -> list[Recorded]:
        """Store the call's changes up to the transition `until`, and between those times.

        Unless they are final, a later record takes their place.
        """
        ids_by_path = self._transitions.ids_by_path(call.since, until)
        if not ids_by_path:
            return []
        self.forget(call)
        predicted = all_upwards(call.flight.predicted)
        (earliest, latest), changes = times, []
        for batch in self._in_turns(ids_by_path):
            transitions = (self._transitions.get(id_) for ids in batch for id_ in ids)
            claims = [
                (transition, claim)
                for transition in transitions
                if earliest <= transition.time <= latest
                and (claim := self._claim(call, transition, predicted)) >= max(transition.claim, 1)
            ]
            changes += self._store(call, claims, is_final=is_final, reports=reports)
        if is_final:
            call.since = until
        return sorted(changes, key=lambda change: change.first)

    def forget(self, call: OpenCall) -> None:
        """Drop what was recorded of it for the time being."""
        self._database.execute("DELETE FROM changes WHERE call = ? AND first > ?", (call.number, call.since))

    def _store(
        self, call: OpenCall, claims: list[tuple[Transition, int]], *, is_final: bool, reports: bool
    ) -> list[Recorded]:
        changes = [change for change in _joined(claims) if change.before != change.after]
        rows = (
            (call.number, os.fsencode(c.path), c.first, c.last, c.claim, *columns_of(c.before), *columns_of(c.after))
            for c in changes
        )
        self._database.executemany("INSERT INTO changes VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
        if is_final:
            self._transitions.mark([(claim, reports, transition.id) for transition, claim in claims])
            self._database.executemany(
                "DELETE FROM changes WHERE path = ? AND first >= ? AND last <= ? AND claim < ?",
                ((os.fsencode(change.path), change.first, change.last, change.claim) for change in changes),
            )
        return changes

    def _claim(self, call: OpenCall, transition: Transition, predicted: Container[str]) -> int:
        """`predicted` holds the folders above the predicted paths too."""
        flight = call.flight
        path, is_left = transition.path, call.left_at is not None and transition.id > call.left_at
        if is_left and (flight.is_exact or not flight.may_write):
            return 0  # A file tool is long over by then. Only a command can still be at work.
        if flight.is_exact:
            return NAMED_BY_FILE_TOOL if path in predicted else 0
        if not is_within(path, self._root) and path not in call.named:
            return 0
        claim = BACKGROUND if call.in_background or is_left else FOREGROUND if flight.may_write else READ_ONLY
        if claim == FOREGROUND and flight.is_understood and path not in predicted:
            claim = WRITES_OTHER_FILES if flight.predicted.isdisjoint(upwards(path)) else claim
        return claim + SAME_CHECKOUT if self._checkout_of(parent(path)) == self._checkout_of(call.cwd) else claim


def _joined(claims: Iterable[tuple[Transition, int]]) -> list[Recorded]:
    """A path's transitions become one change, except where someone else's lies between them."""
    changes: list[Recorded] = []
    latest: dict[str, Recorded] = {}
    for transition, claim in claims:
        change = latest.get(transition.path)
        if change and change.after == transition.before:
            change.last, change.after = transition.id, transition.after
            change.is_reported &= bool(transition.is_reported)
        else:
            change = latest[transition.path] = Recorded(
                path=transition.path,
                first=transition.id,
                last=transition.id,
                claim=claim,
                before=transition.before,
                after=transition.after,
                is_reported=bool(transition.is_reported),
            )
            changes.append(change)
    return changes
