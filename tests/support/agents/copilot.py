"""GitHub Copilot CLI, in the offline mode that needs no account."""

import subprocess
import tempfile
from pathlib import Path

from tests.support.agents.agent import Agent
from tests.support.agents.steps import Edit, Patch, Read, Shell, Write
from tests.support.scripted import npm
from tests.support.scripted.isolation import isolated
from tests.support.scripted.session import API_KEY, MODEL_URL

VERSION = "1.0.102"
PACKAGE = f"@github/copilot-{npm.PLATFORM}"


class Copilot(Agent):
    name = "copilot"
    unattended = ("--allow-all-tools", "--allow-all-paths")
    has_patch = True

    def program(self):
        return self._modules() / PACKAGE / "copilot"

    def command(self, prompt, patch):
        model = "gpt-5.4" if patch else "scripted"
        return [self.program(), "-p", prompt, "--model", model, "--no-auto-update", "--stream", "off"]

    def configure(self, home):
        return _offline(self._modules()) | {
            "COPILOT_PROVIDER_BASE_URL": f"{MODEL_URL}/v1",
            "COPILOT_PROVIDER_WIRE_API": "responses",
            "COPILOT_PROVIDER_API_KEY": API_KEY,
        }

    def tool_call(self, step, project):
        match step:
            case Shell():
                return "bash", {"command": step.with_cd(), "description": "Run."}
            case Read(path):
                return "view", {"path": Path(project, path)}
            case Write(path, text):
                return "create", {"path": Path(project, path), "file_text": text}
            case Edit(path, old, new):
                return "edit", {"path": Path(project, path), "old_str": old, "new_str": new}
            case Patch():
                return "apply_patch", step.text

    def _modules(self):
        return npm.install(f"copilot-{VERSION}", f"{PACKAGE}@{VERSION}", then=_unpack)


def _offline(modules):
    return {
        "COPILOT_OFFLINE": "true",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_PKG_CACHE_HOME": str(modules.with_name("unpacked")),
    }


def _unpack(modules):
    """The client unpacks itself on its first start. Done here, that is not repeated in every home."""
    with tempfile.TemporaryDirectory() as home:
        command = isolated([modules / PACKAGE / "copilot", "--help"])
        env = {"HOME": home, "PATH": "/usr/bin:/bin", **_offline(modules)}
        subprocess.run(command, cwd=home, env=env, stdout=subprocess.DEVNULL, check=True, timeout=120)
