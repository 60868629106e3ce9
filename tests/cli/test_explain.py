import json

import pytest

from hookd import clients


def test_it_shows_each_effect_its_words_and_the_unknowns(lab):
    output = lab.run("explain", "mystery && echo x >> protected/config.txt").stdout
    rows = [" ".join(line.split()) for line in output.splitlines()]
    assert "unknown hookd does not know what this program does from: mystery" in rows
    assert "append? protected/config.txt from: >> protected/config.txt" in rows
    assert "Decision: deny" in rows


def test_it_needs_no_daemon_and_leaves_no_trace(lab):
    before = sorted(lab.path.rglob("*"))
    assert json.loads(lab.run("explain", "--json", "rm protected/config.txt").stdout)["decision"] == "deny"
    assert sorted(lab.path.rglob("*")) == before


def test_the_reply_is_the_daemons_own(live):
    live.post("Read", {"file_path": "protected/config.txt"}, {})
    event = live.event("PreToolUse", "Write", {"file_path": "protected/config.txt", "content": "x"})
    explained = json.loads(live.run("explain", "--json", input=json.dumps(event)).stdout)["reply"]
    assert explained["hookSpecificOutput"] == live.send(event).json["hookSpecificOutput"]


@pytest.mark.parametrize("name", ["codex", "gemini"])
def test_another_clients_call_gets_that_clients_answer(lab, name):
    event = clients.client(name).command_payload("terraform destroy", str(lab.project), "s").decode()
    for explained in (
        lab.run("explain", "--client", name, "--json", input=event),
        lab.run("explain", "--client", name, "--json", "terraform destroy"),
    ):
        report = json.loads(explained.stdout)
        assert report["decision"] == "deny" and "terraform destroy" in json.dumps(report["reply"])


def test_bad_input_is_one_line(lab):
    done = lab.run("explain", input="{", check=False)
    assert (done.returncode, done.stderr.count("\n")) == (1, 1)
