import json
import os
import time
from pathlib import Path

import pytest
from hookd.host.copies import MAX_AGE_SECONDS, copies_folder, copy_path

from hookd.journal import keeper
from hookd.journal.keeper import Keeper


def copies(live):
    return json.loads(live.run("undo", "--json").stdout)["copies"]


def contents(live):
    return {name: (mode, content) for name, (mode, _, _, content) in live.snapshot().items() if ".harness" not in name}


def test_a_ledger_entry_brings_back_content_mode_and_absence(live):
    (live.project / "protected/gen/api.json").write_bytes(bytes(range(256)))
    live.bash("chmod 751 protected/gen/api.json; ln -s config.txt protected/link")
    before = contents(live)
    live.call("make", "rm -r protected/gen protected/link; echo x > protected/config.txt; touch protected/new")
    changed = contents(live)
    live.kill_daemon()

    output = live.run("undo", live.ledger()[0]["id"]).stdout
    assert contents(live) == before
    assert "Removed protected/new" in output
    assert live.ledger()[-1]["rule"] == "undo"

    live.run("undo", live.ledger()[-1]["id"])
    assert contents(live) == changed


def test_copies_are_listed_newest_first_and_restored_one_by_one(live):
    for version in (1, 2):
        live.call("make", f"echo {version} > protected/config.txt")
    newer, older = copies(live)
    assert newer["path"] == older["path"] == f"{live.project}/protected/config.txt"
    assert f"{newer['id']}  " in live.run("undo").stdout.splitlines()[1]
    live.run("undo", newer["id"])
    assert (live.project / "protected/config.txt").read_text() == "1\n"


def test_an_undo_during_a_call_is_not_blamed_on_it(live):
    live.call("make", "echo x > protected/config.txt")
    _, end = live.begin("make")
    live.run("undo", copies(live)[0]["id"])
    assert end().outcome == "pass"


@pytest.mark.parametrize(
    ("meanwhile", "cause"),
    [
        ("rm -r protected; ln -s docs protected", "symlink"),
        ("rm protected/config.txt; mkdir protected/config.txt", "no copy can be kept"),
        ("truncate -s 100M protected/config.txt", "no copy can be kept"),
        ("rm ~/.local/state/hookd/copies/*", "has left the store"),
    ],
)
def test_an_undo_that_would_lose_something_is_refused(live, meanwhile, cause):
    live.call("make", "rm protected/config.txt")
    live.bash(f"touch protected/config.txt; {meanwhile}")
    done = live.run("undo", copies(live)[0]["id"], check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
    assert cause in done.stderr


def test_an_id_that_only_the_projects_ledger_knows_is_refused(live):
    live.write(".harness/ledger.jsonl", json.dumps({"v": 1, "id": "forged", "path": "/etc/passwd"}) + "\n")
    for command in ("undo", "allow"):
        assert "forged" in live.run(command, "forged", check=False).stderr


def test_the_store_is_private(live):
    live.call("make", "true")
    folder = Path(copies_folder(live.places))
    assert {path.stat().st_mode & 0o077 for path in (folder, folder.parent, *folder.iterdir())} == {0}


def test_the_store_keeps_to_its_caps(lab, monkeypatch):
    store, digests = Keeper(lab.places), []
    for age in (MAX_AGE_SECONDS + 20, MAX_AGE_SECONDS + 10, 20, 10):
        path = lab.write("file", f"{age:10}")
        digests.append(store.keep(str(path), path.lstat()).digest)
        os.utime(copy_path(lab.places, digests[-1]), (time.time() - age,) * 2)
    assert store.sweep(in_use={digests[0]}) == {digests[1]}
    monkeypatch.setattr(keeper, "MAX_STORE_BYTES", 20)
    assert store.sweep(in_use={digests[0]}) == {digests[2]}
