"""hookd installed for real in a throwaway home, and called the way Claude Code calls it."""

import json
import os
import signal
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from msgspec.structs import replace

from hookd.clients.claude.folders import config_folder
from hookd.model.places import Places
from hookd.server.finding import find_daemon
from hookd.setup.install.control import terminate
from hookd.store.installed import record, wrapper

HOOKD = Path(sys.executable).with_name("hookd")
SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin"


def user_env(home):
    """An environment that inherits nothing, so that the real home is never touched."""
    folders = {"HOME": str(home), "XDG_RUNTIME_DIR": f"{home}/run", "HOOKD_MANAGED_SETTINGS": f"{home}/managed"}
    return {**folders, "PATH": SYSTEM_PATH, "LANG": "C.UTF-8"}


def wait_until(condition, seconds=20):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.01)
    return result


@dataclass
class Reply:
    """What one run of the shim gave back."""

    returncode: int
    stdout: str
    stderr: str

    @property
    def text(self):
        return self.stdout + self.stderr

    @property
    def json(self):
        return json.loads(self.stdout) if self.stdout else {}

    @property
    def outcome(self):
        """One of deny, ask, block, note, pass and error."""
        if self.returncode:
            return "deny" if self.returncode == 2 else "error"
        specific = self.json.get("hookSpecificOutput", {})
        if decision := specific.get("permissionDecision") or self.json.get("decision"):
            return decision
        return "note" if specific.get("additionalContext") or self.json.get("systemMessage") else "pass"


def answer(command, event, home, env=None):
    done = subprocess.run(
        command,
        input=event if isinstance(event, bytes) else json.dumps(event).encode() + b"\n",
        cwd=home.project,
        env={**home.env, "CLAUDE_PROJECT_DIR": str(home.project), **(env or {})},
        capture_output=True,
        timeout=30,
    )
    return Reply(done.returncode, done.stdout.decode(), done.stderr.decode())


class Home:
    """A user's home. Commands and events run in `project`, which starts out as an empty folder."""

    stand_in = None  # words that `run` uses in place of this environment's `hookd`

    def __init__(self, path, program=HOOKD):
        self.path = Path(path).resolve()
        self.program = program
        self.env = user_env(self.path)
        self.project = self.path / "project"
        self.project.mkdir(parents=True, exist_ok=True)
        (self.path / "run").mkdir(mode=0o700, exist_ok=True)

    @property
    def places(self):
        return Places.from_environment(self.env)

    @property
    def settings(self):
        return Path(config_folder(self.places), "settings.json")

    @property
    def record(self):
        return record.load(self.places)

    @property
    def pid(self):
        """The daemon's, or None when it is stopped."""
        return find_daemon(self.places).pid()

    @property
    def hook_command(self):
        return self.command_of("PreToolUse")

    def command_of(self, event):
        """How Claude Code starts the event's first entry."""
        entry = json.loads(self.settings.read_bytes())["hooks"][event][0]["hooks"][0]
        return [entry["command"], *entry["args"]] if "args" in entry else ["/bin/sh", "-c", entry["command"]]

    def run(self, *arguments, check=True, cwd=None, input=""):
        """Run the `hookd` command."""
        program = self.stand_in if self.stand_in and self.program == HOOKD else [self.program]
        command = [*program, *map(str, arguments)]
        done = subprocess.run(
            command, env=self.env, cwd=cwd or self.project, input=input, capture_output=True, text=True, timeout=60
        )
        assert not (check and done.returncode), done.stdout + done.stderr
        return done

    def event(self, name, tool=None, tool_input=None, **fields):
        call = {"tool_name": tool, "tool_input": tool_input, "tool_use_id": f"toolu_{uuid.uuid4().hex}"}
        return {
            "session_id": "lab",
            "transcript_path": str(self.path / "transcript.jsonl"),
            "cwd": str(self.project),
            "permission_mode": "acceptEdits",
            "hook_event_name": name,
            **(call if tool else {}),
            **fields,
        }

    def send(self, event, env=None):
        """Pass an event, or any bytes, through the registered shim."""
        return answer(self.hook_command, event, self, env)

    def pre(self, tool, tool_input, **fields):
        return self.send(self.event("PreToolUse", tool, tool_input, **fields))

    def post(self, tool, tool_input, tool_response, **fields):
        return self.send(self.event("PostToolUse", tool, tool_input, tool_response=tool_response, **fields))

    def frozen_write(self):
        """An event that only a working daemon answers with `deny`."""
        (self.project / ".hookd.toml").write_text('[frozen]\npaths = ["protected/"]\n')
        return self.event("PreToolUse", "Write", {"file_path": f"{self.project}/protected/new.txt", "content": "x"})

    def rewrite_daemon(self, **fields):
        """Change how the install record says to reach and start the daemon."""
        path = record.record_path(self.places)
        content = json.loads(path.read_bytes())
        content["daemon"].update(fields)
        path.write_text(json.dumps(content))

    def kill_daemon(self):
        pid = self.pid
        os.kill(pid, signal.SIGKILL)
        wait_until(lambda: self.pid != pid)

    def stop_daemon(self):
        """Works whatever a test has done to the package or the record."""
        terminate(record.describe_daemon(self.places))


@contextmanager
def scratch_home(kind=Home, **options):
    """A home with nothing installed. It is outside the temp folders, which policies treat as disposable."""
    with tempfile.TemporaryDirectory(prefix="hookd-test-", dir=Path.home()) as folder:
        home = kind(folder, **options)
        try:
            yield home
        finally:
            home.stop_daemon()


@contextmanager
def installed_home(program=HOOKD):
    with scratch_home(program=program) as home:
        home.run("install")
        yield home


def install_with_removable_python(home):
    """The shim is run by the link that this returns, which stands for a Python that pyenv or brew can take away."""
    home.run("install")
    python = home.path / "python"
    python.symlink_to(home.record.interpreter)
    installed = replace(home.record, interpreter=str(python))
    record.record_path(home.places).write_bytes(installed.encode())
    wrapper.path(home.places).write_bytes(installed.wrapper_script)
    return python
