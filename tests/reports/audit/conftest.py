import json
import os
from functools import partial
from unittest import mock

import pytest
from click.testing import CliRunner

from hookd.cli.audit import audit as command
from tests.support.transcripts import Transcript


@pytest.fixture
def new(lab):
    """Starts a transcript, by default in the project."""
    return partial(Transcript, lab.path, cwd=lab.project)


@pytest.fixture
def audit(lab, monkeypatch):
    """`hookd audit --json` in this process."""
    monkeypatch.chdir(lab.project)

    def run(*arguments):
        with mock.patch.dict(os.environ, lab.env, clear=True):
            result = CliRunner().invoke(command, ["--json", *map(str, arguments)], catch_exceptions=False)
        report = json.loads(result.stdout)
        assert not any(period["unjudged"] for period in report["periods"])
        return report

    return run


@pytest.fixture
def refused(audit):
    """Such as {"frozen deny": 2}."""

    def run(*arguments):
        rules, decisions = audit(*arguments)["periods"][0]["refusals"], ("deny", "ask", "afterwards", "warn")
        return {
            f"{rule['rule']} {decision}": rule[decision] for rule in rules for decision in decisions if rule[decision]
        }

    return run
