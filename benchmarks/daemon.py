"""The daemon on real commands: `python -m benchmarks.daemon COMMANDS.jsonl [EVENTS]`.

Latency, throughput, other sessions' latency beside a slow call, and memory after EVENTS events.
"""

import asyncio
import re
import subprocess
import sys
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from itertools import chain, islice
from pathlib import Path
from time import perf_counter
from unittest.mock import patch

import msgspec
import uvloop

from benchmarks.corpus import fresh_lab, load_commands, percentile
from benchmarks.load import calls, exchange, play, play_on_port, request
from hookd.config.registry import policies
from hookd.host.garbage import collect_sparingly
from hookd.server.service import Service
from hookd.shell.programs import models
from tests.support.client import claude_program
from tests.support.lab import Lab

SESSIONS = 50
PROCESSES = ROUNDS = 5
SLOW_CALLS = {
    "computes": "for a in {1..999}; do for b in {1..999}; do for c in {1..999}; do :; done; done; done",
    "waits for git": "git -C stuck status --short | xargs rm; git -C stuck reset --hard; git -C stuck clean -fd",
}
CHECKED_CODE = "def double(items):\n    # Each item twice.\n    return [item * 2 for item in items]\n\n\n"
CHECKED_KILOBYTES = (100, 500)  # one that starts in a thread, and one that goes straight to a worker


async def decide_each(path: str | Path) -> list[float | None]:
    """Milliseconds from the event's bytes to the reply's. None for a command that asks git."""

    with fresh_lab() as lab:
        service, times, environment = Service(lab.places), [], {"PATH": lab.env["PATH"], "SHELL": "/bin/bash"}
        events = [lab.event("PreToolUse", "Bash", {"command": command}) for command in load_commands(path, lab)]
        for prepare in (policies, models, collect_sparingly):  # as the daemon does before it listens
            prepare()
        with (
            patch.object(service.pipeline, "_journal", None),  # `benchmarks.journal` times that
            patch.object(subprocess, "run", wraps=subprocess.run) as git,
        ):
            for body in map(msgspec.json.encode, events):
                asked, start = git.call_count, perf_counter()
                await service.answer(body, environment)
                took = (perf_counter() - start) * 1000
                times.append(took if git.call_count == asked else None)
        await service.close()
    return times


def in_new_process(path: str | Path) -> list[float | None]:
    return uvloop.run(decide_each(path))


def latency(path: str | Path) -> None:
    """Each process sees each command once, so that no cache has met it before. A command's time is their median."""
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as processes:
        runs = list(processes.map(in_new_process, [path] * PROCESSES))
    times = [percentile(own, 50) for own in zip(*runs, strict=True) if None not in own]
    print(f"decision: median {percentile(times, 50):.2f} ms, p99 {percentile(times, 99):.2f} ms", end=" ")
    print(f"(without the after-call check, and the {len(runs[0]) - len(times)} commands that ask git)")


async def throughput(lab: Lab, commands: Sequence[str], each: int, name: str = "") -> float:
    shares = [commands[number::SESSIONS] for number in range(SESSIONS)]
    scripts = [list(islice(calls(lab, share, f"{name}{number}"), each)) for number, share in enumerate(shares)]
    start = perf_counter()
    socket, loopback = lab.record.socket, lab.record.loopback
    await asyncio.gather(*(play_on_port(loopback, script) if loopback else play(socket, script) for script in scripts))
    return SESSIONS * each / (perf_counter() - start)


async def beside_a_slow_call(lab: Lab, commands: Sequence[str]) -> None:
    lab.bash("git init -q stuck && rm stuck/.git/config && mkfifo stuck/.git/config")
    socket = lab.record.socket
    quick = [command for command in commands if not re.search(r"\bgit\b", command)]
    lab.write("checked/.hookd.toml", "[comments]\n")
    slow_calls = {name: ("Bash", {"command": command}) for name, command in {"is absent": "true", **SLOW_CALLS}.items()}
    for kilobytes in CHECKED_KILOBYTES:
        content = CHECKED_CODE * (kilobytes * 1024 // len(CHECKED_CODE))
        write = {"file_path": f"{lab.project}/checked/large.py", "content": content}
        slow_calls[f"checks {kilobytes} KB for comments"] = ("Write", write)
    for name, (tool, tool_input) in slow_calls.items():
        event = request(lab.event("PreToolUse", tool, tool_input, session_id="slow"))
        sessions = [islice(calls(lab, quick[number::10], f"other{number}"), 50) for number in range(10)]
        staggered = (play(socket, session, 0.1, number / 100) for number, session in enumerate(sessions))
        slow, *others = await asyncio.gather(exchange(socket, event), *staggered)
        p99 = percentile(list(chain(*others)), 99)
        print(f"at 100 events a second, while a slow call {name} ({slow / 1000:.1f} s): p99 {p99:.1f} ms")
    lab.bash("rm -r stuck checked")


async def memory(lab: Lab, commands: Sequence[str], events: int) -> None:
    """Twenty batches of fifty new sessions."""
    sizes = []
    for batch in range(20):
        await throughput(lab, commands[batch % 2 :], events // 20 // SESSIONS, f"batch{batch}-")
        sizes.append(int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(lab.pid)])) / 1024)
    marks = ", ".join(f"{sizes[batch - 1]:.1f} MB after {events * batch // 20:,}" for batch in (5, 10, 15, 20))
    print(f"memory, with {20 * SESSIONS} sessions: {marks} events")


async def main(path: str | Path, events: int) -> None:
    with fresh_lab() as lab:
        commands = load_commands(path, lab)
        lab.env["PATH"] += f":{claude_program().parent}"
        for transport in ("http", "shim"):
            lab.run("install", "--transport", transport, "--single-user")
            rates = [await throughput(lab, commands, 200) for _ in range(1 + ROUNDS)][1:]
            print(f"throughput, {transport}: {percentile(rates, 50):.0f} events a second from {SESSIONS} sessions")
        await beside_a_slow_call(lab, commands)
        if events:
            await memory(lab, commands, events)


if __name__ == "__main__":
    latency(sys.argv[1])
    uvloop.run(main(sys.argv[1], int(sys.argv[2]) if sys.argv[2:] else 100_000))
