"""The copies of hookd 0.1 move into the journals."""

import hashlib
import json
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import pytest

from hookd.journal.migration import BATCH_ROWS
from hookd.store.database import MIGRATIONS

SECRET = "sunshine"


def write_old_state(lab, copies):
    """Each copy is an id, a ledger entry, a path, its content or None, and a mode."""
    folder = Path(lab.places.state, "copies")
    folder.mkdir(parents=True)
    with closing(sqlite3.connect(lab.places.database)) as database, database:
        if database.execute("PRAGMA user_version").fetchone() == (0,):
            database.executescript(f"{MIGRATIONS[0]} PRAGMA user_version = 1")
        for id_, entry, name, content, mode in copies:
            digest = None if content is None else hashlib.sha256(content).hexdigest()
            if digest:
                (folder / digest).write_bytes(content)
            path = bytes((lab.project / name).resolve())
            row = (id_, entry, time.time() - 60, path, digest, mode, f"`mysql -p{SECRET}`")
            database.execute("INSERT INTO copies VALUES (?, ?, ?, ?, ?, ?, ?)", row)
    return folder


def listed(lab):
    return json.loads(lab.run("undo", "--json").stdout)["copies"]


def test_the_ids_of_copies_and_entries_still_work(lab):
    for name in ("draft", "made"):
        lab.write(name, "now")
    folder = write_old_state(
        lab,
        [
            ("c1", None, "draft", b"first", 0o100600),
            ("c2", "e1", "draft", b"second" * 20_000, 0o100751),
            ("c3", "e1", "made", None, 0),
            ("c4", "e1", "gone/link", b"../draft", 0o120777),
            ("c5", None, "../outside", b"far", 0o100644),
        ],
    )
    copies = listed(lab)
    assert [(copy["id"], copy["entry"], copy["existed"]) for copy in copies] == [
        ("c4", "e1", True),
        ("c3", "e1", False),
        ("c2", "e1", True),
        ("c1", None, True),
    ]
    assert copies[0]["cause"] == "`mysql -p[redacted]`"
    assert not folder.exists()
    assert not [path for path in folder.parent.rglob("*") if path.is_file() and SECRET.encode() in path.read_bytes()]

    lab.run("undo", "e1")
    assert lab.bash("ls -l draft | cut -c-10; head -c 6 gone/link; test ! -e made") == "-rwxr-x--x\nsecond"
    entry = json.loads(lab.run("undo", "c1", "--json").stdout)["entry"]
    lab.run("undo", "c5")
    assert lab.bash("cat draft ../outside") == "firstfar"
    lab.run("undo", entry)
    assert lab.bash("head -c 6 draft") == "second"
    assert lab.pid is None


@pytest.mark.parametrize("harm", [Path.unlink, lambda path: path.write_text("damaged")])
def test_a_copy_that_is_gone_or_damaged_replaces_nothing(lab, harm):
    draft = lab.write("draft", "now")
    harm(*write_old_state(lab, [("c1", None, "draft", b"first", 0o100644)]).iterdir())
    done = lab.run("undo", "c1", check=False)
    assert (done.returncode, draft.read_text()) == (1, "now")
    assert "draft was not put back" in done.stderr


def test_a_move_that_was_cut_short_is_finished_once(lab):
    copies = [(f"c{number:03}", None, f"f{number}", b"%d" % number, 0o100644) for number in range(BATCH_ROWS * 2 + 1)]
    write_old_state(lab, copies[: BATCH_ROWS + 5])
    listed(lab)
    write_old_state(lab, copies)  # as if the daemon had been killed before it deleted any row
    assert [copy["id"] for copy in listed(lab)] == [copy[0] for copy in reversed(copies)]


def test_the_daemon_moves_them_unasked(lab):
    folder = write_old_state(lab, [("c1", None, "draft", b"first", 0o100644)])
    lab.run("install")
    deadline = time.monotonic() + 30
    while folder.exists() and time.monotonic() < deadline:
        time.sleep(0.05)
    (call,) = json.loads(lab.run("changes", "--json").stdout)["calls"]
    assert (call["id"], [file["change"] for file in call["files"]]) == ("c1", ["deleted"])
    assert "no recorded change" in lab.run("undo", "--since", "1h", check=False).stderr
