"""One pass of the after-call check, beside a bare `lstat` of the same files: `python -m benchmarks.watching`."""

import asyncio
import json
import os
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.corpus import fresh_lab, percentile
from hookd.model.observed import Suspect, Watch
from hookd.protocol.decode import decode
from hookd.watch.watcher import Watcher

FILES_PER_FOLDER = 20
ROUNDS = 30


async def measure(count: int) -> None:
    with fresh_lab() as lab, ThreadPoolExecutor() as threads:
        paths = [lab.write(f"protected/{n // FILES_PER_FOLDER}/{n}.txt", f"{n}\n" * 200) for n in range(count)]
        watcher, watch = Watcher(lab.places, lab.layers, threads), Watch(Suspect(""), (str(lab.project),), False, False)
        event = decode(json.dumps(lab.event("PreToolUse", "Bash", {"command": "make"})).encode())
        time.sleep(0.1)
        passes, bare = [], []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            await watcher.before(event, watch)
            middle = time.perf_counter()
            for path in map(str, paths):
                os.lstat(path)
            passes.append((middle - start) * 1000)
            bare.append((time.perf_counter() - middle) * 1000)
        median = percentile(passes, 50)
        print(f"{count} guarded files: {median:.2f} ms, {median / percentile(bare, 50):.1f} times a bare lstat", end="")
        print(f"; the first pass, which copies them, {passes[0]:.0f} ms")


if __name__ == "__main__":
    for count in (100, 10_000):
        asyncio.run(measure(count))
