"""Receipts, gates and what a session is told, in the real client and through the real shim."""

import json
from concurrent.futures import ThreadPoolExecutor

from hookd_shim import call
from tests.support import client
from tests.support.installed import wait_until
from tests.support.programs import require

PROFILE = """
[frozen]
paths = ["protected/"]
[health]
[worktree]
[suggest]
hint-after = 1
[[suggest.entries]]
pattern = "deploy"
context = "Read the release notes."
[[lint.commands]]
paths = ["*.py"]
run = ["grep", "-c", "fine", "{file}"]
[gates]
max-refusals = 2
[[gates.commands]]
run = ["ls", "never-there"]
on = ["Stop", "SubagentStop", "TaskCreated", "TaskCompleted"]
"""
TASK_TOOLS = {"CLAUDE_CODE_ENABLE_TASKS": "1", "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1"}


def step(name, **fields):
    return {"name": name, "input": fields}


def test_every_kind_of_reply_reaches_the_model(live):
    require("npm")
    live.write(".hookd.toml", PROFILE)
    live.run("trust", "--yes")
    live.send(live.event("SessionStart"))
    steps = [
        step("Write", file_path=f"{live.project}/a.py", content="wrong\n"),
        step("Bash", command="echo fine > a.py"),
        step("Bash", command="rm protected/config.txt"),
        *[step("TaskCreate", subject="a", description="b")] * 3,
        step("TaskUpdate", taskId="3", status="completed"),
        step("Agent", description="Rest", prompt="Do nothing.", run_in_background=False) | {"steps": []},
        step("Bash", command="true") | {"input_tokens": 990_000},
    ]
    session = client.run(live.path, live.project, steps, client.BYPASS, env=TASK_TOOLS, prompt="Deploy it.")

    first, everything, last = (json.dumps(r) for r in (session.requests[0], session.requests, session.requests[-1]))
    for text in ("never change protected/", "uncommitted work in .hookd.toml", "1 other live", "the release notes"):
        assert text in first
    assert "exited with status 1 on a.py" in "".join(session.calls[0].context)
    assert "finds a.py clean again" in "".join(session.calls[1].context)
    assert "`frozen` has fired 1 time" in everything
    assert ["`ls never-there` exited" in call.result for call in session.calls[3:7]] == [True, True, False, True]
    subagent = [request for request in session.requests if "Do nothing." in json.dumps(request["messages"][0])]
    assert "`ls never-there` exited" in json.dumps(subagent)
    assert ("Work so far." in last, "never change protected/" in last) == (True, True)
    assert "`ls never-there` exited" in last
    for event in ("Stop", "SubagentStop"):
        assert [line["decision"] for line in live.ledger() if line["event"] == event] == ["deny", "deny", "warn"]


def test_a_gate_outlasts_the_usual_deadline_and_ends_with_the_daemon(live, monkeypatch):
    live.write(".hookd.toml", '[[gates.commands]]\nrun = ["sh", "-c", "sleep 3.2; touch late; sleep 100"]\n')
    live.run("trust", "--yes")
    monkeypatch.setattr(call, "DEADLINE_SECONDS", 3)
    event = json.dumps(live.event("Stop")).encode()
    with ThreadPoolExecutor() as pool:
        answer = pool.submit(call.exchange, live.record.socket, "POST /event", event, call.now() + 3)
        wait_until((live.project / "late").exists)
        assert live.pre("Bash", {"command": "ls"}, session_id="other").outcome == "pass"
        live.stop_daemon()
        assert b"was cut short, because hookd is stopping" in answer.result()[1]


def test_a_frozen_file_is_put_back_and_a_session_that_only_reads_meets_no_gate(live):
    require("npm")
    live.write(
        ".hookd.toml", '[frozen]\npaths = ["protected/"]\nrestore = true\n[[gates.commands]]\nrun = ["touch", "ran"]\n'
    )
    live.run("trust", "--yes")
    frozen = (live.project / "protected/config.txt").read_text()
    client.run(live.path, live.project, [step("Bash", command="cat notes.txt")], client.BYPASS)
    assert not (live.project / "ran").exists()
    session = client.run(live.path, live.project, [step("Bash", command="make regen")], client.BYPASS)
    assert "hookd has put back protected/config.txt" in json.dumps(session.requests[-1])
    assert (live.project / "protected/config.txt").read_text() == frozen
    assert (live.project / "ran").exists()
