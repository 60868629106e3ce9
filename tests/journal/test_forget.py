"""`hookd forget` leaves no byte behind."""

import asyncio
import hashlib
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from threading import Thread

import pytest

from hookd import clients
from hookd.journal.forgetting import forget
from hookd.journal.journal import Journal
from hookd.journal.layout import open_database
from hookd.journal.sweep import Sweep
from hookd.store.store import Store
from tests.support.journals import KB, files_with, folder, is_held, rows, usage

SECRET = "the plan is in the teapot"


@pytest.mark.parametrize("padding", [0, 20 * KB, 200 * KB], ids=["a row", "overflow pages", "a file"])
@pytest.mark.parametrize("operand", ["private/plan.md", "private", "--all"])
def test_no_version_stays_in_the_state_folder(live, operand, padding):
    live.write("private/plan.md", "." * padding + SECRET)
    live.write("other.md", "another file")
    live.call("make", "echo more >> private/plan.md; rm other.md")
    live.call(f"echo {SECRET} >> private/plan.md")
    live.call("make", "cp private/plan.md twin.md")
    live.begin("make")
    assert files_with(live, SECRET)
    live.run("forget", operand)
    assert files_with(live, SECRET) == []
    assert SECRET in (live.project / "private/plan.md").read_text()
    if operand != "--all":
        assert is_held(live, b"another file")


def test_a_file_that_still_exists_gets_no_copy_until_it_changes(live):
    live.write("plan.md", SECRET)
    live.call("make", "true")
    assert "no copy until the next change" in live.run("forget", "plan.md").stdout
    live.run("restart")
    live.call("make", "echo 1 > other")
    assert (files_with(live, SECRET), usage(live)["files_without_copy"]) == ([], 1)
    assert rows(live, "SELECT COUNT(*) FROM changes") == [(1,)]
    live.call("make", "echo new > plan.md")
    assert is_held(live, b"new\n")


def test_the_links_go_and_other_files_keep_their_versions(live):
    live.write("plan.md", SECRET)
    blob = live.bash("git add plan.md; git commit -qm plan; git rev-parse HEAD:plan.md").strip()
    readme = (live.project / "README.md").read_bytes()
    live.call("make", "true")
    live.call("make", "rm -rf .git plan.md README.md")
    assert list(folder(live).rglob(blob[2:]))
    assert "links to git's objects" in live.run("forget", "plan.md").stdout
    assert list(folder(live).rglob(blob[2:])) == []
    assert is_held(live, readme)


@pytest.mark.parametrize("operand", ["plan.md", "--all"])
def test_what_is_left_of_the_released_copies_goes_too(live, operand):
    live.call("make", "true")
    digest = hashlib.sha256(SECRET.encode()).hexdigest()
    Path(live.places.state, "copies").mkdir(exist_ok=True)
    Path(live.places.state, "copies", digest).write_text(SECRET)
    with closing(sqlite3.connect(live.places.database)) as database, database:
        row = (bytes(live.project / "plan.md"), digest)
        database.execute("INSERT INTO copies VALUES ('c', 'e', 0, ?, ?, 420, 'rm')", row)
    live.run("forget", operand)
    assert files_with(live, SECRET) == []


def test_a_reader_that_keeps_old_pages_alive_is_named(live):
    live.write("plan.md", SECRET)
    live.call("make", "rm plan.md")
    with closing(sqlite3.connect(folder(live) / "journal.db")) as reader:
        reader.executescript("BEGIN; SELECT * FROM contents")
        assert "another program is reading" in live.run("forget", "plan.md", check=False).stderr
    live.run("forget", "plan.md")
    assert files_with(live, SECRET) == []


def test_uninstall_says_what_remains_and_forget_still_erases_it(live):
    live.write("plan.md", "." * 2000 * KB + SECRET)
    live.call("make", "rm plan.md")
    said = live.run("uninstall").stdout
    assert "copies of your files (2." in said
    assert "`hookd forget --all`" in said
    live.run("forget", "--all")
    assert (files_with(live, SECRET), live.pid) == ([], None)


def test_it_is_for_a_person_and_needs_paths_or_all(lab):
    assert lab.decide("hookd forget --all") == "deny"
    assert [lab.run("forget", *words, check=False).returncode for words in ((), ("a", "--all"), ("",))] == [2] * 3


def test_a_corrupt_journal_goes_whole(live):
    live.write("plan.md", "." * 200 * KB + SECRET)
    live.call("make", "rm plan.md")
    live.stop_daemon()
    (folder(live) / "journal.db").write_text(SECRET * 1000)
    live.run("forget", "plan.md")
    assert files_with(live, SECRET) == []


def test_a_corrupt_journal_that_the_sweep_has_set_aside_goes_too(live):
    live.write("plan.md", "." * 200 * KB + SECRET)
    blob = live.bash("git add plan.md; git commit -qm plan; git rev-parse HEAD:plan.md").strip()
    live.call("make", f"echo {SECRET} >> plan.md")
    live.stop_daemon()
    (folder(live) / "journal.db").write_text(SECRET * 1000)
    with closing(open_database(str(folder(live)))) as database:
        database.check_integrity()
    assert (folder(live) / "journal.db.corrupt").exists()
    live.run("forget", "plan.md")
    assert (files_with(live, SECRET), list(folder(live).rglob(blob[2:]))) == ([], [])


@pytest.mark.parametrize("worktree", ["side", "../side"])
def test_the_git_folder_of_a_removed_worktree_goes(live, worktree):
    live.bash(f"git worktree add -q --detach {worktree}; git -C {worktree} commit -q --allow-empty -m '{SECRET}'")
    live.call("make", f"git worktree remove {worktree}")
    live.call("make", "git commit -q --allow-empty -m later")
    live.call("make", "true")
    assert files_with(live, SECRET)
    live.run("forget", worktree)
    assert files_with(live, SECRET) == []


def test_the_sweep_leaves_alone_a_journal_that_is_being_erased(live, monkeypatch):
    live.call("make", "rm notes.txt")
    live.stop_daemon()
    journal, remove = Journal(live.places, live.layers), shutil.rmtree
    sweep = Thread(target=Sweep(journal.space, live.layers).run, args=[live.host(live.path)])

    def remove_beside_a_sweep(erased):
        monkeypatch.undo()
        (erased / "journal.db").unlink()
        sweep.start()
        sweep.join(0.2)
        remove(erased)

    monkeypatch.setattr(shutil, "rmtree", remove_beside_a_sweep)
    asyncio.run(forget(journal, Store(clients.client(), live.places).database, live.places, None))
    sweep.join()
    assert list(folder(live).parent.iterdir()) == []
