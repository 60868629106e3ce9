"""The checks of Copilot CLI, as `hookd doctor` asks for them."""

from collections.abc import Iterator
from typing import Any

from hookd.clients.checks import Result, fail
from hookd.clients.copilot.registration import HOME_VARIABLE, NAME
from hookd.clients.jsonc import values_in
from hookd.clients.probes import Answer
from hookd.clients.switches import is_recorded, recorded_files
from hookd.clients.usual_checks import UsualChecks
from hookd.model.paths import is_within, parent
from hookd.store.installed import wrapper

PROJECT_HOOKS = "/.github/hooks/"
SYSTEM_FOLDER = "/usr"  # which the sandbox shows by itself


class CopilotChecks(UsualChecks):
    def answer_in(self, reply: Any) -> Answer:
        return Answer(reply.get("permissionDecision", ""), reply.get("permissionDecisionReason", ""))

    def hooks(self) -> Iterator[Result]:
        yield from super().hooks()
        host = self.host
        written, loaded = recorded_files(NAME, host), str(self.installer.user_file(host.places))
        if written and not (is_recorded(loaded, NAME, host) or any(PROJECT_HOOKS in path for path in written)):
            fix = f"Check {HOME_VARIABLE}. If it is right: {self.reinstall}"
            yield fail(f"Copilot CLI does not load {host.show(written[0])} here", fix)
        for path in host.client.settings_files(host):
            sandbox = values_in(host.text_at(path)).get("sandbox")
            if isinstance(sandbox, dict) and sandbox.get("enabled") and (hidden := self._hidden_by(sandbox)):
                problem = f"in {host.show(path)}, the sandbox hides hookd from its hooks, so calls are refused"
                yield fail(problem, f"Switch it off, or under `sandbox.userPolicy.filesystem` add {', '.join(hidden)}.")

    def _hidden_by(self, sandbox: dict[str, Any]) -> list[str]:
        """The folders that an entry needs and cannot see, each with the list that it belongs in."""
        if not (record := self.record):
            return []
        opened = [SYSTEM_FOLDER]
        match sandbox:
            case {"userPolicy": {"filesystem": dict(lists)}}:
                listed = (lists.get(key) for key in ("readonlyPaths", "readwritePaths"))
                opened += (str(path) for paths in listed if isinstance(paths, list) for path in paths)
        to_read = (
            str(wrapper.path(self.host.places).parent),
            self.host.places.data,
            parent(parent(record.interpreter)),
        )
        needed = dict.fromkeys(to_read, "readonlyPaths") | {parent(record.daemon.socket): "readwritePaths"}
        return [
            f"{folder} to `{key}`"
            for folder, key in needed.items()
            if not any(is_within(folder, self.host.resolve(path, self.root)) for path in opened)
        ]


checks_for = CopilotChecks
