"""OpenCode. Its settings go in a variable, so that those in ~/.config/opencode stay the user's."""

import json

from tests.support.agents.agent import Agent
from tests.support.agents.steps import Edit, Patch, Read, Shell, Write
from tests.support.scripted import npm
from tests.support.scripted.session import API_KEY, MODEL_URL

VERSION = "1.19.5"
PACKAGE = f"opencode-{npm.PLATFORM}"
PROVIDER = {
    "npm": "@ai-sdk/anthropic",
    "options": {"baseURL": f"{MODEL_URL}/v1", "apiKey": API_KEY},
    "models": {"scripted": {}, "gpt-5": {}},
}
SETTINGS = {
    "provider": {"mock": PROVIDER},
    "enabled_providers": ["mock"],
    "autoupdate": False,
    "snapshot": False,
    "lsp": False,
}
LOCK_FILE = {"packages": {"": {"dependencies": {"@opencode-ai/plugin": VERSION}}}}


class OpenCode(Agent):
    name = "opencode"
    unattended = ("--auto",)
    has_patch = True

    def program(self):
        return npm.install(f"opencode-{VERSION}", f"{PACKAGE}@{VERSION}") / PACKAGE / "bin/opencode"

    def command(self, prompt, patch):
        model = "mock/gpt-5" if patch else "mock/scripted"
        return [self.program(), "run", prompt, "--model", model, "--title", "Script", "--format", "json"]

    def configure(self, home):
        # Without these it tries to install a package at every start, and may exit with a lock that stalls the next.
        folder = home / ".config/opencode"
        (folder / "node_modules").mkdir(parents=True, exist_ok=True)
        (folder / "package-lock.json").write_text(json.dumps(LOCK_FILE))
        return {
            "OPENCODE_CONFIG_CONTENT": json.dumps(SETTINGS),
            "OPENCODE_DISABLE_MODELS_FETCH": "1",
            "OPENCODE_DISABLE_DEFAULT_PLUGINS": "1",
            "npm_config_offline": "true",  # Otherwise the start waits for the registry.
        }

    def tool_call(self, step, project):
        match step:
            case Shell(command, folder):
                return "bash", {"command": command} | ({"workdir": folder} if folder else {})
            case Read(path):
                return "read", {"filePath": path}
            case Write(path, text):
                return "write", {"filePath": path, "content": text}
            case Edit(path, old, new):
                return "edit", {"filePath": path, "oldString": old, "newString": new}
            case Patch():
                return "apply_patch", {"patchText": step.text}
