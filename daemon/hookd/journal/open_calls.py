"""The calls that have begun and not ended. They are in the database, so that they outlive the daemon."""

import json
import os
import sqlite3
import time
from collections.abc import Iterable, Iterator

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookd.analysis.redaction import shape_of
from hookd.model.effects import Run
from hookd.model.findings import Finding
from hookd.model.observed import CallInFlight
from hookd.model.text import printable, shorten

MAX_COMMAND_CHARACTERS = 2000
# What is stored of a call's programs has to be enough to recognise a frozen file's writer.
MAX_STORED_RUNS = 20
MAX_STORED_ARGUMENTS = 5
MAX_STORED_PATHS = 200


class OpenCall(Struct, kw_only=True, omit_defaults=True):
    id: str  # the journal's own
    session: str
    agent: str
    call_id: str  # the client's
    flight: CallInFlight
    cwd: str
    is_shell: bool
    since: int  # the last transition before it, or the last that is recorded of it
    named: frozenset[str] = frozenset()  # files that are compared for it wherever they are
    is_asked: bool = False  # it runs only if a person says so
    is_prompted: bool = False  # the client has asked a person about it, for reasons of its own
    seems_refused: bool = False  # it was put to a person, and its agent has moved on
    has_ending: bool = True
    # Where a client does not report every end: the last transition before its agent began another call.
    left_at: int | None = None
    reported_until: int = 0  # the last transition that policies have heard of before its end
    in_background: bool = False
    is_partial: bool = False
    uptime: float = 0.0  # the monotonic clock at its start
    lifetime: float = 0.0  # after so many seconds, nobody waits for its end any more
    number: int = 0

    @property
    def is_opaque(self) -> bool:
        """Whether it may change files that it does not name."""
        return self.flight.may_write and not self.flight.is_exact

    @property
    def may_be_running(self) -> bool:
        return not self.seems_refused and (self.left_at is None or self.is_opaque)

    @property
    def age(self) -> float:
        """After a reboot only the wall clock can tell."""
        now = time.monotonic()
        return now - self.uptime if now >= self.uptime else time.time() - self.flight.started


class OpenCalls:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        self._calls: dict[int, OpenCall] = {}
        for number, stored in database.execute("SELECT number, open FROM calls WHERE open IS NOT NULL").fetchall():
            try:
                self._calls[number] = replace(msgspec.convert(json.loads(stored), OpenCall), number=number)
            except ValueError:  # Another version of hookd began it.
                database.execute("UPDATE calls SET open = NULL, is_partial = 1 WHERE number = ?", (number,))

    def __iter__(self) -> Iterator[OpenCall]:
        """Oldest first."""
        return iter(list(self._calls.values()))

    def __len__(self) -> int:
        return len(self._calls)

    def add(self, call: OpenCall, client: str, tool: str) -> None:
        row = (call.id, call.flight.started, client, call.session, call.agent, tool, _command_of(call), _stored(call))
        columns = "id, time, client, session, agent, tool, command, open"
        cursor = self._database.execute(f"INSERT INTO calls ({columns}) VALUES (?, ?, ?, ?, ?, ?, ?, ?)", row)
        call.number = cursor.lastrowid or 0
        self._calls[call.number] = call

    def save(self, call: OpenCall) -> None:
        row = (_stored(call), call.in_background, call.is_partial, call.number)
        self._database.execute("UPDATE calls SET open = ?, in_background = ?, is_partial = ? WHERE number = ?", row)

    def close(self, call: OpenCall) -> None:
        """A call that changed nothing leaves no trace."""
        del self._calls[call.number]
        if self._database.execute("SELECT 1 FROM changes WHERE call = ?", (call.number,)).fetchone():
            row = (time.time(), call.is_partial, call.number)
            statement = "UPDATE calls SET open = NULL, ended = ?, is_partial = ? WHERE number = ?"
            self._database.execute(statement, row)
        else:
            self._database.execute("DELETE FROM calls WHERE number = ?", (call.number,))
            self._database.execute("DELETE FROM findings WHERE call = ?", (call.number,))

    def link(self, findings: Iterable[Finding], call_ids: Iterable[str]) -> None:
        """Let a ledger entry's id stand for these calls' changes to the files that it names."""
        rows = [
            (finding.id, os.fsencode(path), id_) for finding in findings for path in finding.paths for id_ in call_ids
        ]
        self._database.executemany("INSERT INTO findings SELECT ?, number, ? FROM calls WHERE id = ?", rows)


def _stored(call: OpenCall) -> str:
    # Unlike msgspec's, this encoder takes any file name. The hook is for the interpreter's subclasses of `str`.
    return json.dumps(msgspec.to_builtins(_masked(call), enc_hook=str))


def _command_of(call: OpenCall) -> str | None:
    if not call.is_shell:
        return None
    shape = shorten(shape_of(call.flight.command).command, MAX_COMMAND_CHARACTERS)
    return "\n".join(map(printable, shape.split("\n")))


def _masked(call: OpenCall) -> OpenCall:
    """With no more of the command than the ledger would keep."""
    flight, shape = call.flight, shape_of(call.flight.command)

    def masked(paths: frozenset[str]) -> frozenset[str]:
        if len(paths) > MAX_STORED_PATHS:
            return frozenset()
        return frozenset(path for path in paths if not any(secret in path for secret in shape.secrets))

    def bare(run: Run) -> Run:
        """Built anew, so that no other field can carry a word of the command."""
        arguments = tuple(shape.arguments(run.arguments[:MAX_STORED_ARGUMENTS]))
        return Run(run.step, run.cause, "", arguments[0], "", run.certain, run.scripts, arguments, run.folder)

    safe = replace(
        flight,
        command=shorten(shape.command, MAX_COMMAND_CHARACTERS),
        runs=tuple(map(bare, flight.runs[:MAX_STORED_RUNS])) if flight.may_write else (),
        folders=tuple(masked(frozenset(flight.folders))),
        predicted=masked(flight.predicted),
        is_understood=flight.is_understood and masked(flight.predicted) == flight.predicted,
        named=masked(flight.named),
        mentioned=masked(flight.mentioned),
        expendable=masked(flight.expendable),
        creates=masked(flight.creates),
        settings=0,
        writes=(),
        moves=(),
        questions=frozenset(),  # If the daemon dies now, the client may never get them.
    )
    return replace(call, flight=safe, named=masked(call.named))
