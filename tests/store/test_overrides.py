import sqlite3
import time
from contextlib import closing

import pytest

from hookd.store.database import MIGRATIONS, Database
from hookd.store.overrides import Overrides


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
    overrides.pause(60)
    later = time.time() + wall, time.monotonic() + monotonic
    monkeypatch.setattr(time, "time", lambda: later[0])
    monkeypatch.setattr(time, "monotonic", lambda: later[1])
    assert bool((Overrides(Database(path)) if restarts else overrides).paused_until) == is_paused


def test_a_pause_from_version_1_goes_on(path):
    until = time.time() + 60
    with closing(sqlite3.connect(path)) as old:
        old.executescript(f"{MIGRATIONS[0]} INSERT INTO pause VALUES ({until}); PRAGMA user_version = 1")
    assert Overrides(Database(path)).paused_until == pytest.approx(until)


def test_a_power_cut_cannot_corrupt_the_database(path):
    with Database(path).transaction() as connection:
        assert connection.execute("PRAGMA synchronous").fetchone() != (0,)
