"""The checks of Codex, as `hookd doctor` asks for them."""

from typing import Any

from hookd.clients.checks import Checks
from hookd.clients.codex.trust import table
from hookd.clients.probes import Answer
from hookd.clients.usual_checks import UsualChecks
from hookd.host import Host


class CodexChecks(UsualChecks):
    def answer_in(self, reply: Any) -> Answer:
        specific = table(reply, "hookSpecificOutput")
        return Answer(specific.get("permissionDecision", ""), specific.get("permissionDecisionReason", ""))


def checks_for(host: Host, settings_file: str | None) -> Checks:
    return CodexChecks(host, settings_file)
