import json
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from hookd.analysis.redaction.text import redact

WRITE = {"command": "echo x >> protected/config.txt"}
SECRET = "hunter2-" + "Zq8"


def test_a_line_has_every_field_and_git_ignores_the_ledger(live):
    live.pre("Bash", WRITE, agent_id="helper")
    (line,) = live.ledger()
    assert line == {
        "v": 1,
        "id": line["id"],
        "time": line["time"],
        "session": "lab",
        "agent": "helper",
        "event": "PreToolUse",
        "tool": "Bash",
        "rule": "frozen",
        "decision": "deny",
        "project": str(live.project),
        "path": f"{live.project}/protected/config.txt",
        "command": WRITE["command"],
        "message": "frozen: `>>` would change protected/config.txt. It is frozen. Reading it is fine.",
        "client": "claude",
    }
    assert live.bash("git status --porcelain") == ""


def test_lines_are_whole_when_many_sessions_write_at_once(live):
    with ThreadPoolExecutor(10) as pool:
        list(pool.map(lambda number: live.pre("Bash", WRITE, session_id=str(number)), range(40)))
    assert sorted(int(line["session"]) for line in live.ledger()) == list(range(40))
    assert len({line["id"] for line in live.ledger()}) == 40


def test_a_worktree_writes_to_the_main_checkout(live):
    live.bash("git worktree add -q ../worktree")
    live.pre("Bash", WRITE, cwd=f"{live.path}/worktree")
    assert [line["path"] for line in live.ledger()] == [f"{live.path}/worktree/protected/config.txt"]


@pytest.mark.parametrize(
    "set_up",
    [
        "rm .hookd.toml",
        "ln -s docs .harness",
        "mkdir .harness; ln -s ../docs/ledger.jsonl .harness/ledger.jsonl",
        "mkdir .harness; mkfifo .harness/ledger.jsonl",
        "mkdir .harness; touch .harness/ledger.jsonl; git add .harness",
    ],
)
def test_the_state_folder_takes_the_line_when_the_project_should_not(live, set_up):
    live.bash(set_up)
    assert live.pre("Write", {"file_path": "notes.txt", "content": ""}).outcome == "deny"
    assert [line["rule"] for line in live.ledger(live.places.state)] == ["read-before-edit"]
    assert not (live.project / "docs/ledger.jsonl").exists()


def test_a_ledger_that_cannot_be_written_is_reported_and_changes_no_decision(live):
    live.write(".harness")
    Path(live.places.state, "ledger.jsonl").mkdir()
    reply = live.pre("Bash", WRITE)
    assert reply.outcome == "deny"
    assert "could not be recorded" in reply.json["systemMessage"]


def test_a_cut_off_line_does_not_spoil_the_next(live):
    ledger = live.write(".harness/ledger.jsonl", '{"v": 1, "id')
    live.pre("Bash", WRITE)
    assert json.loads(ledger.read_text().splitlines()[1])["rule"] == "frozen"


def test_a_planted_secret_appears_nowhere(live):
    command = f"API_TOKEN={SECRET} cat > protected/config.txt <<EOF\nbody {SECRET}\nEOF"
    reply = live.send(live.event("PreToolUse", "Bash", {"command": command}), env={"ANTHROPIC_API_KEY": SECRET})
    live.pre("Write", {"file_path": "protected/x", "content": SECRET})
    live.send(live.event("UserPromptSubmit", prompt=SECRET))
    outputs = [reply.text, *(live.run(*words).stdout for words in (["status", "--json"], ["explain", command]))]
    outputs.append(live.run("explain", "--json", command).stdout)
    live.run("stop")
    outputs += [path.read_text(errors="replace") for path in live.path.rglob("*") if path.is_file()]
    assert len(live.ledger()) == 2
    assert not [output for output in outputs if SECRET in output]


@pytest.mark.parametrize(
    "text",
    [
        "export DB_PASSWORD='{} and more'",
        "deploy --api-key {}",
        "deploy --token={}",
        "curl -H 'Authorization: Basic {}' x",
        'curl -H "X-Api-Key: {}" x',
        "curl -u admin:{} x",
        "curl 'https://x/?access_token={}&a=1'",
        "git clone https://me:{}@host/x",
        "psql postgres://:{}@host/x",
        'echo \'{{"password": "{}"}}\'',
        'echo "{{\\"client_secret\\":\\"{}\\"}}"',
        "mysql -u root -p{}",
        "aws configure set aws_secret_access_key {}",
        "echo ghp_{}0123456789abcdef",
        "echo sk-ant-api03-{}0123456789",
        "echo -----BEGIN RSA PRIVATE KEY-----\n{}",
    ],
)
def test_credentials_are_redacted(text):
    assert SECRET not in redact(text.format(SECRET))


@pytest.mark.parametrize(
    "text",
    [
        "sed -i s/a/b/ src/styles/tokens.css",
        "git log --author=ann 3f786850e387550fdab836ed7e6dc881de23001b",
        "mkdir -p docs && sort -u a.txt",
        "secrets: `rm` would delete .env",
        "frozen: `x` may change src/auth/tokens.css (hookd does not know)",
        "cat sk-learn-notes.md",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert redact(text) == text
