import sqlite3
import time
from contextlib import closing

import msgspec
import pytest

from hookd.model.errors import HookdError
from hookd.model.events import Event, Moment
from hookd.model.session import Fact
from hookd.store.database import MIGRATIONS, Database
from hookd.store.fingerprints import fingerprint
from hookd.store.ledger import Entry, Line
from hookd.store.overrides import Overrides
from hookd.store.pauses import EVERYWHERE, PauseScope
from hookd.store.sessions import StoredSessions


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "state.db")


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(
    ("wall", "monotonic", "is_paused"),
    [(30, 30, True), (-3600, 30, True), (-3600, 61, False), (61, 1, False)],
    ids=["running", "set back", "set back and over", "slept"],
)
def test_a_pause_lasts_its_time_whatever_the_clock_says(path, monkeypatch, restarts, wall, monotonic, is_paused):
    overrides = Overrides(Database(path))
    overrides.pauses.start(EVERYWHERE, 60)
    later = time.time() + wall, time.monotonic() + monotonic
    monkeypatch.setattr(time, "time", lambda: later[0])
    monkeypatch.setattr(time, "monotonic", lambda: later[1])
    assert bool((Overrides(Database(path)) if restarts else overrides).pauses.active) == is_paused


def test_a_pause_from_version_1_goes_on(path):
    until = time.time() + 60
    with closing(sqlite3.connect(path)) as old:
        old.executescript(f"{MIGRATIONS[0]} INSERT INTO pause VALUES ({until}); PRAGMA user_version = 1")
    assert Overrides(Database(path)).pauses.active == {EVERYWHERE: pytest.approx(until)}


def add_old_refusal(database, id_, call="", allowed=None):
    line = Line(
        1, id_, "2026-10-31T14:00:00.000Z", "s", None, "PreToolUse", "Bash", "frozen", "deny", "/p", "a", "ls", ""
    )
    row = (id_, time.time(), call, "frozen", msgspec.json.encode(Entry(line, "/p")), allowed)
    database.execute("INSERT INTO refusals VALUES (?, ?, ?, ?, ?, ?)", row)


@pytest.mark.parametrize("version", [1, 2])
def test_the_sessions_and_refusals_of_an_earlier_version_open_whole(path, version):
    event = Event(Moment.BEFORE_CALL, "PreToolUse", "s", "/p")
    with closing(sqlite3.connect(path)) as old, old:
        old.executescript(f"{''.join(MIGRATIONS[:version])} PRAGMA user_version = {version}")
        old.execute("INSERT INTO sessions VALUES ('s', ?, ?)", (time.time(), b'{"id": "s", "project": "/p"}'))
        old.execute("INSERT INTO facts VALUES ('s', 'read', '', ?)", (b"/p/a",))
        add_old_refusal(old, "ab11", fingerprint(event), allowed=time.time())
        add_old_refusal(old, "ab22")
    database = Database(path)
    overrides = Overrides(database)
    assert StoredSessions(database).get("s").knows(Fact.READ, "/p/a")
    assert overrides.last_refusal(lambda project: project == "/p") == overrides.refusal_named("ab2")
    with pytest.raises(HookdError, match="2 ids start with 'ab': ab11 and ab22"):
        overrides.refusal_named("ab")
    assert [overrides.use_allow(event, {"frozen"}) for _ in range(2)] == [True, False]
    assert overrides.refusal_named("ab").entry.line.id == "ab22"


def test_pauses_of_each_scope_outlive_the_daemon_side_by_side(path):
    scopes = {EVERYWHERE, PauseScope(project="/caf\udce9"), PauseScope(session="s")}
    for scope in scopes:
        Overrides(Database(path)).pauses.start(scope, 60)
    assert Overrides(Database(path)).pauses.active.keys() == scopes


def test_a_power_cut_cannot_corrupt_the_database(path):
    with Database(path).transaction() as connection:
        assert connection.execute("PRAGMA synchronous").fetchone() != (0,)
