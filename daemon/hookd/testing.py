"""A kit for testing policies: the daemon's pipeline in a throwaway project and home. No command is ever run.

with Project("[no-print]", plugins=["no_print.py"]) as project:
    assert project.write("app.py", "print(1)").rules == ["no-print"]
    assert project.bash("cat app.py").decision == "pass"
"""

import asyncio
import json
import math
import os
import subprocess
import tempfile
import uuid
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

from hookd import clients
from hookd.config.layers import Layers
from hookd.config.notices import describe_fault
from hookd.config.records import load_trust, save_trust
from hookd.config.rules import approvals_needed
from hookd.engine.verdict import Verdict
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.journal.journal import Journal
from hookd.model.findings import Decision, Finding, strictest
from hookd.model.places import PLUGIN_FOLDER, PROFILE_NAME, Places
from hookd.pipeline.pipeline import Pipeline
from hookd.pipeline.recorder import Recorder
from hookd.pipeline.runner import InlineRunner
from hookd.store.store import Store

__all__ = ["Project", "Result"]


@dataclass(frozen=True)
class Result:
    """What hookd said before a call and after it."""

    before: list[Finding]
    after: list[Finding]
    contexts: list[str]

    @property
    def findings(self) -> list[Finding]:
        return self.before + self.after

    @property
    def decision(self) -> str:
        """The strictest: deny, ask, warn or pass."""
        return str(strictest(self.findings) or "pass")

    @property
    def rules(self) -> list[str]:
        return sorted({finding.rule for finding in self.findings})

    @property
    def message(self) -> str:
        return "\n".join(finding.message for finding in self.findings)


class Project:
    """A git repository with a trusted profile, and one session in it. A faulty profile raises `ValueError`."""

    def __init__(
        self, profile: str = "", *, files: Mapping[str, str] = {}, plugins: Iterable[str | os.PathLike[str]] = ()
    ) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="hookd-")
        self.home = Path(self._folder.name).resolve()
        self.path = self.home / "project"
        self._environment = {"HOME": str(self.home), "PATH": os.environ.get("PATH", os.defpath)}
        self._places = Places.from_environment(self._environment)
        self._settings = Layers(self._places)
        self._store = Store(clients.client(), self._places)
        self._journal = Journal(self._places, self._settings)
        self._loop = asyncio.Runner()
        self._pipeline = Pipeline(
            self._places,
            InlineRunner(self._settings),
            self._store.sessions,
            self._journal,
            Recorder(self._store, self._settings),
        )
        try:
            sources = {f"{PLUGIN_FOLDER}/{path.name}": path.read_text("utf-8") for path in map(Path, plugins)}
            self._put({PROFILE_NAME: profile, **sources, **files})
            subprocess.run(["git", "init", "--quiet", self.path], env=self._environment, check=True)
            self._trust()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._loop.run(self._journal.close())
        self._loop.close()
        self._store.close()
        self._folder.cleanup()

    def bash(self, command: str, *, leaves: Mapping[str, str | None] = {}) -> Result:
        """`leaves` stands for running it: the new text of each file, or None for one that is gone."""
        return self.call("Bash", {"command": command}, leaves=leaves)

    def read(self, name: str) -> Result:
        return self.call("Read", {"file_path": str(self.path / name)})

    def write(self, name: str, text: str) -> Result:
        """Like `edit`, it reads an existing file first."""
        if (self.path / name).exists():
            self.read(name)
        return self.call("Write", {"file_path": str(self.path / name), "content": text}, leaves={name: text})

    def edit(self, name: str, old: str, new: str) -> Result:
        text = (self.path / name).read_text("utf-8")
        if old not in text:
            raise ValueError(f"{name} does not hold {old!r}")
        self.read(name)
        change = {"file_path": str(self.path / name), "old_string": old, "new_string": new}
        return self.call("Edit", change, leaves={name: text.replace(old, new, 1)})

    def call(self, tool: str, tool_input: Mapping[str, Any], *, leaves: Mapping[str, str | None] = {}) -> Result:
        """Any tool. A call that gets `deny` or `ask` goes no further, and leaves the files alone."""
        fields = {"tool_name": tool, "tool_input": dict(tool_input), "tool_use_id": uuid.uuid4().hex}
        before = self._send("PreToolUse", fields)
        if before.decision in (Decision.DENY, Decision.ASK):
            return _result(before, Verdict())
        self._put(leaves)
        return _result(before, self._send("PostToolUse", fields | {"tool_response": {}}))

    def event(self, name: str, **fields: Any) -> Result:
        """Any other hook event, such as `event("UserPromptSubmit", prompt="Deploy it")`."""
        return _result(self._send(name, fields), Verdict())

    def _send(self, name: str, fields: Mapping[str, Any]) -> Verdict:
        payload = {"hook_event_name": name, "session_id": "test", "cwd": str(self.path), **fields}
        event = clients.client().decode(json.dumps(payload).encode())
        return self._loop.run(self._pipeline.handle(clients.client(), event, self._environment))

    def _put(self, files: Mapping[str, str | None]) -> None:
        for name, text in files.items():
            path = (self.path / name).resolve()
            if not path.is_relative_to(self.home):
                raise ValueError(f"{name} is outside the throwaway home")
            if text is None:
                path.unlink()
            else:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_text(text, "utf-8")

    def _trust(self) -> None:
        host = Host(clients.client(), self._places, self._environment, str(self.path), Budget(math.inf))
        trust = load_trust(self._places)
        for layer in self._settings.above([host.cwd], host):
            faults = [f"{plugin.name}: {plugin.fault}" for plugin in layer.plugins if plugin.fault]
            if faults := faults + [describe_fault(layer, fault, host) for fault in layer.faults]:
                raise ValueError(faults[0])
            if layer.root == host.cwd:
                trust.profiles[layer.trust_key] = approvals_needed(layer)
        save_trust(self._places, trust)


def _result(before: Verdict, after: Verdict) -> Result:
    contexts = [context.text for context in before.contexts + after.contexts]
    return Result(list(before.findings), list(after.findings), contexts)
