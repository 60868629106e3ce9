"""The checks of Copilot CLI, as `hookd doctor` asks for them."""

from collections.abc import Iterator
from typing import Any

from hookd.clients.checks import Checks, Result, fail
from hookd.clients.copilot.switches import values_in
from hookd.clients.probes import Answer
from hookd.clients.usual_checks import UsualChecks
from hookd.host import Host


class CopilotChecks(UsualChecks):
    def answer_in(self, reply: Any) -> Answer:
        return Answer(reply.get("permissionDecision", ""), reply.get("permissionDecisionReason", ""))

    def settings(self) -> Iterator[Result]:
        host = self.host
        yield from super().settings()
        for path in host.client.settings_files(host):
            match values_in(host.files.read_text(host.files.resolve(path)) or ""):
                case {"sandbox": {"enabled": True}}:
                    problem = (
                        f"in {host.show(path)}, `sandbox.enabled` hides hookd from its hooks, so writes are refused"
                    )
                    yield fail(problem, "Switch the sandbox off.")


def checks_for(host: Host, settings_file: str | None) -> Checks:
    return CopilotChecks(host, settings_file)
