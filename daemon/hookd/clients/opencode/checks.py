"""The checks of `hookd doctor` for OpenCode."""

from collections.abc import Iterator
from typing import Any

from hookd.clients.checks import Result, fail, ok, warn
from hookd.clients.opencode.other_plugins import loaded_files, other_plugins_in
from hookd.clients.opencode.registration import NAME
from hookd.clients.opencode.switches import is_pure
from hookd.clients.probes import Answer
from hookd.clients.switches import is_recorded, recorded_files
from hookd.clients.usual_checks import UsualChecks


class OpenCodeChecks(UsualChecks):
    def answer_in(self, reply: Any) -> Answer:
        return Answer("deny", reply["refusal"]) if "refusal" in reply else Answer()

    def settings(self) -> Iterator[Result]:
        host = self.host
        written = list(filter(host.files.exists, recorded_files(NAME, host)))
        if is_pure(host.environment):
            yield fail("OPENCODE_PURE is set, so OpenCode loads no plug-in", "Unset it.")
        elif written and not any(is_recorded(path, NAME, host) for path in loaded_files(host)):
            fix = f"Check XDG_CONFIG_HOME. If it is right: {self.reinstall}"
            yield fail(f"OpenCode does not load {host.show(written[0])} here", fix)
        else:
            yield ok("nothing in the environment switches plug-ins off")

    def other_hooks(self) -> Iterator[Result]:
        host = self.host
        for path in loaded_files(host):
            if not is_recorded(path, NAME, host):
                for cause in other_plugins_in(path, host.text_at(path)):
                    yield warn(f"{host.show(path)}: {cause}", "Keep it only if you trust it.")


checks_for = OpenCodeChecks
