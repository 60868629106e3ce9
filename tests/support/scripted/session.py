"""One run of a client against the scripted model.

Where the system allows it, this file runs again in a network namespace of its own, so that the client can reach
nothing but the model.
"""

import json
import os
import signal
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE

from tests.support.scripted.isolation import isolated
from tests.support.scripted.script import Call, Script
from tests.support.scripted.server import serve

API_KEY = "made-up-key"
MODEL_URL = "<model-url>"  # In a client's arguments and variables, this stands for the server that is yet to start.
ROOT = Path(__file__).parents[3]


@dataclass
class Session:
    """A subagent's calls follow the call that started it, and `requests` are the raw API bodies."""

    calls: list[Call]
    requests: list[dict]
    returncode: int
    stdout: str
    stderr: str

    @property
    def id(self):
        """Only Claude Code and Gemini CLI print it in this form."""
        return json.loads(self.stdout)["session_id"]


def play(command, cwd, steps, *, env, timeout, isolate=True):
    """Run `command` with no variables but `env`, while the model plays `steps`."""
    job = {"command": command, "cwd": os.path.abspath(cwd), "steps": steps, "env": env, "timeout": timeout}
    player = [sys.executable, "-E", "-m", __name__]
    done = subprocess.run(
        isolated(player) if isolate else player,
        cwd=ROOT,
        input=json.dumps(job, default=os.fspath),
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    return Session(**{**seen, "calls": [Call(**call) for call in seen["calls"]]})


@contextmanager
def process_group(command, **options):
    """A process whose whole group is killed if the block fails."""
    with subprocess.Popen(command, text=True, start_new_session=True, **options) as process:
        try:
            yield process
        except BaseException:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            raise


def _play(command, cwd, steps, env, timeout):
    script = Script(steps, lambda before: subprocess.run(before, shell=True, cwd=cwd, env=env, stdout=sys.stderr))
    url = serve(script)
    command = [word.replace(MODEL_URL, url) for word in command]
    client_env = {name: value.replace(MODEL_URL, url) for name, value in env.items()}
    with process_group(command, cwd=cwd, env=client_env, stdin=DEVNULL, stdout=PIPE, stderr=PIPE) as client:
        try:
            stdout, stderr = client.communicate(timeout=timeout)
        except subprocess.TimeoutExpired as late:
            late.add_note(f"calls: {script.calls}\nstdout: {late.stdout}\nstderr: {late.stderr}")
            raise
    return Session(script.calls, script.requests, client.returncode, stdout, stderr)


if __name__ == "__main__":
    json.dump(asdict(_play(**json.load(sys.stdin))), sys.stdout)
