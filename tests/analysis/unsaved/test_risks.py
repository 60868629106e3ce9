"""Which files get a copy before a call."""

import os

import pytest

from hookd.config.journal import DEFAULTS, MEGABYTE
from hookd.host.files import Files
from hookd.host.git import Git
from tests.support.lab import UNSAVED_WORK


def copied(lab, command):
    verdict = lab.judge(lab.event("PreToolUse", "Bash", {"command": command}))
    return {lab.short(keep.path) for keep in verdict.keeps}


@pytest.mark.parametrize(
    ("command", "files"),
    [
        ("rm draft.md", "draft.md"),
        ("echo x > src/app.py", "src/app.py"),
        ("echo x >> src/app.py; mv draft.md final.md", ""),
        ("mv draft.md /tmp/x && rm /tmp/x", "draft.md"),
        ("mv notes.txt draft.md", "draft.md"),
        ("rm -rf src docs", "src/app.py src/new.py"),
        ("sed -i s/a/b/ *.md", "draft.md"),
        ("ruff format", "src/app.py src/new.py"),
        ("git checkout -- src/app.py", "src/app.py"),
        ("git reset --hard", "src/app.py"),
        ("git clean -fdx", ".env draft.md src/new.py"),
        ("rm -rf build node_modules/left/index.js; echo > build/out.js; npm install", ""),
    ],
)
def test_unsaved_files_get_a_copy_even_with_destructive_off(lab, command, files):
    lab.bash(UNSAVED_WORK)
    lab.write("../.config/hookd/config.toml", '[destructive]\naction = "off"\n')
    assert copied(lab, command) == set(files.split())


@pytest.mark.parametrize("command", ["ls; cat notes.txt", "rm notes.txt", "sed -i s/a/b/ src/app.py", "echo x > new"])
def test_usual_calls_need_no_git_and_no_walk(lab, monkeypatch, command):
    lab.decide(command)
    asked = []
    monkeypatch.setattr(Git, "ask", lambda _, *question: asked.append(question))
    monkeypatch.setattr(Files, "entries", lambda _, folder: asked.append(folder) or {})
    assert lab.decide(command) == "pass"
    assert asked == []


def test_a_named_file_comes_back(live):
    live.bash(UNSAVED_WORK)
    before, _ = live.call("rm draft.md", session_id="one")
    assert before.outcome == "pass"
    live.run("undo", "--session", "one")
    assert (live.project / "draft.md").read_text() == "draft\n"


def test_a_named_file_that_is_too_large_to_copy_asks(live):
    for name in ("video.mov", "build/bundle.js"):
        os.truncate(live.write(name), DEFAULTS.max_file_mb * MEGABYTE + 1)
    reply, _ = live.begin("rm video.mov")
    assert reply.outcome == "ask"
    assert "no copy of it could be kept" in reply.text
    assert live.begin("rm build/bundle.js")[0].outcome == "pass"


@pytest.mark.parametrize("command", ["rm -rf ~", "chmod -R 777 ~"])
def test_a_vital_folder_is_not_walked(lab, monkeypatch, command):
    (lab.project / ".hookd.toml").unlink()
    lab.write("../.config/hookd/config.toml", '[self-protect]\naction = "off"\n')
    listed = []
    monkeypatch.setattr(Files, "entries", lambda _, folder: listed.append(folder) or {})
    assert lab.decide(command) == "deny"
    assert listed == []
