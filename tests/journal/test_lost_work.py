"""When a call destroys unsaved work that it did not name, the model and the user hear of it."""

import re
import subprocess

import pytest

from hookd.journal.in_git import Blobs
from hookd.journal.states import content_id
from hookd.testing import Project
from tests.support.lab import UNSAVED_WORK

IGNORE = "printf '%s\\n' tmp/ '*.db' public/ output/ >> .gitignore; git commit -qam ignore"
LARGE = "seq 9000 > data.csv"
FORK = "git clone -q . fork; git -C fork -c user.name=a -c user.email=a@example.invalid commit -q --allow-empty -m mine"


@pytest.fixture
def live(live):
    live.write("../.config/hookd/config.toml", f"{live.user_settings}max-file-mb = 0.01\n")
    live.bash(f"git rm -q .hookd.toml; {IGNORE}; git gc -q; {UNSAVED_WORK}")
    return live


def told(live, does, command="make", **fields):
    return live.call(command, does, **fields)[1].text


def test_both_hear_the_id_and_only_the_user_the_command(live):
    after = live.call("make clean", "rm draft.md")[1]
    for_model = after.json["hookSpecificOutput"]["additionalContext"]
    id_ = re.search(r"`make clean` deleted unsaved work in draft.md \(call (\w+)\)", for_model)[1]
    assert "hookd undo" not in for_model
    assert re.findall(r"`hookd undo (\w+)`", after.json["systemMessage"]) == [id_]
    assert [line["rule"] for line in live.ledger(live.places.state)] == ["journal"]
    live.run("undo", id_)
    assert (live.project / "draft.md").read_text() == "draft\n"


LOSSES = [
    (":", ": > draft.md", "emptied unsaved work in draft.md"),
    (":", "git checkout src/app.py", "reverted unsaved work in src/app.py"),
    (":", "rm .env", "deleted unsaved work in .env"),
    ("mkdir tmp; echo rows > tmp/app.db", "rm -r tmp", "deleted unsaved work in tmp/app.db"),
    ("mkdir cache; echo code > cache/lru.py", "rm -r cache", "deleted unsaved work in cache/lru.py"),
    ("mkdir output; echo 1,2 > output/run.csv", "rm -r output", "deleted unsaved work in output/run.csv"),
    ("git worktree add -q w; echo idea >> w/notes.txt", "git -C w checkout .", "reverted unsaved work in w/notes.txt"),
    (LARGE, "rm data.csv", "The journal had no copy, so this loss is final"),
    (FORK, "rm -rf fork", "deleted fork/.git, with 1 unpushed commit"),
    (":", "rm -rf .git", "deleted .git, with 4 unpushed commits"),
]


@pytest.mark.parametrize(("setup", "does", "message"), LOSSES)
def test_it_is_said(live, setup, does, message):
    live.bash(setup)
    assert message in told(live, does)


SILENT = {
    "a stash": (LARGE, "git stash -qu"),
    "a commit and a switch": (LARGE, "git switch -qc b; git add -A; git commit -qm b; git switch -q main"),
    "moves": (f"{LARGE}; {FORK}", "mkdir old; mv draft.md data.csv src fork old"),
    "clean files": ("git clone -q . clone", "rm -rf docs notes.txt clone"),
    "line endings": ("git config core.autocrlf true; rm notes.txt; git checkout notes.txt", "rm notes.txt"),
    "an edit": (LARGE, "sed -i s/1/2/ data.csv; echo more >> draft.md"),
    "a build": (
        "mkdir -p tmp public; echo 1 > tmp/é; echo 2 > public/a1.js; echo 3 > run.log; printf '\\177ELF' > app",
        "rm -r tmp public run.log app build",
    ),
    "a formatter": ("echo 'print( \"colour\" )' > src/app.py", "git checkout src/app.py"),
}


@pytest.mark.parametrize(("setup", "does"), SILENT.values(), ids=SILENT)
def test_nothing_is_lost(live, setup, does):
    live.bash(setup)
    assert told(live, does) == ""


def test_what_the_call_names_or_keeps_is_no_news(live):
    live.bash("echo a > a.csv; echo b > b.csv")
    for command in ("rm draft.md", "git checkout src/app.py", "gzip *.csv", "mv src ../elsewhere"):
        assert [reply.text for reply in live.call(command)] == ["", ""]


def test_what_a_script_names_is(live):
    live.write("tidy.sh", "rm draft.md\n")
    assert "deleted unsaved work in draft.md" in told(live, None, "sh tidy.sh")


def test_only_what_the_session_made_is_its_own(live):
    live.call("make", "echo 1 > own; echo 2 > taken; echo 3 >> notes.txt; echo 4 >> draft.md; mv src/new.py new.py")
    live.call("make", "mv own renamed")
    live.call("make", "echo 5 > others", session_id="another")
    live.bash("echo person >> taken")
    assert told(live, "rm renamed; git checkout notes.txt") == ""
    for name in ("taken", "draft.md", "new.py", "others"):
        assert f"deleted unsaved work in {name}" in told(live, f"rm {name}")


def test_a_sweep_that_a_person_let_through_is_no_news_but_the_rest_is(live):
    live.bash(f"cd src; git clone -q .. fork; cd ..; {FORK.replace('fork', 'src/mine')}")
    before, after = live.call("rm -rf src; make", "rm -rf src draft.md")
    assert before.outcome == "ask"
    assert "deleted unsaved work in draft.md (call" in after.text
    assert "src/" not in after.text


def test_a_loss_among_thousands_of_changes(live):
    assert "unsaved work in draft.md" in told(live, "mkdir many; cd many; touch $(seq 2100); rm ../draft.md")


def test_a_call_that_loses_nothing_starts_no_git(monkeypatch):
    with Project(files={"draft.md": "a person's\n"}) as project:
        project.bash("make", leaves={"own": "1"})
        started = []
        real = subprocess.Popen.__init__
        monkeypatch.setattr(subprocess.Popen, "__init__", lambda *a, **k: started.append(a[1]) or real(*a, **k))
        assert project.bash("make", leaves={"own": None, "draft.md": "edited\n"}).findings == []
        assert started == []
        assert project.bash("make", leaves={"draft.md": None}).rules == ["journal"]


@pytest.mark.parametrize("command", ["yes | git checkout -p", "yes | git restore -p"])
def test_taking_every_hunk_is_a_sweep(live, command):
    assert "would discard unsaved work in src/app.py" in live.begin(command)[0].text


def test_every_blob_is_found_as_git_repacks(lab):
    def has(data):
        return Blobs(lab.host()).has(content_id(len(data), [data]), f"{lab.project}/notes.txt")

    for start in (0, 600):
        texts = [b"%d\n" % number for number in range(start, start + 600)]
        assert not any(map(has, texts))
        lab.bash(f"seq {start} {start + 599} | split -l 1 -a 3; git add -A; git commit -qm more; git gc -q; sleep 0.05")
        assert all(map(has, texts))
