"""The after-call check, among many folders and among many guarded files: `python -m benchmarks.watching`."""

import asyncio
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.corpus import fresh_lab, percentile
from hookd import clients
from hookd.clients.claude.decode import decode
from hookd.journal.watcher import Watcher
from hookd.model.observed import CallInFlight
from hookd.server.service import Service

FILES_PER_FOLDER = 20
ROUNDS = 30
FOLDERS, SPACED_ROUNDS, SECONDS_BETWEEN_CALLS = 5000, 7, 3
PROFILES = {
    "with no settings": "",
    "with /protected/ frozen": '[frozen]\npaths = ["/protected/"]',
    "with protected/ frozen at any depth": '[frozen]\npaths = ["protected/"]',
}


async def measure(count: int) -> None:
    with fresh_lab() as lab, ThreadPoolExecutor() as threads:
        paths = [lab.write(f"protected/{n // FILES_PER_FOLDER}/{n}.txt", f"{n}\n" * 200) for n in range(count)]
        watcher, watch = (
            Watcher(clients.client(), lab.places, lab.layers, threads),
            CallInFlight(command="", folders=(str(lab.project),)),
        )
        event = decode(json.dumps(lab.event("PreToolUse", "Bash", {"command": "make"})).encode())
        time.sleep(0.1)
        passes, bare = [], []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            await watcher.before(event, watch, {}, is_asked=False)
            middle = time.perf_counter()
            for path in map(str, paths):
                os.lstat(path)
            passes.append((middle - start) * 1000)
            bare.append((time.perf_counter() - middle) * 1000)
        median = percentile(passes, 50)
        print(f"{count} guarded files: {median:.2f} ms, {median / percentile(bare, 50):.1f} times a bare lstat", end="")
        print(f"; the first pass, which copies them, {passes[0]:.0f} ms")


async def in_a_large_project(profile: str, label: str, command: str) -> None:
    """The calls are seconds apart, as a model's are."""
    with fresh_lab() as lab:
        for number in range(FOLDERS):
            lab.write(f"packages/{number // 50}/{number}/index.js")
        lab.write(".hookd.toml", profile)
        service, times = Service(lab.places), []
        tidying = asyncio.create_task(service.keep_tidy())
        for _ in range(SPACED_ROUNDS):
            await asyncio.sleep(SECONDS_BETWEEN_CALLS)
            event = lab.event("PreToolUse", "Bash", {"command": command})
            start = time.perf_counter()
            for name in ("PreToolUse", "PostToolUse"):
                await service.answer(json.dumps(event | {"hook_event_name": name}).encode(), {})
            times.append((time.perf_counter() - start) * 1000)
        tidying.cancel()
        await service.close()
        print(f"both events of `{command}` among {FOLDERS} folders, {label}: {percentile(times, 50):.1f} ms")


if __name__ == "__main__":
    for label, profile in PROFILES.items():
        for command in ("make", "date >> log"):
            asyncio.run(in_a_large_project(profile, label, command))
    for count in (100, 10_000):
        asyncio.run(measure(count))
