"""What the journal costs among 1,000, 20,000 and 200,000 files, with frozen patterns that match at any depth.

    python -m benchmarks.journal [FILES...]

Calls go to a real daemon over its socket. What the journal adds is the time of a call's two events, less that of the
same two events in a pipeline without it.
"""

import asyncio
import json
import os
import sqlite3
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import closing
from functools import cache, partial
from pathlib import Path
from statistics import median

import uvloop

from benchmarks.corpus import fresh_lab
from hookd.journal.layout import database_path, folder_of
from hookd.server.service import Service
from hookd_shim.call import exchange, now
from tests.support.lab import Lab

PROFILE = '[frozen]\npaths = ["protected/", "*.lock"]\n'
FILES_IN_A_FOLDER = 10
ROUNDS = 200


def fill(lab: Lab, count: int) -> None:
    lab.write(".hookd.toml", PROFILE)
    for number in range(count):
        folder = number // FILES_IN_A_FOLDER
        lab.write(f"packages/p{folder // 50}/m{folder % 50}/f{number}.py", f"value = {number}\n" * 60)
    lab.bash("git add -A && git -c gc.auto=0 commit -qm files && git gc -q")
    lab.bash("git ls-files -z | xargs -0 cat > /dev/null")  # into the page cache, so that the disk's speed stays out


@cache
def socket_of(lab: Lab) -> str:
    return lab.record.socket


def send(lab: Lab, event: dict[str, object]) -> float:
    start = time.perf_counter()
    exchange(socket_of(lab), "POST /event", json.dumps(event).encode(), now() + 10)
    return time.perf_counter() - start


def call(lab: Lab, does: Callable[[], object], command: str = "make", session: str = "one") -> tuple[float, float]:
    event = lab.event("PreToolUse", "Bash", {"command": command}, session_id=session)
    before = send(lab, event)
    does()
    return before, send(lab, event | {"hook_event_name": "PostToolUse", "tool_response": {}})


def count_in_journal(lab: Lab, query: str) -> int:
    with closing(sqlite3.connect(database_path(folder_of(str(lab.project), lab.places)))) as database:
        return int(database.execute(query).fetchone()[0])


def megabytes(pid: int) -> float:
    return int(Path(f"/proc/{pid}/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def start(lab: Lab, count: int) -> None:
    """Calls keep coming while the journal reads the project."""
    lab.run("install")
    resting, started, longest = megabytes(lab.pid), time.perf_counter(), 0.0
    while True:
        longest = max(longest, *call(lab, lambda: None))
        if count_in_journal(lab, "SELECT count(*) FROM files WHERE length(content) = 20") >= count:
            break
        time.sleep(0.5)
    took, grown = time.perf_counter() - started, megabytes(lab.pid) - resting
    copied = count_in_journal(lab, "SELECT count(*) FROM contents")
    print(f"  start: {took:.1f} s, {grown:.0f} MB more ({megabytes(lab.pid):.0f} MB in all), ", end="")
    print(f"longest wait {longest * 1000:.0f} ms, {copied} copies")


def beside_a_large_change(lab: Lab) -> None:
    """One other session keeps sending a call that reads, and another a call that writes.

    A call that writes while the files are being made shares those that appear meanwhile, and has to record them too.
    """
    commands, stages = ("cat notes.txt", "make"), ("made", "recorded")
    waits = {stage: {command: [0.0] for command in commands} for stage in stages}
    is_made, is_done = threading.Event(), threading.Event()

    def other_session(command: str) -> None:
        while not is_done.wait(0.01):
            times = waits[stages[is_made.is_set()]][command]
            times += call(lab, lambda: None, command, f"other {command}")

    def change() -> None:
        lab.bash("mkdir many; seq 10000 | split -l 1 -a 4 - many/")
        is_made.set()

    others = [threading.Thread(target=other_session, args=(command,)) for command in commands]
    for other in others:
        other.start()
    took = call(lab, change)[1]
    is_done.set()
    for other in others:
        other.join()
    print(f"  10,000 new files: {took * 1000:.0f} ms; other sessions in that project wait at most")
    for stage in stages:
        longest = ", ".join(f"{max(times) * 1000:.0f} ms for `{command}`" for command, times in waits[stage].items())
        print(f"    {longest}, with a call that begins while they are {stage}")


async def added(lab: Lab) -> float:
    """In this process, so that the journal can be taken out and put back call by call."""
    service, environment = Service(lab.places), {"PATH": lab.env["PATH"], "SHELL": "/bin/bash"}
    times: dict[bool, list[float]] = {True: [], False: []}

    async def one_call(number: int) -> float:
        event, took = lab.event("PreToolUse", "Bash", {"command": f"make step{number}"}), 0.0
        for name in ("PreToolUse", "PostToolUse"):
            body, start = json.dumps(event | {"hook_event_name": name}).encode(), time.perf_counter()
            await service.answer(body, environment)
            took += time.perf_counter() - start
            if name == "PreToolUse" and service.pipeline._journal:
                lab.write("notes.txt", f"round {number}\n")
            await asyncio.sleep(0.002)
        return took

    await one_call(-1)
    while any(project.has_backlog for project in service.journal.projects.values()):
        await asyncio.sleep(0.1)
    for number in range(2 * ROUNDS):
        service.pipeline._journal = service.journal if number % 2 else None
        times[bool(number % 2)].append(await one_call(number))
    await service.close()
    return median(times[True]) - median(times[False])


def shadow_git(lab: Lab) -> float:
    environment = lab.env | {"GIT_DIR": f"{lab.path}/shadow", "GIT_WORK_TREE": str(lab.project)}
    lab.bash(f"cp -a .git {lab.path}/shadow")
    times = []
    for number in range(5):
        lab.write("notes.txt", f"shadow {number}\n")
        start = time.perf_counter()
        command = ["sh", "-c", "git add -A && git write-tree"]
        subprocess.run(command, cwd=lab.project, env=environment, check=True, capture_output=True)
        times.append(time.perf_counter() - start)
    return median(times)


def main(*counts: int) -> None:
    for count in counts or (1000, 20_000, 200_000):
        with fresh_lab() as lab:
            print(f"{count:,} files", flush=True)
            fill(lab, count)
            start(lab, count)
            lab.stop_daemon()
            cost, shadow = uvloop.run(added(lab)), shadow_git(lab)
            print(f"  a call that changes one file: {cost * 1000:.2f} ms more, ", end="")
            print(f"1/{shadow / cost:.0f} of a shadow repository's {shadow * 1000:.0f} ms")
            lab.run("start")
            call(lab, partial(time.sleep, count / 25_000))
            beside_a_large_change(lab)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
