"""The daemon's service in the test's own process: real scans, state and programs, but no socket and no shim."""

import asyncio
import json

import pytest

from hookd.config.records import load_trust, save_trust
from hookd.config.rules import approvals_needed
from hookd.journal import journal
from hookd.server.service import Service
from tests.support.installed import Reply


class Served:
    def __init__(self, lab, runner):
        self.lab = lab
        self.service = Service(lab.places)
        self.run = runner.run
        self.environment = {"PATH": f"{lab.path}/bin:{lab.env['PATH']}"}
        lab.send = lambda event: self.run(self.answer(event))

    async def answer(self, event):
        return Reply(0, (await self.service.answer(json.dumps(event).encode(), self.environment)).decode(), "")

    def fire(self, name, **fields):
        return self.lab.send(self.lab.event(name, **fields))

    def program(self, name, script):
        """A shell script on the session's PATH."""
        self.lab.write(f"../bin/{name}", f"#!/bin/sh\n{script}\n").chmod(0o755)

    def trusted(self, profile, folder="."):
        path = self.lab.write(f"{folder}/.hookd.toml", profile)
        record = load_trust(self.lab.places)
        for layer in self.lab.layers.above([str(path.parent)], self.lab.host()):
            record.profiles[layer.trust_key] = approvals_needed(layer)
        save_trust(self.lab.places, record)


def context_of(reply):
    return reply.json.get("hookSpecificOutput", {}).get("additionalContext", "")


@pytest.fixture
def served(lab, monkeypatch):
    monkeypatch.setattr(journal, "READ_ONLY_WAIT_SECONDS", journal.WAIT_SECONDS)  # or a busy machine would decide
    with asyncio.Runner() as runner:
        served = Served(lab, runner)
        yield served
        runner.run(served.service.close())
