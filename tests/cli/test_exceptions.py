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
