"""Time a shim call against a bare `python -IS -c pass`, side by side, in a throwaway home.

uv run python -m benchmarks.shim
"""

import argparse
import json
import random
import statistics
import subprocess
import sys
import time

from hookd_shim.call import MAX_EVENT_BYTES
from tests.support.installed import Home, installed_home

LIMIT = 1.3


def milliseconds(command: list[str], event: bytes, home: Home) -> float:
    started = time.perf_counter()
    subprocess.run(command, input=event, env=home.env, stdout=subprocess.PIPE, check=True)
    return (time.perf_counter() - started) * 1000


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=500)
    rounds = parser.parse_args().rounds

    with installed_home() as home:
        shim, shuffler = home.hook_command, random.Random(0)
        bare = [home.record.interpreter, "-IS", "-c", "pass"]

        def call(tool: str, **tool_input: str) -> bytes:
            return json.dumps(home.event("PreToolUse", tool, tool_input)).encode()

        def pair(event: bytes) -> list[float]:
            """In either order: taking strict turns would give each a core of its own, and cores differ."""
            step = shuffler.choice((1, -1))
            times = [milliseconds(command, event, home) for command in (bare, shim)[::step]][::step]
            home.send(json.loads(event) | {"hook_event_name": "PostToolUse", "tool_response": {}})  # ends the call
            return times

        assert home.send(home.frozen_write()).outcome == "deny", "the daemon is not judging"
        path = f"{home.project}/app.py"
        events = {"Read": call("Read", file_path=path), "Bash": call("Bash", command="cat app.py | head -5 > out.txt")}
        ratios = []
        for name, event in events.items():
            pairs = [pair(event) for _ in range(rounds)]
            bare_ms, shim_ms = map(statistics.median, zip(*pairs, strict=True))
            ratios.append(statistics.median(with_shim / without for without, with_shim in pairs))
            print(f"{name:<12}{shim_ms:7.2f} ms, bare start {bare_ms:.2f} ms, ratio {ratios[-1]:.2f}")

        def cold_start() -> float:
            home.stop_daemon()
            return milliseconds(shim, events["Read"], home)

        print(f"{'No daemon':<12}{statistics.median(cold_start() for _ in range(7)):7.0f} ms")
        for name, size in (("20 MB", 20 << 20), ("Over 64 MB", MAX_EVENT_BYTES)):
            event = call("Write", file_path=path, content="x" * size)
            print(f"{name:<12}{statistics.median(milliseconds(shim, event, home) for _ in range(5)):7.0f} ms")

    if max(ratios) > LIMIT:
        sys.exit(f"A shim call takes more than {LIMIT} times a bare start.")


if __name__ == "__main__":
    main()
