"""The checks of Codex, as `hookd doctor` asks for them."""

from typing import Any

from hookd.clients.codex.trust import table
from hookd.clients.probes import Answer
from hookd.clients.usual_checks import UsualChecks


class CodexChecks(UsualChecks):
    def answer_in(self, reply: Any) -> Answer:
        specific = table(reply, "hookSpecificOutput")
        return Answer(specific.get("permissionDecision", ""), specific.get("permissionDecisionReason", ""))


checks_for = CodexChecks
