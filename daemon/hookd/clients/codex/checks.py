"""The checks of Codex, as `hookd doctor` asks for them."""

import shutil
from collections.abc import Iterator
from typing import Any

from hookd.clients.checks import Result, fail
from hookd.clients.codex.trust import table
from hookd.clients.probes import Answer, run_entry
from hookd.clients.usual_checks import UsualChecks
from hookd.model.errors import HookdError


class CodexChecks(UsualChecks):
    def answer_in(self, reply: Any) -> Answer:
        specific = table(reply, "hookSpecificOutput")
        return Answer(specific.get("permissionDecision", ""), specific.get("permissionDecisionReason", ""))

    def probes(self) -> Iterator[Result]:
        yield from super().probes()
        if problem := self._fault_of_shell():
            fix = "Mend the file that it reads first: the one that `BASH_ENV` names, or ~/.zshenv."
            yield fail(f"the shell that runs Codex's hooks {problem}", fix)

    def _fault_of_shell(self) -> str:
        """Codex runs each entry in the user's shell, and takes a reply with any text ahead of it for a pass."""
        shell = self.host.environment.get("SHELL", "")
        shell = shell if shell.endswith(("/bash", "/zsh")) else shutil.which("bash") or "/bin/sh"
        try:
            noise = run_entry([shell, "-c", ":"], self.host.environment, b"").strip()
        except HookdError as error:
            return str(error)
        return f"prints {noise[:80]!r} as it starts, so Codex ignores every refusal" if noise else ""


checks_for = CodexChecks
