"""The real Claude Code client, driven by a scripted model on loopback.

    session = run(home, project, [{"name": "Read", "input": {"file_path": "/p/a.py"}}])
    session.calls[0].result, session.calls[0].is_error, session.calls[0].context

A step is one turn of the model: a call, or a list of calls. Besides `name` and `input`, a call may have
`steps` (an Agent call's own script), `before` (a shell command to run in the client's folder just before the
call is sent) and `input_tokens` (the usage to report; a large one forces compaction).

The client inherits no variables and gets a made-up key. Where the system allows it, this file runs again in a
network namespace of its own, so that the client can reach nothing but the scripted model.
"""

import fcntl
import json
import os
import shutil
import signal
import subprocess
import sys
import threading
import time
import uuid
from dataclasses import asdict, dataclass, field
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

VERSION = "2.1.358"
CLIENT_FOLDER = Path(__file__).parents[2] / ".client_cache" / VERSION
API_KEY = "made-up-key"
ACCEPT_EDITS = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
BYPASS = ("--permission-mode", "bypassPermissions")
# The user stays the same inside, so that the shim and a daemon started outside agree on who owns the socket.
ISOLATE = (
    *("unshare", "--net", "--map-root-user", "sh", "-c", 'PATH=$PATH:/usr/sbin:/sbin ip link set lo up && exec "$@"'),
    *("sh", "unshare", f"--map-user={os.geteuid()}", f"--map-group={os.getegid()}"),
)


@dataclass
class Call:
    """A scripted call. `result` is None if none came back, and `context` is the other text that came with it."""

    name: str
    input: dict
    id: str
    result: str | None = None
    is_error: bool = False
    context: list[str] = field(default_factory=list)
    milliseconds: float = 0  # from sending the call to getting its result


@dataclass
class Session:
    """One run of the client. A subagent's calls follow its Agent call, and `requests` are the raw API bodies."""

    calls: list[Call]
    requests: list[dict]
    returncode: int
    stdout: str
    stderr: str

    @property
    def id(self):
        return json.loads(self.stdout)["session_id"]


def run(home, cwd, steps, arguments=ACCEPT_EDITS, *, env=None, prompt="Run the script.", timeout=120, isolate=True):
    """Play `steps` through `claude -p`. User settings come from the throwaway folder `home`."""
    job = {
        "command": [str(claude_program()), "-p", prompt, "--output-format", "json", *map(str, arguments)],
        "cwd": str(cwd),
        "steps": steps,
        "timeout": timeout,
        "env": environment_for(home) | (env or {}),
    }
    command = [*(ISOLATE if isolate and can_isolate() else ()), sys.executable, "-I", __file__]
    done = subprocess.run(command, input=json.dumps(job, default=os.fspath), capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    seen = json.loads(done.stdout)
    return Session(**{**seen, "calls": [Call(**call) for call in seen["calls"]]})


def environment_for(home):
    """All the variables that the client gets. Makes the folders that they name."""
    for folder in (".claude", "tmp"):
        Path(home, folder).mkdir(exist_ok=True)
    return {
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "HOME": str(home),
        "SHELL": "/bin/bash",
        "TMPDIR": f"{home}/tmp",
        "CLAUDE_CONFIG_DIR": f"{home}/.claude",
        "ANTHROPIC_API_KEY": API_KEY,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "IS_SANDBOX": "1",  # Lets root use bypass mode.
    }


@cache
def claude_program():
    """The client, installed from npm on first use."""
    CLIENT_FOLDER.mkdir(parents=True, exist_ok=True)
    with open(CLIENT_FOLDER / "install.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        # The native build is an optional dependency, and needs none of the package's install scripts.
        native = "node_modules/@anthropic-ai/claude-code-*/claude"
        finished = CLIENT_FOLDER / "installed"
        if not finished.exists():
            options = ["--prefix", CLIENT_FOLDER, "--ignore-scripts", "--no-audit", "--no-fund"]
            subprocess.run(["npm", "install", *options, f"@anthropic-ai/claude-code@{VERSION}"], check=True)
            finished.touch()
        return min(CLIENT_FOLDER.glob(native), key=lambda path: "musl" in path.parent.name)


@cache
def can_isolate():
    return bool(shutil.which("unshare")) and subprocess.run([*ISOLATE, "true"], capture_output=True).returncode == 0


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def text_of(content):
    return "\n".join(block.get("text", f"[{block['type']}]") for block in blocks_of(content))


class Script:
    """Chooses the model's next turn, for the main thread or for a subagent."""

    def __init__(self, steps, prepare):
        self.calls, self.requests = [], []
        self._prepare = prepare
        self._awaited = {}
        self._sent = 0.0
        self._subagents = {}  # Each is known by its prompt.
        self._main = self._plan(steps)
        self._last_words = "done"

    def go_on_with(self, steps, last_words):
        """Drop the main thread's remaining turns, and play these."""
        self._main, self._last_words = self._plan(steps), last_words

    def reply(self, request):
        """The content of the next turn, and the input tokens to report."""
        self.requests.append(request)
        messages = request["messages"]
        self._note_results(messages)
        tail = "".join(text_of(message["content"]) for message in messages[-2:] if message["role"] != "assistant")
        if "Respond with TEXT ONLY" in tail and "<summary>" in tail:
            return [{"type": "text", "text": "<summary>Work so far.</summary>"}], 10
        opening = text_of(messages[0]["content"])
        turns = next((turns for prompt, turns in self._subagents.items() if prompt in opening), self._main)
        if not request.get("tools") or not turns:
            return [{"type": "text", "text": self._last_words if request.get("tools") else "done"}], 10
        content, tokens = [], 10
        for step, call in turns.pop(0):
            if "before" in step:
                self._prepare(step["before"])
            tokens = step.get("input_tokens", tokens)
            self._awaited[call.id], self._sent = call, time.perf_counter()
            content.append({"type": "tool_use", "id": call.id, "name": call.name, "input": call.input})
        return content, tokens

    def _plan(self, steps):
        return [[self._plan_call(step) for step in (turn if isinstance(turn, list) else [turn])] for turn in steps]

    def _plan_call(self, step):
        call = Call(step["name"], step["input"], f"toolu_{uuid.uuid4().hex[:24]}")
        self.calls.append(call)
        if "steps" in step:
            self._subagents[call.input["prompt"]] = self._plan(step["steps"])
        return step, call

    def _note_results(self, messages):
        last = max((index for index, message in enumerate(messages) if message["role"] == "assistant"), default=-1)
        fresh = [block for message in messages[last + 1 :] for block in blocks_of(message["content"])]
        for block in fresh:
            if block["type"] == "tool_result" and (call := self._awaited.pop(block["tool_use_id"], None)):
                call.result = text_of(block.get("content"))
                call.milliseconds = (time.perf_counter() - self._sent) * 1000
                call.is_error = bool(block.get("is_error"))
                call.context = [other["text"] for other in fresh if other["type"] == "text"]


def as_stream(message):
    events = [("message_start", {"message": {**message, "content": [], "stop_reason": None}})]
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        events += [
            ("content_block_start", {"index": index, "content_block": {**block, **empty}}),
            ("content_block_delta", {"index": index, "delta": delta}),
            ("content_block_stop", {"index": index}),
        ]
    events += [
        ("message_delta", {"delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}),
        ("message_stop", {}),
    ]
    return "".join(f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in events)


class MessagesApi(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    one_at_a_time = threading.Lock()

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        match self.path.partition("?")[0]:
            case "/v1/messages":
                self._answer(json.loads(body))
            case "/v1/messages/count_tokens":
                self._send('{"input_tokens": 10}')
            case _:
                self._send("{}", status=404)

    def log_message(self, *arguments):
        pass

    def _answer(self, request):
        with self.one_at_a_time:
            content, tokens = self.server.script.reply(request)
        message = {
            "id": f"msg_{uuid.uuid4().hex[:24]}",
            "type": "message",
            "role": "assistant",
            "model": request["model"],
            "content": content,
            "stop_sequence": None,
            "stop_reason": "end_turn" if content[0]["type"] == "text" else "tool_use",
            "usage": {"input_tokens": tokens, "output_tokens": 1},
        }
        if request.get("stream"):
            self._send(as_stream(message), kind="text/event-stream")
        else:
            self._send(json.dumps(message))

    def _send(self, text, status=200, kind="application/json"):
        data = text.encode()
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(data)))
        self.end_headers()
        self.wfile.write(data)


def serve(script):
    """Start the model, and return the variable that leads the client to it."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), MessagesApi)
    server.script = script
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return {"ANTHROPIC_BASE_URL": f"http://127.0.0.1:{server.server_port}"}


def play(command, cwd, steps, timeout, env):
    script = Script(steps, lambda before: subprocess.run(before, shell=True, cwd=cwd, env=env, stdout=sys.stderr))
    with subprocess.Popen(
        command,
        cwd=cwd,
        env=env | serve(script),
        text=True,
        start_new_session=True,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    ) as client:
        try:
            stdout, stderr = client.communicate(timeout=timeout)
        except BaseException:
            os.killpg(client.pid, signal.SIGKILL)
            raise
    return Session(script.calls, script.requests, client.returncode, stdout, stderr)


if __name__ == "__main__":
    json.dump(asdict(play(**json.load(sys.stdin))), sys.stdout)
