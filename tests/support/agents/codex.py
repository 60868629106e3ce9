"""Codex CLI. Its settings go on the command line, so that config.toml stays the user's."""

import json
import shlex
import subprocess
import threading
from contextlib import contextmanager

from tests.support.agents.agent import Agent
from tests.support.agents.steps import Patch, Read, Shell
from tests.support.scripted import npm
from tests.support.scripted.isolation import isolated
from tests.support.scripted.session import API_KEY, MODEL_URL, process_group

VERSION = "0.177.4"
QUIET = {
    "analytics.enabled": False,
    "check_for_update_on_startup": False,
    "features.plugins": False,
    "features.shell_snapshot": False,
    "allow_login_shell": False,
}
PROVIDER = {
    "model_provider": "scripted",
    "model_providers.scripted.name": "scripted",
    "model_providers.scripted.base_url": f"{MODEL_URL}/v1",
    "model_providers.scripted.env_key": "SCRIPTED_API_KEY",
    "model_providers.scripted.wire_api": "responses",
}


class Codex(Agent):
    name = "codex"
    unattended = ("--sandbox", "danger-full-access")  # A refusal is then the hook's, and never the sandbox's.
    has_patch = only_patch = True

    def program(self):
        modules = npm.install(f"codex-{VERSION}", f"@openai/codex@{VERSION}-{npm.PLATFORM}")
        return next(modules.glob("@openai/codex/vendor/*/bin/codex"))

    def command(self, prompt, patch):
        return [self.program(), "exec", *_overrides(QUIET | PROVIDER), "--skip-git-repo-check", prompt]

    def configure(self, home):
        (home / ".codex").mkdir(exist_ok=True)
        return {"SCRIPTED_API_KEY": API_KEY}

    def tool_call(self, step, project):
        match step:
            case Shell(command, folder):
                return "exec_command", {"cmd": command} | ({"workdir": folder} if folder else {})
            case Read(path):
                return "exec_command", {"cmd": shlex.join(["cat", str(path)])}
            case Patch():
                return "apply_patch", step.text

    def hooks(self, home, project):
        """Those that Codex finds."""
        with self._app_server(home, project) as ask:
            return ask("hooks/list", cwds=[str(project)])["data"][0]["hooks"]

    def trust(self, home, project):
        """Approve the hooks as they now are, as the user does in /hooks."""
        with self._app_server(home, project) as ask:
            (listing,) = ask("hooks/list", cwds=[str(project)])["data"]
            state = {hook["key"]: {"trusted_hash": hook["currentHash"]} for hook in listing["hooks"]}
            ask("config/batchWrite", edits=[{"keyPath": "hooks.state", "value": state, "mergeStrategy": "upsert"}])

    @contextmanager
    def _app_server(self, home, project, timeout=60):
        """A function that sends one request to `codex app-server`, and returns the result."""
        command = isolated([self.program(), "app-server", *_overrides(QUIET)])
        streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
        with process_group(command, cwd=project, env=self.environment(home), **streams) as server:

            def ask(method, **params):
                print(json.dumps({"id": method, "method": method, "params": params}), file=server.stdin, flush=True)
                reply = next((reply for reply in map(json.loads, server.stdout) if reply.get("id") == method), {})
                assert "result" in reply, f"{method} failed: {reply}"
                return reply["result"]

            deadline = threading.Timer(timeout, server.kill)
            deadline.start()
            try:
                ask("initialize", clientInfo={"name": "tests", "version": "1"})
                yield ask
            finally:
                deadline.cancel()
            server.kill()


def _overrides(settings):
    return [word for key, value in settings.items() for word in ("-c", f"{key}={json.dumps(value)}")]
