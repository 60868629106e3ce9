"""Which changes are a call's."""

import errno
import json
import mmap
import os
import sqlite3
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest

from hookd.journal import detector, recording, tracker, tree, watcher
from hookd.journal.contents import Contents, read_only
from hookd.journal.layout import all_folders
from hookd.journal.states import state_from
from tests.support.installed import wait_until
from tests.support.journals import folder, is_held


def rows(lab):
    """Each changed file as its call's command or tool, its name, its content before, and the call's flags."""
    found = []
    for store in all_folders(lab.places):
        database = read_only(store)
        query = (
            "SELECT coalesce(command, tool), path, is_partial, before_mode, before_size, before_content, after_mode "
            "FROM changes JOIN calls ON call = number ORDER BY first"
        )
        for command, path, is_partial, *before, after_mode in database.execute(query).fetchall():
            state, after = state_from(*before), state_from(after_mode, 0, b"")
            if any(one and one.is_file for one in (state, after)):
                content = dict(Contents(store, database).read([state.content])).get(state.content) if state else b""
                found.append((command, lab.short(os.fsdecode(path)), content, bool(is_partial)))
        database.close()
    return found


def changed(lab):
    return sorted((command, name) for command, name, _, _ in rows(lab))


def held_before(lab):
    return {name: content for _, name, content, _ in rows(lab)}


def file_tool(lab, name, **fields):
    event = lab.event("PreToolUse", "Write", {"file_path": str(lab.project / name), "content": "new"}, **fields)
    lab.post("Read", {"file_path": str(lab.project / name)}, {}, **fields)
    assert lab.send(event).outcome in ("pass", "note")
    return lambda: lab.send(event | {"hook_event_name": "PostToolUse", "tool_response": {}})


def test_tracked_untracked_and_ignored_files_are_held_and_build_output_is_not(lab, served):
    lab.write("draft.md", "draft")
    lab.write("build/app.db", "the user's")
    lab.call("make", "rm -r notes.txt draft.md .env build node_modules")
    assert held_before(lab) == {
        "notes.txt": b"The colour of the sky changes at dusk.\n",
        "draft.md": b"draft",
        ".env": b"API_TOKEN=not-a-real-token\n",
        "build/app.db": b"the user's",
    }


def test_a_nested_checkout_and_a_worktree_are_covered(lab, served):
    lab.bash(
        "git init -q node_modules/fork; git worktree add -q build/tree; echo x | tee node_modules/fork/a build/tree/b"
    )
    lab.call("make", "rm node_modules/fork/a build/tree/b")
    assert held_before(lab) == {"node_modules/fork/a": b"x\n", "build/tree/b": b"x\n"}


def test_hookds_own_files_are_left_out(lab, served):
    lab.call("make", "mkdir -p .harness; echo x > .harness/other; echo x > new")
    assert changed(lab) == [("make", "new")]


def test_exclude_leaves_files_out(lab, served):
    lab.write("../.config/hookd/config.toml", f'{lab.user_settings}exclude = ["docs/", "*.css"]')
    lab.call("make", "rm -r docs src/styles/site.css src/app.py")
    assert changed(lab) == [("make", "src/app.py")]


def test_a_change_between_calls_is_nobodys_and_is_what_the_next_call_found(lab, served):
    lab.call("make one", "true")
    lab.write("notes.txt", "the person's")
    lab.write("README.md", "the person's")
    lab.call("make two", "rm notes.txt")
    assert held_before(lab) == {"notes.txt": b"the person's"}


def test_a_file_tool_has_only_its_own_file_and_takes_that_from_an_overlapping_command(lab, served):
    _, end_make = lab.begin("make", session_id="other")
    end = file_tool(lab, "notes.txt")
    lab.write("notes.txt", "new")
    lab.write("README.md", "by make")
    end()
    end_make()
    assert changed(lab) == [("Write", "notes.txt"), ("make", "README.md")]


@pytest.mark.parametrize("order", [list, reversed])
@pytest.mark.parametrize(
    ("other", "of_other"), [("rm -r docs/gen", ["docs/gen/api.json"]), ("make", ["docs/gen/api.json", "notes.txt"])]
)
def test_a_command_that_is_understood_leaves_other_files_to_an_overlapping_one(lab, served, order, other, of_other):
    ends = [lab.begin(command, session_id=command[:2])[1] for command in ("echo x >> notes.txt", other)]
    lab.bash("echo x >> notes.txt; rm -r docs/gen")
    for end in order(ends):
        end()
    assert sorted(changed(lab)) == [("echo x >> notes.txt", "notes.txt"), *((other, path) for path in of_other)]


def test_a_command_that_seemed_read_only_has_what_it_changed(lab, served):
    lab.call("make", "true")
    lab.call("ls", "rm notes.txt")
    assert changed(lab) == [("ls", "notes.txt")] * lab.is_watched


def test_each_worktree_keeps_its_own_changes_while_calls_overlap(lab, served):
    lab.bash("git worktree add -q .claude/worktrees/side")
    _, end_main = lab.begin("make main")
    _, end_side = lab.begin("make side", session_id="other", cwd=f"{lab.project}/.claude/worktrees/side")
    lab.bash("rm notes.txt .claude/worktrees/side/README.md")
    end_main()
    end_side()
    assert changed(lab) == [("make main", "notes.txt"), ("make side", ".claude/worktrees/side/README.md")]


def test_what_a_person_does_while_a_call_waits_at_a_prompt_is_not_the_calls(lab, served):
    _, end = lab.begin("make")
    lab.write("notes.txt", "saved at the prompt")
    lab.write("protected/config.txt", "saved at the prompt")
    wait_until(lambda: is_held(lab, b"saved at the prompt"))
    time.sleep(recording.REPORT_SECONDS + 0.1)
    (lab.project / "notes.txt").unlink()
    assert "frozen" not in end(duration_ms=30).text
    assert held_before(lab) == {"notes.txt": b"saved at the prompt"}


def test_a_call_that_never_ran_is_dropped_when_the_turn_ends(lab, served):
    lab.begin("make")
    lab.write("notes.txt", "the person's")
    lab.call("make other", "true", session_id="other")
    served.fire("Stop")
    lab.call("make", "true")
    assert changed(lab) == []


def test_a_killed_clients_call_is_recorded_when_its_session_resumes(lab, served):
    lab.begin("make")
    lab.bash("rm notes.txt")
    served.fire("SessionStart", source="resume")
    lab.call("make next", "true")
    assert changed(lab) == [("make", "notes.txt")]


def test_a_background_call_has_what_no_other_call_did(lab, served):
    _, end = lab.begin("make watch")
    end(tool_response={"backgroundTaskId": "b1"})
    lab.bash("rm notes.txt")
    lab.call("make other", "rm README.md")
    assert changed(lab) == [("make other", "README.md"), ("make watch", "notes.txt")]


def test_a_call_waits_for_a_checkpoint_that_holds_the_write_lock(lab, served):
    _, end = lab.begin("make")
    lab.bash("rm notes.txt")
    with closing(sqlite3.connect(folder(lab) / "journal.db", check_same_thread=False)) as other:
        other.execute("BEGIN IMMEDIATE")
        release = threading.Timer(0.1, other.rollback)
        release.start()
        end()
        release.join()
    assert changed(lab) == [("make", "notes.txt")]


def test_a_call_outlives_the_daemon(live):
    live.write("draft.md", "draft")
    _, end = live.begin("make")
    live.kill_daemon()
    live.bash("rm draft.md protected/config.txt; mkdir new; echo x > new/file")
    assert "`make` deleted protected/config.txt" in end().text
    assert changed(live) == [("make", name) for name in ("draft.md", "new/file", "protected/config.txt")]
    assert held_before(live)["draft.md"] == b"draft"


def test_a_call_that_began_with_no_daemon_is_still_recorded(live):
    live.call("make one", "true")
    live.stop_daemon()
    live.bash("rm protected/config.txt")
    after = live.post("Bash", {"command": "make two"}, {}, duration_ms=5000)
    assert "`make two` deleted protected/config.txt" in after.text


def test_a_session_in_the_home_folder_has_only_its_named_files(lab, served):
    lab.write("../notes/named.txt", "named")
    lab.write("../notes/other.txt", "other")
    lab.call("rm notes/named.txt; make", "rm ../notes/*", cwd=str(lab.path))
    assert held_before(lab) == {f"{lab.path}/notes/named.txt": b"named"}


def test_a_project_outside_git_is_covered(lab, served):
    lab.bash("rm -rf .git .hookd.toml")
    lab.call("make", "rm -r src")
    assert held_before(lab)["src/app.py"] == b"print('colour')\n"


def test_a_project_that_is_deleted_and_made_again_is_still_followed(lab, served):
    lab.call("make one", "cd ..; mv project old; mkdir project; echo x > project/a")
    lab.call("make two", "echo y > a")
    assert {("make one", "notes.txt"), ("make one", "a"), ("make two", "a")} <= set(changed(lab))


def test_a_write_through_a_hard_link_or_a_mapping_is_seen(lab, served):
    os.link(lab.project / "notes.txt", lab.path / "twin")
    _, end = lab.begin("make")
    (lab.path / "twin").write_text("through the twin")
    with open(lab.project / "README.md", "r+b") as file, mmap.mmap(file.fileno(), 0) as mapping:
        mapping[0] = ord("!")
    end()
    assert changed(lab) == [("make", "README.md"), ("make", "notes.txt")]


def test_a_tree_deeper_than_the_stack_is_followed(lab, served):
    _, end = lab.begin("make")
    lab.bash(f"mkdir -p {'d/' * 1100}; echo x > {'d/' * 1100}f")
    end()
    lab.bash("rm -r d")
    assert [name for _, name in changed(lab)] == ["d/" * 1100 + "f"]


def test_events_that_overflow_the_queue_are_made_up_for(lab, served, monkeypatch):
    def overflowing(self):
        self.has_overflowed |= bool(self._inotify.read(timeout=0))
        return self.has_overflowed

    _, end = lab.begin("make")
    monkeypatch.setattr(watcher.Watcher, "drain", overflowing)
    lab.bash("echo x >> notes.txt; rm -r docs/gen")
    end()
    assert changed(lab) == [("make", "docs/gen/api.json"), ("make", "notes.txt")]


def test_at_the_watch_limit_the_project_is_scanned(lab, served, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    lab.call("make one", "true")
    monkeypatch.setattr(watcher.INotify, "add_watch", full)
    lab.call("make two", "mkdir new; echo x > new/a")
    lab.call("make three", "echo y > new/a; rm notes.txt")
    assert changed(lab) == [("make three", "new/a"), ("make three", "notes.txt"), ("make two", "new/a")]


def test_a_scan_that_runs_out_of_time_still_has_the_guarded_files_and_says_so_once(lab, served, monkeypatch):
    lab.write("../.config/hookd/config.toml", "[journal]\nwatch = false\n")
    lab.call("make one", "true")
    time.sleep(0.05)
    lab.call("make two", "true")
    monkeypatch.setattr(detector, "SCAN_SECONDS", -1)
    monkeypatch.setattr(tree, "MIN_NAMES", 0)
    before, after = lab.call("make three", "echo x >> protected/config.txt")
    assert (before.outcome, after.outcome) == ("note", "block")
    assert "only partly recorded" in before.text
    assert [is_partial for *_, is_partial in rows(lab)] == [True]
    assert lab.call("make four", "true")[0].outcome == "pass"


def test_a_small_project_is_recorded_whole_however_slow_the_machine_is(lab, served, monkeypatch):
    monkeypatch.setattr(tracker, "STARTING_SECONDS", -1)
    monkeypatch.setattr(detector, "SCAN_SECONDS", -1)
    before, _ = lab.call("make", "echo x > docs/gen/new; echo x >> docs/config.txt")
    assert before.outcome == "pass"
    assert sorted(row[1:] for row in rows(lab)) == [
        ("docs/config.txt", b"theme_colour=red\nsize=1\n", False),
        ("docs/gen/new", b"", False),
    ]


def test_a_folder_that_is_away_for_a_moment_after_a_restart_is_still_followed(lab, served, monkeypatch):
    def list_while_away(self, path, *arguments, **options):
        if path == f"{lab.project}/docs/gen" and not was_away:
            was_away.append(Path(path).rename(f"{path}.away"))
            list_folder(self, path, *arguments, **options)
            was_away[0].rename(path)
        else:
            list_folder(self, path, *arguments, **options)

    list_folder, was_away = tree.Tree.list_folder, []
    lab.call("make one", "true")
    served.run(served.service.journal.close())
    monkeypatch.setattr(tree.Tree, "list_folder", list_while_away)
    lab.call("make two", "echo x > docs/gen/new")
    assert was_away
    assert changed(lab) == [("make two", "docs/gen/new")]


def test_a_call_does_not_wait_for_a_large_project_and_its_named_file_is_held(lab, served, monkeypatch):
    monkeypatch.setattr(tracker, "STARTING_SECONDS", -1)
    monkeypatch.setattr(tree, "MIN_NAMES", 0)
    lab.write("docs/gen/draft.md", "draft")
    before, _ = lab.call("rm docs/gen/draft.md")
    assert before.outcome in ("pass", "note")
    assert held_before(lab) == {"docs/gen/draft.md": b"draft"}


@pytest.mark.parametrize("name", ["a\nb", "\udcff", "-x", "a b"])
def test_any_name_is_recorded(lab, served, name):
    lab.write(name, "odd")
    _, end = lab.begin("make")
    (lab.project / name).unlink()
    end()
    assert held_before(lab) == {name: b"odd"}


def test_installed_packages_are_not_entered_for_a_pattern_that_matches_at_any_depth(lab, served):
    lab.write("node_modules/left/lib/deep/index.js")
    lab.call("make", "true")
    (project,) = served.service.journal.projects.values()
    entered = project.submit(lambda recording, _: list(recording.tracker.tree.folders), lab.host()).result()
    assert [lab.short(path) for path in entered if "node_modules" in path] == ["node_modules"]


def changed_names(live):
    calls = json.loads(live.run("changes", "--json").stdout)["calls"]
    return [Path(file["path"]).name for call in calls for file in call["files"]]


@pytest.mark.parametrize(
    ("command", "name"), [("make", "Interrupt"), ("make && terraform destroy", "Interrupt"), ("make", "SessionEnd")]
)
def test_an_interrupted_call_is_recorded_up_to_the_interrupt(live, command, name):
    live.write("draft.md", "only here\n")
    live.begin(command)
    live.bash("rm draft.md")
    live.send(live.event(name, reason="stop"))
    live.write("mine.md", "a person's\n")
    live.send(live.event("UserPromptSubmit"))
    assert changed_names(live) == ["draft.md"]
    live.run("undo", "--session", "lab")
    assert (live.project / "draft.md").read_text() == "only here\n"


def test_a_call_that_was_refused_at_the_clients_prompt_changed_nothing(lab, served):
    lab.begin("make")
    lab.write("mine.md", "a person's\n")
    lab.send(lab.event("Interrupt", reason="permission_denied"))
    assert changed_names(lab) == []


@pytest.mark.parametrize(
    "command", ["h=$(echo {}); make KEY=x --token=$h", "git -c http.extraHeader='Authorization: Bearer {}' push; make"]
)
def test_an_open_call_is_stored_without_its_secrets(lab, served, command):
    token = "ghp_" + "a1B2c3D4e5F6" * 3
    assert "journal:" not in lab.begin(command.format(token))[0].text
    stored = [path.read_bytes() for path in Path(lab.places.state, "journal").rglob("*") if path.is_file()]
    assert any(b"make" in data for data in stored)
    assert not any(token.encode() in data for data in stored)
