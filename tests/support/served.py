"""The daemon's service in the test's own process: real scans, state and programs, but no socket and no shim."""

import asyncio
import json

import pytest

from hookd.config.records import load_trust, save_trust
from hookd.config.rules import approvals_needed
from hookd.journal import detector, journal, tracker
from hookd.server.service import Service
from tests.support.installed import Reply

# They are raised, or else a busy machine would decide a test. One that is about a limit sets it again.
TIME_LIMITS = (
    (journal, "WAIT_SECONDS"),
    (journal, "READ_ONLY_WAIT_SECONDS"),
    (tracker, "STARTING_SECONDS"),
    (tracker, "RESUMING_SECONDS"),
    (detector, "SCAN_SECONDS"),
)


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
    for module, name in TIME_LIMITS:
        monkeypatch.setattr(module, name, 30)
    with asyncio.Runner() as runner:
        served = Served(lab, runner)
        yield served
        runner.run(served.service.close())
