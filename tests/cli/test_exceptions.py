import json
import re

import pytest

from tests.support.installed import wait_until

WRITE = "echo x >> protected/config.txt"


def outcome(live, command=WRITE, **fields):
    return live.pre("Bash", {"command": command}, **fields).outcome


def refusal_id(live, command=WRITE):
    reply = live.pre("Bash", {"command": command}).json
    assert "allow" not in json.dumps(reply["hookSpecificOutput"])
    return re.search(r"hookd allow (\w+)", reply["systemMessage"])[1]


def test_allow_lets_that_one_call_through_once(live):
    refusal = refusal_id(live)
    assert WRITE in live.run("allow", refusal).stdout
    live.kill_daemon()
    assert outcome(live, WRITE + "; true") == "deny"
    assert [reply.outcome for reply in live.call(WRITE)] == ["pass", "pass"]
    live.kill_daemon()
    assert outcome(live) == "deny"
    assert live.run("allow", refusal, check=False).returncode == 1
    assert [line["decision"] for line in live.ledger()] == ["deny", "allow", "deny", "allowed", "deny"]


def test_allow_does_not_cover_a_rule_that_the_person_did_not_see(live):
    write = {"file_path": "protected/new.txt", "content": "x"}
    live.pre("Write", write)
    live.run("allow", live.ledger()[0]["id"])
    live.write("protected/new.txt", "someone's work")
    assert "read-before-edit" in live.pre("Write", write).text


def error(live, *arguments, **options):
    done = live.run(*arguments, check=False, **options)
    assert done.returncode == 1
    return done.stderr


@pytest.fixture
def other(live):
    """A second project, with protected/ frozen too."""
    live.bash("git clone -q . ../other")
    return (live.project / "../other").resolve()


def test_allow_takes_the_start_of_an_id(live):
    refusal = refusal_id(live)
    assert "empty" in error(live, "allow", "")
    assert "no refused call" in error(live, "allow", "%")
    live.run("allow", refusal[:3])
    assert outcome(live) == "pass"


def test_allow_with_no_id_takes_this_projects_last_refusal_and_no_older_one(live, other):
    assert "no call has been refused" in error(live, "allow")
    older = "rm protected/config.txt"
    assert [outcome(live, older), outcome(live), outcome(live, older, cwd=str(other))] == ["deny"] * 3
    assert WRITE in live.run("allow", cwd=live.project / "docs").stdout
    assert outcome(live) == "pass"
    assert "has been let through" in error(live, "allow")
    assert [outcome(live, older), outcome(live, older, cwd=str(other))] == ["deny"] * 2


def test_allow_with_no_id_finds_a_refusal_in_a_worktree(live):
    live.bash("git worktree add -q ../side")
    side = str((live.project / "../side").resolve())
    assert outcome(live, cwd=side) == "deny"
    live.run("allow")
    assert outcome(live, cwd=side) == "pass"


def test_self_protect_is_lifted_only_by_id_and_only_once(live):
    refusal = refusal_id(live, "hookd pause 8h")
    assert refusal in error(live, "allow")
    assert "one call at a time" in error(live, "allow", refusal, "--for-session")
    assert outcome(live, "hookd pause 8h") == "deny"


def test_for_session_lifts_that_rule_on_those_files_until_the_session_ends(live):
    refusal = refusal_id(live)
    assert "frozen" in live.run("allow", "--for-session").stdout
    live.kill_daemon()
    for command in (WRITE, "sed -i s/x/y/ protected/config.txt"):
        assert [reply.outcome for reply in live.call(command)] == ["pass", "pass"]
    assert [line["decision"] for line in live.ledger()] == ["deny", "allow", "allowed", "allowed"]
    assert outcome(live, "touch protected/config.txt protected/new.txt") == "deny"
    assert outcome(live, f"{WRITE}; hookd stop") == "deny"
    assert outcome(live, session_id="another") == "deny"
    live.send(live.event("SessionEnd", reason="other"))
    assert "has ended" in error(live, "allow", refusal, "--for-session")
    assert outcome(live) == "deny"


def test_for_session_lifts_only_that_very_call_if_it_is_about_no_file(live):
    live.write(".hookd.toml", '[[rule]]\nname = "no-deploy"\nprogram = "deploy"\nreason = "Ask first."\n')
    assert outcome(live, "deploy staging") == "deny"
    live.run("allow", "--for-session")
    assert [outcome(live, f"deploy {to}") for to in ("staging", "staging", "live")] == ["pass", "pass", "deny"]


def test_a_projects_pause_covers_its_worktrees_and_no_other_project(live, other):
    live.bash("git worktree add -q ../side")
    phrase = f"paused in {live.project} until"
    assert phrase in live.run("pause", "5m", "--project", cwd=live.project / "docs").stdout
    assert phrase in live.pre("Bash", {"command": WRITE}).text
    assert outcome(live, cwd=str(other.with_name("side"))) == "pass"
    assert outcome(live, cwd=str(other)) == outcome(live, f"rm {other}/protected/config.txt") == "deny"
    assert outcome(live, "hookd allow") == "deny"
    assert phrase in live.run("status").stdout
    daemon = json.loads(live.run("status", "--json").stdout)["daemon"]
    assert (daemon["paused_until"], [pause["project"] for pause in daemon["pauses"]]) == (None, [str(live.project)])
    assert f"still {phrase}" in live.run("resume", "--project", cwd=other).stdout
    assert "hold again" in live.run("resume", "--project").stdout
    assert outcome(live) == "deny"


def test_a_sessions_pause_covers_no_other_and_a_plain_resume_ends_it(live):
    assert [outcome(live, session_id=session) for session in ("s-one", "s-two")] == ["deny"] * 2
    for session, cause in (("s-", "2 sessions"), ("x", "no session"), ("", "empty")):
        assert cause in error(live, "pause", "5m", "--session", session)
    assert "not both" in error(live, "pause", "5m", "--session", "s-o", "--project")
    live.run("pause", "5m", "--session", "s-o")
    assert "paused for session s-one until" in live.pre("Bash", {"command": WRITE}, session_id="s-one").text
    assert [outcome(live, session_id=session) for session in ("s-one", "s-two")] == ["pass", "deny"]
    live.run("resume")
    assert outcome(live, session_id="s-one") == "deny"


def test_a_pause_is_shown_and_recorded_and_ends_with_resume(live):
    live.run("pause", "1h30m")
    live.kill_daemon()
    first = live.pre("Bash", {"command": WRITE})
    assert list(first.json) == ["systemMessage"]
    assert "paused until" in first.text
    assert outcome(live) == "pass"
    assert "paused until" in live.run("status").stdout
    live.run("resume")
    assert outcome(live) == "deny"
    assert [line["decision"] for line in live.ledger()] == ["pause", "paused", "paused", "resume", "deny"]


def test_a_pause_ends_by_itself(live):
    live.run("pause", "2s")
    assert outcome(live) == "note"
    wait_until(lambda: outcome(live) == "deny")
    assert "not paused" in live.run("resume").stdout


@pytest.mark.parametrize(("duration", "cause"), [("10", "not a duration"), ("0m", "not a duration"), ("25h", "24")])
def test_a_bad_duration_pauses_nothing(live, duration, cause):
    assert cause in live.run("pause", duration, check=False).stderr
    assert outcome(live) == "deny"


def test_after_uninstall_no_daemon_comes_back_and_undo_still_works(live):
    frozen = live.project / "protected/config.txt"
    before = frozen.read_text()
    live.call("make", WRITE)
    live.run("uninstall")
    for command in (["pause", "5m"], ["resume"], ["allow", "3fa85f6457"]):
        assert "not installed" in live.run(*command, check=False).stderr
    live.run("undo", live.ledger()[0]["id"])
    assert (frozen.read_text(), live.pid) == (before, None)
