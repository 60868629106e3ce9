import json
import uuid

import pytest

from hookd.clients.codex.installer import INSTALLER


class Codex:
    """Sends Codex's events to the service in this process."""

    def __init__(self, served):
        self.served, self.lab = served, served.lab

    def send(self, payload):
        answering = self.served.service.answer(json.dumps(payload).encode(), self.served.environment, entries="codex")
        return json.loads(self.served.run(answering) or b"{}")

    def fire(self, name, **fields):
        return self.send({"session_id": "lab", "cwd": str(self.lab.project), "hook_event_name": name} | fields)

    def begin(self, tool, command, **fields):
        """The reply before a call, and a function that sends the event after it."""
        call = {"tool_name": tool, "tool_input": {"command": command}, "tool_use_id": uuid.uuid4().hex} | fields
        return self.fire("PreToolUse", **call), lambda output="": self.fire("PostToolUse", **call, tool_response=output)

    def refusal(self, command, tool="Bash", **fields):
        """Empty for a call that may run."""
        reply, _ = self.begin(tool, command, **fields)
        return reply.get("hookSpecificOutput", {}).get("permissionDecisionReason", "")

    def run(self, command, **fields):
        """The reply after a command that the test spells out."""
        _, end = self.begin("Bash", command, **fields)
        return end(self.lab.bash(f"cd {fields.get('cwd', '.')}; {command}"))


@pytest.fixture
def codex(served):
    return Codex(served)


@pytest.fixture
def hooks_file(lab):
    """The user's, with hookd's entries."""
    path = INSTALLER.user_file(lab.places)
    path.parent.mkdir()
    path.write_bytes(INSTALLER.read(path, None).with_hookd(None))
    return path
