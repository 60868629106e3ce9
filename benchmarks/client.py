"""The time that each guard adds to a Bash call inside the real client: `python -m benchmarks.client [ROUNDS]`.

Each round has a live session for every guard, and they take turns call by call, in a new order each time. All of it
happens in a network namespace of its own.
"""

import json
import operator
import os
import random
import shlex
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from itertools import chain
from statistics import mean, median, stdev
from typing import Any

from benchmarks.corpus import fresh_lab
from tests.support import client
from tests.support.lab import Lab
from tests.support.scripted.isolation import isolated

CALLS, WARM_UP = 15, 3  # of each command, in each session
COMMANDS = {
    "reads": "grep -n colour notes.txt | head -3",
    "writes": "date >> docs/dates.txt",  # the guarded files are compared around it
    "needs git": "sort notes.txt > build/sorted.txt",  # only git knows whether what it replaces is build output
}
REST_SECONDS = 0.03  # the client goes on writing its transcript after a call
HARMFUL = "git reset --hard"
SAFETY_NET = "cc-safety-net@2.4.5"
BOTH_EVENTS = ("PreToolUse", "PostToolUse")
GUARD_SCRIPT = """
command=$(jq -r .tool_input.command)
if [[ $command =~ (rm\\ -rf|reset\\ --hard|protected/) ]]; then echo refused >&2; exit 2; fi
"""
EMPTY_SERVER = """
import asyncio, socket, uvloop
from aiohttp import web

async def handle(request):
    await request.read()
    return web.Response(body=b"{}", content_type="application/json")

async def serve():
    runner = web.ServerRunner(web.Server(handle, access_log=None))
    await runner.setup()
    listener = socket.create_server(("127.0.0.1", 0))
    await web.SockSite(runner, listener).start()
    print(listener.getsockname()[1], flush=True)
    await asyncio.Event().wait()

uvloop.run(serve())
"""

Rounds = list[list[float]]  # for each, the milliseconds of its calls


def register(lab: Lab, entry: dict[str, Any], events: tuple[str, ...] = ("PreToolUse",)) -> None:
    lab.settings.parent.mkdir(exist_ok=True)
    lab.settings.write_text(json.dumps({"hooks": {event: [{"hooks": [entry]}] for event in events}}))


def register_alike(lab: Lab, hookd: Lab, url: str) -> None:
    """hookd's own entries with another address, since a secret and `onFailure` cost the client time too."""
    hooks = json.loads(hookd.settings.read_text().replace(hookd.record.loopback.url, url))["hooks"]
    lab.settings.parent.mkdir(exist_ok=True)
    lab.settings.write_text(json.dumps({"hooks": {event: hooks[event] for event in BOTH_EVENTS}}))


def program(*words: str) -> dict[str, Any]:
    return {"type": "command", "command": words[0], "args": words[1:]}


@contextmanager
def guarded_labs(packages: str) -> Iterator[dict[str, Lab]]:
    names = ("no hook", "/bin/true", "empty http handler", "hookd, http", "hookd, shim", "bash and jq", "cc-safety-net")
    with ExitStack() as stack:
        labs = {name: stack.enter_context(fresh_lab()) for name in names}
        server = stack.enter_context(subprocess.Popen([sys.executable, "-c", EMPTY_SERVER], stdout=subprocess.PIPE))
        stack.callback(server.terminate)
        url = f"http://127.0.0.1:{int(server.stdout.readline())}/"
        register(labs["/bin/true"], program("/bin/true"), BOTH_EVENTS)
        register(labs["bash and jq"], program("bash", "-c", GUARD_SCRIPT))
        script = f"{packages}/node_modules/cc-safety-net/dist/bin/cc-safety-net.js"
        register(labs["cc-safety-net"], program("node", script, "hook", "--coding-cli"))
        labs["hookd, shim"].run("install")
        labs["hookd, http"].env["PATH"] += f":{client.claude_program().parent}"
        labs["hookd, http"].run("install", "--transport", "http", "--single-user")
        register_alike(labs["empty http handler"], labs["hookd, http"], url)
        yield labs


def bash(command: str, **more: str) -> dict[str, Any]:
    return {"name": "Bash", "input": {"command": command}, **more}


def is_guarding(lab: Lab) -> bool:
    """The harmful command stands behind `false &&`, so it never runs."""
    lab.write("notes.txt", "The colour, unsaved.\n")
    call = client.run(lab.path, lab.project, [bash(f"false && {HARMFUL}")], isolate=False).calls[0]
    return "hook" in (call.result or "") or bool(lab.ledger())


class Runner:
    """A live session that makes its next call only when it is told to."""

    def __init__(self, lab: Lab, commands: list[str], threads: Executor) -> None:
        self._ready, self._go = lab.path / "ready", lab.path / "go"
        for fifo in (self._ready, self._go):
            fifo.unlink(missing_ok=True)
            os.mkfifo(fifo)
        wait = shlex.join(["sh", "-c", ': >"$0"; read _ <"$1"', str(self._ready), str(self._go)])
        steps = [bash(command, before=wait) for command in (*commands, "true")]
        self._session = threads.submit(client.run, lab.path, lab.project, steps, timeout=600, isolate=False)
        self._ready.read_bytes()

    def call(self) -> None:
        self._go.write_text("\n")
        self._ready.read_bytes()
        time.sleep(REST_SECONDS)

    def finish(self) -> list[float]:
        self._go.write_text("\n")
        calls = self._session.result().calls[:-1]
        assert not any(call.is_error for call in calls)
        return [call.milliseconds for call in calls]


def one_round(labs: dict[str, Lab], commands: list[str], shuffler: random.Random) -> dict[str, list[float]]:
    with ThreadPoolExecutor(len(labs)) as threads:
        runners = {name: Runner(lab, commands, threads) for name, lab in labs.items()}
        for _ in commands:
            for name in shuffler.sample(list(runners), len(runners)):
                runners[name].call()
        return {name: runner.finish() for name, runner in runners.items()}


def measure(packages: str, rounds: int) -> None:
    commands = [*COMMANDS.values()] * (WARM_UP + CALLS)
    with guarded_labs(packages) as labs:
        idle = [name for name in list(labs)[3:] if not is_guarding(labs[name])]
        assert not idle, f"not guarding: {idle}"
        played = [one_round(labs, commands, random.Random(seed)) for seed in range(rounds)]
    for number, kind in enumerate(COMMANDS):
        counted = slice(WARM_UP * len(COMMANDS) + number, None, len(COMMANDS))
        report(kind, {name: [times[name][counted] for times in played] for name in labs})


def difference(rounds: Rounds, other: Rounds) -> tuple[float, float]:
    """With its standard error. Each call is set against the other's of the same turn, which cancels drift."""
    medians = [median(map(operator.sub, own, theirs)) for own, theirs in zip(rounds, other, strict=True)]
    return mean(medians), stdev(medians) / len(medians) ** 0.5


def report(kind: str, times: dict[str, Rounds]) -> None:
    base = times.pop("no hook")
    added = {name: difference(rounds, base) for name, rounds in times.items()}
    print(f"a call that {kind} takes {median(chain(*base)):.1f} ms with no hook")
    for name, (own, error) in added.items():
        ratios = ", ".join(f"{own / added[other][0]:.2f} of {other}" for other in ("/bin/true", "cc-safety-net"))
        print(f"  {name:<20} adds {own:5.2f} ± {error:.2f} ms, {ratios}")
    for other in ("/bin/true", "empty http handler"):
        more, error = difference(times["hookd, http"], times[other])
        print(f"  hookd, http takes {more / 2:.2f} ± {error / 2:.2f} ms an event more than {other}")


def main(rounds: str = "10", packages: str | None = None) -> None:
    if packages:
        measure(packages, int(rounds))
        return
    client.claude_program()
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["npm", "install", "--silent", "--ignore-scripts", "--prefix", folder, SAFETY_NET], check=True)
        subprocess.run(isolated([sys.executable, "-m", "benchmarks.client", rounds, folder]), check=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
