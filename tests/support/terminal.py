"""The real client's interactive UI, in tmux, with the scripted model of `client`.

    with open_terminal(home, project) as terminal:
        terminal.prompt([{"name": "Bash", "input": {"command": "touch a"}}])
        terminal.answer(YES)
        terminal.wait_until_idle()

The model and the tmux server run in a child process, which has a network namespace of its own where the system allows
it. The child reads the model's next steps from its stdin. Keys and the screen go through tmux's socket.
"""

import json
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

from tests.support import client
from tests.support.scripted.isolation import isolated
from tests.support.scripted.script import Script
from tests.support.scripted.server import serve

YES, NO, ESCAPE = ("Enter",), ("Up", "Enter"), ("Escape",)
QUESTION = "Do you want to"
TIMEOUT_SECONDS = 60


def _wait_until(is_true, describe=str):
    deadline = time.monotonic() + TIMEOUT_SECONDS
    while not is_true():
        assert time.monotonic() < deadline, describe()
        time.sleep(0.05)


class Terminal:
    def __init__(self, socket, model):
        self._socket, self._model = socket, model
        self._turns = 0

    @property
    def screen(self):
        """All that has been shown and not erased, on one line, so that it does not matter where the text wraps."""
        return " ".join(self._tmux("capture-pane", "-p", "-S", "-").split())

    def wait_for(self, text):
        _wait_until(lambda: text in self.screen, lambda: f"no {text!r} in: {self.screen}")

    def press(self, *keys):
        for key in keys:
            self._tmux("send-keys", key)
            time.sleep(0.1)  # Keys that arrive together count as a paste.

    def prompt(self, steps):
        """Begin a turn, in which the model plays `steps`."""
        self._turns += 1
        print(json.dumps({"steps": steps, "last_words": self._last_words}), file=self._model.stdin, flush=True)
        self._model.stdout.readline()
        self._enter(f"Begin turn {self._turns}.")

    def answer(self, keys):
        """Wait for a permission prompt and answer it. Returns the screen with the question."""
        self.wait_for(QUESTION)
        time.sleep(0.5)  # The client ignores keys that come as the prompt opens.
        asked = self.screen
        self.press(*keys)
        _wait_until(lambda: self.screen != asked, lambda: asked)
        return asked

    def wait_until_idle(self):
        """For a turn that is not interrupted."""
        self.wait_for(self._last_words)

    def shell(self, command):
        """Start a person's own `!` command."""
        self.press("!")
        self._enter(command)

    @property
    def _last_words(self):
        return f"End of turn {self._turns}."

    def _enter(self, text):
        self._tmux("send-keys", "-l", "--", text)
        self.wait_for(text)
        self.press("Enter")

    def _tmux(self, *arguments):
        command = ["tmux", "-u", "-S", self._socket, *arguments]
        return subprocess.run(
            command, env={"PATH": "/usr/local/bin:/usr/bin:/bin"}, capture_output=True, text=True
        ).stdout


@contextmanager
def open_terminal(home, cwd, arguments=client.ACCEPT_EDITS, *, env=None):
    """Start the client in `cwd`. User settings come from the throwaway folder `home`."""
    environment = client.environment_for(home) | {"LANG": "C.UTF-8"} | (env or {})
    _skip_first_run_dialogs(home, cwd)
    socket = f"{home}/tmux"
    job = {"command": [str(client.claude_program()), *arguments], "cwd": str(cwd), "socket": socket, "env": environment}
    command = isolated([sys.executable, "-m", __name__, json.dumps(job)])
    root = Path(__file__).parents[2]
    with subprocess.Popen(command, cwd=root, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as model:
        terminal = Terminal(socket, model)
        terminal.wait_for("\N{HEAVY RIGHT-POINTING ANGLE QUOTATION MARK ORNAMENT}")
        yield terminal


def _skip_first_run_dialogs(home, cwd):
    answers = {
        "hasCompletedOnboarding": True,
        "bypassPermissionsModeAccepted": True,
        "theme": "dark",
        "customApiKeyResponses": {"approved": [client.API_KEY], "rejected": []},
        "projects": {str(cwd): {"hasTrustDialogAccepted": True}},
    }
    Path(home, ".claude/.claude.json").write_text(json.dumps(answers))


def _play(command, cwd, socket, env):
    """Runs until stdin closes, and takes the client with it."""
    script = Script([], prepare=None)
    tmux = ["tmux", "-u", "-f", "/dev/null", "-S", socket]
    start = [*tmux, "new-session", "-d", "-x", "200", "-y", "150", "-c", cwd, "-P", "-F", "#{pane_pid}", *command]
    pid = int(
        subprocess.run(
            start, env=env | {"ANTHROPIC_BASE_URL": serve(script)}, stdout=subprocess.PIPE, check=True
        ).stdout
    )
    try:
        for line in sys.stdin:
            script.go_on_with(**json.loads(line))
            print(flush=True)
    finally:
        subprocess.run([*tmux, "kill-server"], env=env)
        # The client still writes into the home as it ends.
        _wait_until(lambda: not Path(f"/proc/{pid}/cwd").exists())


if __name__ == "__main__":
    _play(**json.loads(sys.argv[1]))
