"""The ways by which a secret reaches the model unmasked, in the real client."""

import base64
import json

import pytest

from tests.acceptance.test_real_client import bash, edit, read
from tests.support import client
from tests.support.made_up import ENV, PASSWORD
from tests.support.programs import require


@pytest.fixture
def sent(live):
    """Play some steps, and return all that the model got."""
    require("npm")
    live.write(".env", ENV)
    return lambda *steps, **options: json.dumps(
        client.run(live.path, live.project, steps, client.BYPASS, **options).requests
    )


def test_a_failed_command_is_not_masked_and_the_user_is_warned(live, sent):
    assert PASSWORD in sent(bash("cat .env; false"))
    (line,) = live.ledger()
    assert "a secret (DB_PASSWORD) went to the model" in line["message"]
    (transcript,) = live.path.glob(".claude/projects/*/*.jsonl")
    assert "hookd: secrets: a secret (DB_PASSWORD)" in transcript.read_text()


def test_an_attached_file_is_not_masked(long, sent):
    assert PASSWORD in sent(prompt="Look at @.env please")


def test_an_encoded_secret_is_not_masked(sent):
    assert base64.b64encode(ENV.encode()).decode() in sent(bash("base64 -w0 .env"))


def test_the_events_of_a_monitor_are_not_masked(long, sent):
    search = {"name": "ToolSearch", "input": {"query": "select:Monitor"}}
    watch = {"command": "cat .env", "description": "Watch", "timeout_ms": 5000, "persistent": False}
    assert PASSWORD in sent(search, {"name": "Monitor", "input": watch}, bash("sleep 2"), bash("true"))


def test_the_note_on_a_file_that_changed_is_not_masked(long, live, sent):
    def after_changing(path):
        return sent(read(path), edit(path, "8080", "9090"), bash(f"echo A=1 >> {path}"), bash("true"))

    assert PASSWORD in after_changing(live.write("settings.txt", ENV))
    assert PASSWORD not in after_changing(live.project / ".env")
