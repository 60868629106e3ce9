"""Disks, projects and databases that fail under a running daemon."""

import json
import os
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing, suppress
from pathlib import Path

import pytest

from tests.faults.load import refusal_id
from tests.support.installed import Home
from tests.support.journals import put, usage
from tests.support.programs import require

UNSHARE = ("unshare", "--mount", "--map-root-user")


def ids_in(folder):
    return [json.loads(line)["id"] for line in Path(folder, "ledger.jsonl").read_bytes().splitlines()]


def mount(*arguments):
    subprocess.run(["mount", *arguments], check=True)


def full_disk(home):
    write, filler = home.frozen_write(), home.path / "filler"
    first = home.send(write)
    with suppress(OSError), filler.open("wb", buffering=0) as file:
        while file.write(bytes(4096)):
            pass
    replies = [home.send(write) for _ in range(15)]  # the first few fit in the ledger's last block
    home.kill_daemon()
    replies.append(home.send(write))
    assert {reply.outcome for reply in replies} == {"deny"}
    assert "could not be recorded" in replies[-1].json["systemMessage"]
    assert home.pre("Bash", {"command": "echo x > free.txt"}).outcome in ("pass", "note")

    filler.unlink()
    replies = [first, *replies, home.send(write)]
    recorded = [refusal_id(reply) for reply in replies if "could not be recorded" not in reply.text]
    assert ids_in(home.project / ".harness") == recorded
    assert recorded[-1] == refusal_id(replies[-1])


def more_files_than_the_disk_has_room_for(home):
    home.frozen_write()
    for number in range(40):
        put(home.project / f"file{number}", 30_000 if number % 2 else 90_000)
    replies = [home.pre("Bash", {"command": "make"}) for _ in range(3)]
    assert "some files here have no copy" in "".join(reply.text for reply in replies)
    assert usage(home)["files_held"] > 1
    disk = shutil.disk_usage(home.path)
    assert disk.free > disk.total * 0.05


def read_only_project(home):
    write = home.frozen_write()
    mount("--bind", "-o", "ro", home.project, home.project)
    reply = home.send(write)
    assert (reply.outcome, ids_in(home.places.state)) == ("deny", [refusal_id(reply)])


def on_a_small_disk(scenario, folder):
    mount("-t", "tmpfs", "-o", "size=4m", "small", folder)
    home = Home(folder)
    try:
        home.run("install")
        scenario(home)
    finally:
        home.stop_daemon()


@pytest.mark.parametrize("scenario", [full_disk, more_files_than_the_disk_has_room_for, read_only_project])
def test_a_disk_that_takes_nothing_changes_no_decision(lab, scenario):
    require("unshare", "mount")
    if subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    script = f"from tests.faults.test_storage import *; on_a_small_disk({scenario.__name__}, {str(lab.project)!r})"
    done = subprocess.run(
        [*UNSHARE, sys.executable, "-c", script], cwd=Path(__file__).parents[2], env=lab.env, capture_output=True
    )
    assert done.returncode == 0, done.stderr.decode()


def test_a_project_that_is_deleted_during_a_call_is_reported_and_not_made_again(lab, served):
    _, end = lab.begin("make clean")
    shutil.rmtree(lab.project)
    assert "protected/config.txt" in end().text
    assert lab.pre("Bash", {"command": "ls"}).outcome in ("pass", "note")
    assert "frozen" in {line["rule"] for line in lab.ledger(lab.places.state)}
    assert not lab.project.exists()


@pytest.mark.parametrize("is_running", [False, True], ids=["at the start", "later"])
@pytest.mark.parametrize("spared", [0, 4096], ids=["all of it", "all but the schema"])
def test_a_corrupt_database_changes_no_decision_and_is_replaced(live, is_running, spared):
    write, path = live.frozen_write(), live.places.database
    live.send(write)
    if not is_running:
        live.stop_daemon()
    with closing(sqlite3.connect(path)) as database:
        database.executescript("DELETE FROM refusals; PRAGMA wal_checkpoint(TRUNCATE)")  # empties the daemon's cache
    with open(path, "r+b") as file:
        file.seek(spared)
        file.write(b"\xa5" * (os.path.getsize(path) - spared))

    replies = [live.send(write), live.send(write)]
    assert [reply.outcome for reply in replies] == ["deny", "deny"]
    assert os.path.exists(f"{path}.corrupt")
    assert "was corrupt and is set aside" in replies[0].text + replies[1].text
    live.run("allow", refusal_id(replies[-1]))
    assert live.send(write).outcome == "pass"


@pytest.mark.parametrize("summary", [b"{", b"[]", None, 7])
def test_a_damaged_row_changes_no_decision(lab, served, summary):
    with closing(sqlite3.connect(lab.places.database)) as database, database:
        database.execute("INSERT INTO sessions VALUES ('lab', 0, ?)", (summary,))
    assert lab.send(lab.frozen_write()).outcome == "deny"


@pytest.mark.parametrize("is_new", [False, True], ids=["existing", "new"])
def test_a_database_that_is_locked_at_the_start_is_announced_and_used_once_it_is_free(live, is_new):
    draft = live.write("draft.md", "unsaved")
    live.stop_daemon()
    if is_new:
        os.unlink(live.places.database)
    with closing(sqlite3.connect(live.places.database)) as other:
        other.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE")
        first, second = (live.pre("Bash", {"command": "rm draft.md"}) for _ in range(2))
        assert (first.outcome, second.outcome) == ("note", "pass")  # The journal has a database of its own.
        assert "database is locked" in first.json["systemMessage"]
        assert "database is locked" not in second.text
        assert "state.db cannot be written (database is locked)" in live.run("doctor", check=False).stdout
    assert [reply.outcome for reply in live.call("rm draft.md")] == ["pass", "pass"]
    assert "state.db" not in live.run("doctor", check=False).stdout
    live.kill_daemon()
    live.run("undo", json.loads(live.run("undo", "--json").stdout)["copies"][0]["id"])
    assert draft.read_text() == "unsaved"
