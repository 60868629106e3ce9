"""A call that is predicted to destroy unsaved content asks if the journal can keep no copy of it."""

import os
import shutil

import pytest

from hookd.analysis.unsaved import finder

SETUP = """
git rm -q .hookd.toml; seq 9000 > clean.csv; git add -A; git commit -qm large
mkdir data ../papers; seq 9001 | tee data/a.mov b.mov ../papers/thesis.tex ../c.mov > build/bundle.js
"""


@pytest.fixture
def live(live):
    settings = f'{live.user_settings}max-file-mb = 0.01\n[read-before-edit]\naction = "off"\n'
    live.write("../.config/hookd/config.toml", settings)
    live.bash(SETUP)
    return live


def outcomes(live, commands):
    return {command: live.begin(command)[0].outcome for command in commands}


def test_the_shell_asks(live):
    commands = [
        "rm b.mov",
        "echo > b.mov",
        "sed -i 1d b.mov",
        "sed -i 1d data/*",
        "cp notes.txt ~/papers/thesis.tex",
        'mv notes.txt "$(mystery).mov"',
        'echo > "data/$(mystery)"',
        'rm ~/"$(mystery)".mov',
    ]
    assert outcomes(live, commands) == dict.fromkeys(commands, "ask")
    assert (
        "would change b.mov, and no copy of it could be kept, nor of 1 other file"
        in live.begin("sed -i 1d b.mov data/a.mov")[0].text
    )


def test_the_shell_passes(live):
    live.call("make", "seq 9002 > own.csv")
    commands = [
        "echo >> b.mov",
        "mystery b.mov",
        "mv b.mov c.mov",
        "gzip b.mov",
        "cp b.mov keep.mov && sed -i 1d b.mov",
        "rm own.csv clean.csv build/bundle.js",
        'echo > "$(mystery).txt"',
        'echo > "$(mystery)"',
    ]
    assert outcomes(live, commands) == dict.fromkeys(commands, "pass")


def test_other_tools(live):
    large = str(live.project / "b.mov")
    calls = [
        ("Write", {"file_path": large, "content": ""}, "ask"),
        ("Edit", {"file_path": large, "old_string": "9001", "new_string": ""}, "ask"),
        ("Write", {"file_path": str(live.project / "clean.csv"), "content": ""}, "pass"),
        ("mcp__fs__write_file", {"path": large}, "ask"),
        ("mcp__fs__delete_directory", {"path": "data"}, "ask"),
        ("mcp__fs__move_file", {"source": "notes.txt", "destination": large}, "ask"),
        ("mcp__fs__move_file", {"source": large, "destination": "new.mov"}, "pass"),
        ("mcp__video__inspect", {"path": large}, "pass"),
        ("mcp__tasks__delete_task", {"project_dir": "."}, "pass"),
    ]
    assert [(*call[:2], live.send(live.event("PreToolUse", *call[:2])).outcome) for call in calls] == calls


@pytest.mark.parametrize(("tool", "key"), [("Write", "file_path"), ("mcp__fs__write_file", "path")])
def test_a_file_outside_the_project_comes_back(live, tool, key):
    notes = live.write("../papers/notes.md", "mine\n").resolve()
    event = live.event("PreToolUse", tool, {key: str(notes), "content": "x"})
    assert live.send(event).outcome == "pass"
    notes.write_text("x")
    live.send(event | {"hook_event_name": "PostToolUse", "tool_response": {}})
    live.run("undo", "--session", event["session_id"])
    assert notes.read_text() == "mine\n"


def test_a_journal_that_fails_asks_only_for_unsaved_files(live):
    live.write("draft.md", "draft\n")
    live.stop_daemon()
    shutil.rmtree(f"{live.places.state}/journal", ignore_errors=True)
    os.symlink(os.devnull, f"{live.places.state}/journal")
    assert outcomes(live, ["rm draft.md", "rm notes.txt"]) == {"rm draft.md": "ask", "rm notes.txt": "pass"}


def test_files_past_the_finders_limit_are_not_passed_over(lab, monkeypatch):
    monkeypatch.setattr(finder, "MAX_FILES", 3)
    lab.bash("git rm -q .hookd.toml; echo data/ >> .gitignore; git commit -qam data")
    lab.bash("mkdir data; touch data/{a..e}.csv data/z.mov")
    assert lab.decide('sed -i 1d "data/$(mystery).csv"') == "ask"
    verdict = lab.judge(lab.event("PreToolUse", "Bash", {"command": 'sed -i 1d "data/$(mystery).mov"'}))
    assert {lab.short(keep.path) for keep in verdict.keeps if keep.otherwise} == {"data/z.mov"}


def test_what_git_status_leaves_out(live):
    live.bash("git -c protocol.file.allow=always submodule -q add ./ libs/own; git commit -qm own")
    assert live.begin("rm -rf libs")[0].outcome == "pass"
    live.bash("git update-index --assume-unchanged notes.txt; git update-index --skip-worktree src/app.py")
    live.bash("seq 300000 | tee notes.txt src/app.py > libs/own/draft")
    commands = ["rm notes.txt", "rm -rf src", "rm -rf libs"]
    assert outcomes(live, commands) == dict.fromkeys(commands, "ask")


def test_a_search_and_replace_asks_only_if_the_large_file_has_the_word(live):
    live.bash("seq 1000000 > app.db; echo old.name | tee -a app.db > a.txt; echo other.name > b.txt")
    for word, outcome in (("old.name", "ask"), ("other\\.name", "pass")):
        assert live.begin(f"grep -rl '{word}' --exclude-dir=.git | xargs sed -i s/name/x/")[0].outcome == outcome


def test_a_persons_change_just_after_a_call_is_not_the_sessions(live):
    live.call("seq 9000 > own.csv; seq 9000 > taken.csv")
    live.bash("seq 9001 > taken.csv")
    assert outcomes(live, ["rm own.csv", "rm taken.csv"]) == {"rm own.csv": "pass", "rm taken.csv": "ask"}


@pytest.mark.parametrize(("setting", "outcome"), [("max-mb = 0", "ask"), ('action = "off"', "pass")])
def test_a_journal_that_is_full_or_off_passes_only_with_a_copy(live, setting, outcome):
    live.write("../.config/hookd/config.toml", f"{live.user_settings}{setting}\n")
    draft = live.write("draft.md", "draft\n")
    assert live.call("rm notes.txt")[0].outcome in ("pass", "note")
    assert live.call("rm draft.md", session_id="one")[0].outcome == outcome
    undone = live.run("undo", "--session", "one", check=False)
    assert draft.exists() is (outcome == "pass"), undone.stdout + undone.stderr
