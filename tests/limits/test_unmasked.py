"""The ways by which a secret reaches the model unmasked, in the real client."""

import base64
import json

import pytest

from tests.acceptance.test_real_client import bash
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


def test_an_attached_file_is_not_masked(sent):
    assert PASSWORD in sent(prompt="Look at @.env please")


def test_an_encoded_secret_is_not_masked(sent):
    assert base64.b64encode(ENV.encode()).decode() in sent(bash("base64 -w0 .env"))
