"""What `hookd doctor` checks for Gemini CLI."""

from collections.abc import Iterator
from typing import Any

from hookd.clients.checks import Result, Status, fail
from hookd.clients.gemini import settings
from hookd.clients.gemini.switches import CLIENT_VARIABLES, SWITCHES, harmful_among
from hookd.clients.probes import Answer
from hookd.clients.usual_checks import UsualChecks
from hookd.model.paths import child, upwards


class GeminiChecks(UsualChecks):
    def answer_in(self, reply: Any) -> Answer:
        return Answer(reply.get("decision", ""), reply.get("reason", ""))

    def settings(self) -> Iterator[Result]:
        usual, own = list(super().settings()), [*self._env_file(), *self._variables()]
        yield from (result for result in usual if not (own and result.status is Status.OK))
        yield from own

    def _env_file(self) -> Iterator[Result]:
        """The client loads only the nearest."""
        host = self.host
        folders = (*upwards(host.cwd), settings.home(host.places))
        paths = (child(folder, name) for folder in folders for name in (".gemini/.env", ".env"))
        if path := next(filter(host.files.exists, paths), None):
            for fault in SWITCHES.faults_beside_entries(path, host.text_at(path)):
                yield fail(f"in {host.show(path)}, {fault.cause}", "Take that variable out of the file.")

    def _variables(self) -> Iterator[Result]:
        """Those that only move the client's files have been followed."""
        patterns = {name: CLIENT_VARIABLES[name] for name in (*settings.DISTRUSTING, "GEMINI_SANDBOX")}
        for name in harmful_among(self.host.environment, patterns):
            yield fail(f"`{name}` in your environment switches hooks off", "Unset it.")


checks_for = GeminiChecks
