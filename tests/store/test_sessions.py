import sqlite3
import time

import pytest

from hookd.model.errors import HookdError
from hookd.model.events import Event, Moment
from hookd.model.session import Fact, Remember
from hookd.store import sessions
from hookd.store.database import Database


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "sessions.db")


def opened(path):
    return sessions.StoredSessions(Database(path))


def read(store, name="/a"):
    store.record(Event(Moment.AFTER_CALL, "PostToolUse", "one", "/"), "/", [Remember(Fact.READ, name)], [])


def test_a_fact_is_on_disk_at_once(path):
    read(opened(path), "/\udcff")
    assert opened(path).get("one").knows(Fact.READ, "/\udcff")


@pytest.mark.parametrize(("age", "is_kept"), [(sessions.IDLE_SECONDS, True), (sessions.EXPIRY_SECONDS, False)])
def test_an_idle_session_leaves_memory_and_an_old_one_expires(path, monkeypatch, age, is_kept):
    store = opened(path)
    read(store)
    before, later = store.get("one"), time.time() + age + 1
    monkeypatch.setattr(time, "time", lambda: later)
    store.tidy()
    assert store.named("") == ({"one"} if is_kept else set())
    assert store.get("one") is not before
    assert store.get("one").knows(Fact.READ, "/a") == is_kept


def test_a_corrupt_database_is_set_aside(path, tmp_path):
    (tmp_path / "sessions.db").write_text("not a database" * 100)
    read(opened(path))
    assert opened(path).get("one").knows(Fact.READ, "/a")
    assert (tmp_path / "sessions.db.corrupt").read_text().startswith("not a database")


def test_a_newer_format_is_left_alone(path):
    sqlite3.connect(path).execute("PRAGMA user_version = 99").connection.close()
    with pytest.raises(HookdError, match="newer hookd"):
        opened(path)


def test_only_the_latest_sessions_stay_in_memory_and_the_others_lose_nothing(path, monkeypatch):
    monkeypatch.setattr(sessions, "MAX_IN_MEMORY", 2)
    store = opened(path)
    read(store)
    for name in ("two", "three"):
        store.record(Event(Moment.PROMPT, "UserPromptSubmit", name, "/"), "/", [], [])
    store.tidy()
    assert {summary.id for summary in store.live()} == {"two", "three"}
    assert store.get("one").knows(Fact.READ, "/a")
