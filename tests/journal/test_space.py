"""The store stays within its cap, and gives up first what matters least."""

import os
import sqlite3
import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.installed import wait_until
from tests.support.journals import KB, configure, folder, is_held, put, rows, usage

MB = KB * KB


def other_project(live, name):
    path = live.path / name
    put(path / ".hookd.toml", 0)
    return path


def stored_bytes(live):
    return sum(path.stat().st_size for path in Path(live.places.state).glob("journal/*/copies/*"))


@pytest.mark.parametrize("writer", ["the calls", "a program between calls", "a program during a background call"])
def test_the_versions_of_a_busy_database_do_not_evict_a_deleted_thesis(live, writer):
    configure(live, max_mb=3)
    thesis, versions = put(live.project / "thesis.md", 400 * KB), []
    put(live.project / "app.db", 300 * KB)
    live.call("make clean", "rm thesis.md")
    if "background" in writer:
        live.call("make serve &", "true")
    for _ in range(12):
        if writer != "the calls":
            live.bash("echo other >> app.db")
        versions.append((live.project / "app.db").read_bytes())
        live.call("make insert", "echo row >> app.db")
        assert stored_bytes(live) <= 3 * MB
    first, *middle, last = versions
    assert not all(is_held(live, data) for data in middle)
    assert [is_held(live, data) for data in (thesis, first, last, last + b"row\n")] == [True] * 4
    assert usage(live)["bytes"] <= 3 * MB


def test_history_goes_oldest_first_and_before_what_a_person_lost(live):
    configure(live, max_mb=2)
    thesis = put(live.project / "thesis.md", 300 * KB)
    live.call("make clean", "rm thesis.md")
    scratch = []
    for number in range(8):
        _, end = live.begin("make")
        scratch.append(put(live.project / f"scratch{number}", 300 * KB))
        end()
        live.call("make clean", f"rm scratch{number}")
    held = [is_held(live, data) for data in scratch]
    assert held == sorted(held)
    assert (held[0], held[-1], is_held(live, thesis)) == (False, True, True)


def test_lost_files_give_way_last_and_keep_half_the_cap(live):
    configure(live, max_mb=2)
    lost = [put(live.project / f"lost{number}", size * KB) for number, size in enumerate((100, 500, 600))]
    live.call("make clean", "rm lost*")
    _, end = live.begin("make")
    new = put(live.project / "new", 900 * KB)
    end()
    assert [is_held(live, data) for data in (*lost, new)] == [True, True, False, True]
    _, end = live.begin("make")
    newer = put(live.project / "newer", 500 * KB)
    end()
    assert [is_held(live, data) for data in (*lost[:2], new, newer)] == [True, True, True, False]


def test_an_idle_project_gives_way_before_history_and_is_copied_again(live):
    configure(live, max_mb=2)
    idle = other_project(live, "idle")
    draft, thesis = put(idle / "draft", 800 * KB), put(live.project / "thesis.md", 300 * KB)
    live.call("make", "true", cwd=str(idle), session_id="idle")
    live.call("make clean", "rm thesis.md")
    assert is_held(live, draft, idle)
    live.run("restart")
    data = put(live.project / "data", 800 * KB)
    live.call("make", "true")
    assert (is_held(live, draft, idle), is_held(live, data), is_held(live, thesis)) == (False, True, True)
    assert usage(live, idle)["files_without_copy"] == 1

    configure(live, max_mb=10)
    live.call("make clean", f"rm {idle}/draft", cwd=str(idle), session_id="idle")
    assert is_held(live, draft, idle)


def test_first_copies_evict_no_history_and_the_user_is_told_once(live):
    configure(live, max_mb=2)
    thesis = put(live.project / "thesis.md", 300 * KB)
    live.call("make clean", "rm thesis.md")
    huge = other_project(live, "huge")
    for number in range(30):
        put(huge / f"file{number}", 100 * KB)
    replies = [reply for _ in range(3) for reply in live.call("make", "true", cwd=str(huge), session_id="huge")]
    assert sum("some files here have no copy" in reply.text for reply in replies) == 1
    found = usage(live, huge)
    assert 1.4 * MB < found["bytes"] < 1.7 * MB
    assert found["files_without_copy"] > 15
    assert is_held(live, thesis)
    assert "without room" in live.run("doctor", cwd=huge, check=False).stdout

    def is_covered():
        live.call("make", "true", cwd=str(huge), session_id="huge")
        return usage(live, huge)["files_without_copy"] == 0

    configure(live, max_mb=10)
    wait_until(is_covered)


def test_a_guarded_file_is_copied_whatever_the_caps_say(live):
    configure(live, max_mb=0, max_file_mb=0)
    guarded, free = put(live.project / "protected/big", 200 * KB), put(live.project / "free", 200 * KB)
    live.call("make", "true")
    assert (is_held(live, guarded), is_held(live, free)) == (True, False)


def test_a_lower_cap_gives_the_space_of_small_copies_back_to_the_disk(live):
    live.call("make", "mkdir many; for n in $(seq 60); do head -c 50000 /dev/urandom > many/$n; done")
    live.call("make clean", "rm -r many")
    assert usage(live)["bytes"] > 2.8 * MB
    configure(live, max_mb=1)
    live.call("make", "true")
    wait_until(lambda: sum(path.stat().st_size for path in folder(live).glob("journal.db*")) < 1.3 * MB)


def test_a_crash_leaves_no_stray_file_and_no_copy_that_is_only_believed(live):
    data = put(live.project / "data", 200 * KB)
    live.call("make", "true")
    before = usage(live)["bytes"]
    live.kill_daemon()
    (copy,) = (folder(live) / "copies").iterdir()
    copy.rename(copy.with_name(".half-written"))
    live.call("make clean", "rm data")
    assert (os.listdir(copy.parent), is_held(live, data)) == ([copy.name], True)
    assert usage(live)["bytes"] == pytest.approx(before, abs=20 * KB)


def test_a_reflink_is_free_until_its_file_changes(live):
    put(live.project / "data", 500 * KB)
    live.call("make", "true")
    live.stop_daemon()
    with closing(sqlite3.connect(folder(live) / "journal.db")) as database, database:  # as on XFS
        database.executescript("UPDATE contents SET is_clone = data IS NULL; UPDATE totals SET file_bytes = 0")
    assert usage(live)["bytes"] < 500 * KB
    live.call("make clean", "rm data")
    assert usage(live)["bytes"] > 500 * KB


def test_everything_in_the_store_is_private(live):
    put(live.project / "data", 200 * KB)
    live.call("make", "echo 1 > small")
    paths = [
        folder(live).parent,
        *(path for path in folder(live).parent.rglob("*") if "mirrors" not in path.parts[:-1]),
    ]
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths if path.is_dir()} == {0o700}
    assert {stat.S_IMODE(path.stat().st_mode) for path in paths if path.is_file()} == {0o600}


@pytest.mark.parametrize("spared", [0, 4096], ids=["all of it", "all but the first page"])
def test_a_corrupt_journal_is_set_aside_and_the_user_told(live, spared):
    live.call("make", "echo 1 > a")
    live.stop_daemon()
    path = folder(live) / "journal.db"
    path.write_bytes(path.read_bytes()[:spared].ljust(path.stat().st_size, b"\xa5"))
    replies = [reply for number in range(3) for reply in live.call("make", f"echo {number} > b")]
    assert sum("was corrupt and is set aside" in reply.text for reply in replies) == 1
    assert rows(live, "SELECT 1 FROM changes")
    assert "journal.db.corrupt" in live.run("doctor", check=False).stdout


def test_status_and_doctor_show_size_and_coverage(live):
    configure(live, max_file_mb=0.1)
    put(live.project / "big", 200 * KB)
    live.call("make", "true")
    method = "watched" if live.is_watched else "scanned"
    for command in ("status", "doctor"):
        text = " ".join(live.run(command, check=False).stdout.split())
        assert f"this project is {method}: {usage(live)['files_held']} files held, 1 too large" in text
        assert "of 1 GB used" in text
    configure(live, action="off")
    assert "switched off" in live.run("status").stdout


def test_the_table_is_a_fault_in_a_profile(lab):
    lab.write(".hookd.toml", '[journal]\naction = "off"\n')
    done = lab.run("config", check=False)
    assert done.returncode == 1
    assert "[journal] belongs in the user settings" in done.stdout + done.stderr


def test_a_transaction_that_fails_leaves_no_file_and_no_wrong_count(live):
    kept = put(live.project / "kept", 200 * KB)
    live.call("make", "true")
    before = usage(live)["bytes"]
    with closing(sqlite3.connect(folder(live) / "journal.db")) as database:
        database.execute("CREATE TRIGGER broken BEFORE INSERT ON files BEGIN SELECT RAISE(FAIL, 'broken'); END")
        put(live.project / "passing", 500 * KB)
        assert "broken" in "".join(reply.text for reply in live.call("make", "rm passing"))
        database.execute("DROP TRIGGER broken")
    live.call("make", "true")
    assert (stored_bytes(live), is_held(live, kept)) == (200 * KB, True)
    assert usage(live)["bytes"] == pytest.approx(before, abs=20 * KB)


def test_printing_the_store_asks(live):
    live.call("make", "true")
    assert live.decide(f"strings {folder(live)}/journal.db") == "ask"


def test_projects_that_work_at_once_share_one_cap(live):
    configure(live, max_mb=4)
    projects = [other_project(live, name) for name in "abc"]

    def work(project):
        thesis, fields = put(project / f"thesis-{project.name}", 100 * KB), {"cwd": str(project)}
        live.call("make clean", f"rm {project}/thesis*", session_id=project.name, **fields)
        for _ in range(10):
            live.call("make", f"head -c 200000 /dev/urandom > {project}/app.db", session_id=project.name, **fields)
        return is_held(live, thesis, project)

    with ThreadPoolExecutor() as threads:
        assert list(threads.map(work, projects)) == [True] * 3
    assert stored_bytes(live) <= 4 * MB
