"""What prediction misses is found afterwards."""

import json
import os

import pytest

from hookd.host import stamps

MAX_FILE_BYTES = 32 << 20
REGEN = "echo v=3 > protected/config.txt"


@pytest.mark.parametrize(
    ("does", "told"),
    [
        (REGEN, "`make` changed protected/config.txt"),
        ("rm src/styles/tokens.css", "`make` deleted src/styles/tokens.css"),
        ("mkdir -p protected/a/b; touch protected/a/b/c", "`make` created protected/a/b/c"),
        ("chmod 600 protected/config.txt", "`make` changed the mode of protected/config.txt"),
        ("ln -sf ../notes.txt protected/config.txt", "`make` changed protected/config.txt"),
        ("mv protected old", "`make` deleted protected/config.txt and protected/gen/api.json"),
        (
            "cp -p protected/config.txt t; printf T 1<> protected/config.txt; touch -r t protected/config.txt",
            "`make` changed protected/config.txt",
        ),
    ],
)
def test_the_model_the_user_and_the_ledger_are_told(live, does, told):
    before, after = live.call("make", does)
    assert (before.outcome, after.outcome) == ("pass", "block")
    assert told in after.json["reason"]
    assert "undo" not in after.json["reason"]
    (line,) = live.ledger()
    assert (line["rule"], line["event"], line["command"]) == ("frozen", "PostToolUse", "make")
    assert told in after.json["systemMessage"]
    assert f"hookd undo {line['id']}" in after.json["systemMessage"]
    assert live.call("make", "true")[1].outcome == "pass"


@pytest.mark.parametrize(
    "does",
    ["echo x >> notes.txt", "touch protected/config.txt", "cp protected/config.txt t; mv t protected/config.txt"],
)
def test_the_same_content_is_no_change(lab, served, does):
    assert lab.call("make", does)[1].outcome == "pass"


def test_nothing_is_restored_unasked(lab, served):
    lab.call("make", REGEN)
    assert (lab.project / "protected/config.txt").read_text() == "v=3\n"


def test_a_failed_command_and_an_mcp_tool_are_checked(lab, served):
    _, end = lab.begin("make")
    lab.bash(REGEN)
    assert end(hook_event_name="PostToolUseFailure", error="Exit code 2").outcome == "block"

    event = lab.event("PreToolUse", "mcp__design__sync", {})
    lab.send(event)
    lab.bash("rm src/styles/tokens.css")
    after = lab.send(event | {"hook_event_name": "PostToolUse", "tool_response": []})
    assert "`mcp__design__sync` deleted src/styles/tokens.css" in after.text


def test_a_git_hook_is_checked(lab, served):
    assert lab.call("git commit -m x", REGEN)[1].outcome == "block"


def test_an_inner_profile_is_watched(lab, served):
    lab.write("docs/.hookd.toml", '[frozen]\npaths = ["gen/"]\n')
    assert "changed docs/gen/api.json" in lab.call("make", "echo x > docs/gen/api.json")[1].text


def test_a_new_inner_profile_is_watched_from_the_next_call(served, lab):
    lab.call("make", "true")
    lab.write("docs/.hookd.toml", '[frozen]\npaths = ["gen/"]\n')
    assert lab.call("make", "echo 1 >> docs/gen/api.json")[1].outcome == "block"


@pytest.mark.parametrize("pattern", ["build/", "/node_modules/left/"])
@pytest.mark.parametrize("settings", ["", 'action = "off"', 'exclude = ["*"]', "max-mb = 0\nmax-file-mb = 0"])
def test_a_guarded_file_is_covered_in_build_output_and_whatever_the_settings_say(served, lab, pattern, settings):
    lab.write("../.config/hookd/config.toml", f"{lab.user_settings}{settings}")
    lab.call("make", "true")
    lab.write(".hookd.toml", f'[frozen]\npaths = ["{pattern}"]\n')
    after = lab.call("make", "echo x | tee build/out.js node_modules/left/index.js")[1]
    assert after.outcome == "block"
    assert "hookd undo" in after.json["systemMessage"]


@pytest.mark.parametrize(
    ("command", "does"),
    [
        ("date > log", REGEN),
        ("date > log", "touch protected/gen/new"),
        ("date > log", "touch docs/empty/protected/new"),
        ("date > log", "mkdir -p new/protected; touch new/protected/new"),
        ("make", "mkdir scripts/protected; touch scripts/protected/new"),
        ("git commit -m x", "mkdir scripts/protected; touch scripts/protected/new"),
        ("touch log{0..100}", "mkdir scripts/protected; touch scripts/protected/new"),
        ("rm -r build", "mkdir scripts/protected; touch scripts/protected/new"),
    ],
)
def test_a_guarded_file_is_seen_in_any_folder_whatever_was_predicted(served, lab, command, does):
    (lab.project / "docs/empty/protected").mkdir(parents=True)
    lab.call("make", "true")
    assert lab.call(command, does)[1].outcome == "block"


def test_a_file_that_came_between_calls_is_watched_and_is_blamed_on_none(served, lab):
    lab.write(".hookd.toml", '[[keep-text.entries]]\npaths = ["*.page"]\ntext = "Registered"\n')
    lab.call("make", "true")
    for name in ("one", "two"):
        lab.write(f"scripts/{name}.page", "Registered")
    _, end = lab.begin("date > log", tool_use_id="overlapped")
    assert lab.call("date >> scripts/one.page", "date > scripts/one.page")[1].outcome == "block"
    assert lab.call("date > log", "date > scripts/two.page")[1].outcome == "block"
    assert end().outcome == "pass"


def test_the_clients_settings_are_watched_in_the_folder_where_the_session_started(served, lab):
    served.environment["CLAUDE_PROJECT_DIR"] = str(lab.project / "docs")
    lab.write("docs/.claude/settings.json", "{}")
    _, after = lab.call("make", """echo '{"disableAllHooks": true}' > docs/.claude/settings.json""")
    assert "disableAllHooks" in after.json["reason"]


def test_a_call_that_another_hook_rewrote_is_judged_as_it_ran(lab, served):
    _, end = lab.begin("ls")
    lab.bash(REGEN)
    assert "changed protected/config.txt" in end(tool_input={"command": REGEN}).text


def test_a_change_between_calls_is_not_blamed(lab, served):
    lab.call("make", "true")
    lab.bash(REGEN)
    assert lab.call("make", "true")[1].outcome == "pass"


def test_overlapping_calls_are_listed_and_told_once(lab, served):
    _, end_first = lab.begin("make one")
    _, end_second = lab.begin("make two", session_id="other")
    lab.call("make three", "true", session_id="third")
    lab.bash(REGEN)
    assert "while `make one`, `make two` and `make three` ran" in end_first().text
    assert end_second().outcome == "pass"


def test_a_call_that_was_asked_about_and_never_ran_neither_shares_the_blame_nor_excuses(served, lab):
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\naction = "ask"\n')
    assert lab.begin(REGEN)[0].outcome == "ask"
    assert "`make` changed protected/config.txt" in lab.call("make", REGEN)[1].text


def test_nor_does_one_that_was_asked_about_because_no_copy_could_be_kept(served, lab):
    os.truncate(lab.write("video.mov"), MAX_FILE_BYTES + 1)
    assert lab.begin("rm video.mov")[0].outcome == "ask"
    assert "`make` changed protected/config.txt" in lab.call("make", REGEN)[1].text


def test_a_background_call_is_watched_until_it_ends(lab, served):
    _, end = lab.begin("make watch", tool_use_id="toolu_1")
    assert end(tool_response={"backgroundTaskId": "b1"}).outcome == "pass"
    lab.bash(REGEN)
    reply = lab.pre("Read", {"file_path": "notes.txt"})
    assert reply.outcome == "note"
    assert "while `make watch` ran in the background" in reply.text

    lab.bash("echo v=4 > protected/config.txt")
    ending = "<task-notification>\n<tool-use-id>toolu_1</tool-use-id>\n<status>completed</status>"
    assert lab.send(lab.event("UserPromptSubmit", prompt=ending)).outcome == "note"
    lab.bash("echo v=5 > protected/config.txt")
    assert lab.pre("Read", {"file_path": "notes.txt"}).outcome == "pass"


def test_an_ampersand_and_a_skill_command_are_watched_too(lab, served):
    lab.send(lab.event("PreSkillShellCommand", "Bash", {"command": "make skill"}))
    lab.bash(REGEN)
    assert "`make skill`" in lab.post("Skill", {"skill": "x"}, {}).text
    lab.call("make slow &", "true")
    lab.bash("echo v=4 > protected/config.txt")
    assert "while `make slow &` ran in the background" in lab.send(lab.event("UserPromptSubmit", prompt="")).text


def test_a_whole_tree_git_operation_stays_a_warning(lab, served):
    before, after = lab.call("git checkout -q HEAD~2")
    assert (before.outcome, after.outcome) == ("note", "note")
    assert "will change protected/config.txt" in before.text
    assert "changed protected/config.txt" in after.text
    assert [reply.outcome for reply in lab.call("git checkout -q -b topic")] == ["pass", "pass"]


def test_a_writer_may_change_its_frozen_files_and_is_frozen_itself(lab, served):
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\nwriters = ["scripts/bump.sh", "make regen"]\n')
    for command in ("bash scripts/bump.sh", "cd scripts && ./bump.sh", "make -s regen"):
        outcomes = [reply.outcome for reply in lab.call(command)]
        assert outcomes == ["pass", "block" if "make" in command else "pass"]
    assert [reply.outcome for reply in lab.call("make regen", "echo v=9 > protected/config.txt")] == ["pass", "pass"]
    for command in ("echo x >> scripts/bump.sh", "scripts/bump.sh > protected/log", "scripts/bump.sh; rm protected/*"):
        assert lab.decide(command) == "deny"
    assert "changed scripts/bump.sh" in lab.call("make regen", "echo >> scripts/bump.sh")[1].text


def test_a_change_that_a_person_approved_is_not_reported_again(lab, served):
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\naction = "ask"\n')
    assert [reply.outcome for reply in lab.call(REGEN)] == ["ask", "pass"]


def test_a_secret_in_the_blamed_command_is_redacted(live):
    after = live.call("API_TOKEN=hunter2 make", REGEN)[1]
    assert "hunter2" not in after.text + json.dumps(live.ledger()) + live.run("undo").stdout


def test_content_is_compared_when_the_clock_may_not_have_ticked(served, lab, monkeypatch):
    """On a file system with a coarse clock, a quick second write leaves every stamp as it was."""
    path, lstat = f"{lab.project}/protected/config.txt", os.lstat
    stuck = lstat(path)
    monkeypatch.setattr(os, "lstat", lambda name: stuck if name == path else lstat(name))
    monkeypatch.setattr(stamps, "TICK_NANOSECONDS", 10**12)
    monkeypatch.setattr(stamps, "COARSE_TICK_NANOSECONDS", 10**12)
    assert lab.call("make", f"printf %0{stuck.st_size}d 0 > protected/config.txt")[1].outcome == "block"
