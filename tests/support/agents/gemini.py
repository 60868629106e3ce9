"""Gemini CLI."""

import json
from pathlib import Path

from tests.support.agents.agent import Agent
from tests.support.agents.steps import Edit, Read, Shell, Write
from tests.support.scripted import npm
from tests.support.scripted.session import API_KEY, MODEL_URL

VERSION = "0.72.0"
NODE_VERSION = "22.24.0"  # The client needs Node 20, and Debian 12 has 18. From 22 on, Node can cache compiled code.
MODEL = "gemini-2.5-pro"  # With a model named, the client does not ask which to use.
SETTINGS = {
    "security": {"auth": {"selectedType": "gemini-api-key"}},
    "privacy": {"usageStatisticsEnabled": False},
    "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
    "model": {"disableLoopDetection": True},  # Otherwise a script stalls after 30 turns.
}


class Gemini(Agent):
    name = "gemini"
    unattended = ("--approval-mode", "yolo")

    def program(self):
        packages = f"@google/gemini-cli@{VERSION}", f"node-{npm.PLATFORM}@{NODE_VERSION}"
        return npm.install(f"gemini-{VERSION}", *packages) / ".bin/gemini"

    def command(self, prompt, patch):
        program = self.program()
        return [program.with_name("node"), program, "-p", prompt, "-m", MODEL, "--output-format", "json"]

    def configure(self, home):
        # The client skips a system layer that root does not own, so the settings join the user's.
        _add_defaults(home / ".gemini/settings.json", SETTINGS)
        return {
            "GEMINI_API_KEY": API_KEY,
            "GOOGLE_GEMINI_BASE_URL": MODEL_URL,
            "GEMINI_CLI_SYSTEM_DEFAULTS_PATH": f"{home}/gemini-defaults.json",
            "GEMINI_CLI_SYSTEM_SETTINGS_PATH": f"{home}/gemini-system.json",
            "GEMINI_CLI_NO_RELAUNCH": "1",
            "NODE_COMPILE_CACHE": str(self.program().parents[2] / "compiled"),
        }

    def tool_call(self, step, project):
        match step:
            case Shell(command, folder):
                return "run_shell_command", {"command": command} | ({"dir_path": folder} if folder else {})
            case Read(path):
                return "read_file", {"file_path": path}
            case Write(path, text):
                return "write_file", {"file_path": path, "content": text}
            case Edit(path, old, new):
                return "replace", {"file_path": path, "old_string": old, "new_string": new, "instruction": "Edit."}

    def trust(self, home, project):
        """Trust the folder. In any other, `gemini -p` ends at once with status 55."""
        _add_defaults(Path(home, ".gemini/trustedFolders.json"), {str(project): "TRUST_FOLDER"})


def _add_defaults(path, defaults):
    """Add to a JSON file the keys that it lacks."""
    path.parent.mkdir(exist_ok=True)
    current = json.loads(path.read_text()) if path.exists() else {}
    if (merged := _with_defaults(current, defaults)) != current:
        path.write_text(json.dumps(merged, indent=2))


def _with_defaults(value, defaults):
    if not isinstance(value, dict):
        return value
    return value | {key: _with_defaults(value.get(key, default), default) for key, default in defaults.items()}
