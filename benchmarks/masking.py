"""What masking output costs, and what it changes in this project's own text: `python -m benchmarks.masking`."""

import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from benchmarks.corpus import fresh_lab, percentile
from hookd.analysis.redaction.output import find_leaks
from tests.support.lab import Lab
from tests.support.made_up import TOKEN, letters

ROOT = Path(__file__).parents[1]
MEGABYTE, ROUNDS, VALUES = 1_000_000, 15, 30
TARGET_MILLISECONDS = 5


def git(*arguments: str) -> str:
    return subprocess.run(["git", *arguments], cwd=ROOT, capture_output=True, errors="replace", check=True).stdout


def milliseconds(lab: Lab, output: str, *, masks: bool) -> float:
    """The processor time of one event, from its bytes to the verdict."""
    Path(lab.places.config).mkdir(parents=True, exist_ok=True)
    Path(lab.places.config, "config.toml").write_text(f"[secrets]\nmask = {str(masks).lower()}\n")
    time.sleep(0.1)
    assert bool(lab.judge(event_with(lab, TOKEN)).rewrites) == masks
    # In the main thread, `asyncio.run` would spend most of the time on a `repr` of its result.
    thread, times = ThreadPoolExecutor(1), []
    for _ in range(ROUNDS):
        start = time.process_time()
        thread.submit(lab.judge, event_with(lab, output)).result()
        times.append((time.process_time() - start) * 1000)
    return percentile(times, 50)


def event_with(lab: Lab, output: str) -> dict[str, object]:
    event: dict[str, object] = lab.event("PostToolUse", "Bash", {"command": "make"}, tool_response={"stdout": output})
    return event


if __name__ == "__main__":
    texts = {"sources": git("grep", "-hI", ""), "lock file": git("show", "HEAD:uv.lock"), "history": git("log", "-p")}
    for name, text in texts.items():
        found = sorted({f"{leak.name} {leak.value[:12]}…" for leak in find_leaks(text, {})})
        print(f"{name}, {len(text) / MEGABYTE:.1f} MB: masks {', '.join(found) or 'nothing'}")
    costs = []
    with fresh_lab() as lab:
        lab.write(".env", "".join(f"SECRET_{number}={letters(24, number + 10)}\n" for number in range(VALUES)))
        for name, text in texts.items():
            output = (text * (MEGABYTE // len(text) + 1))[:MEGABYTE]
            costs.append(milliseconds(lab, output, masks=True) - milliseconds(lab, output, masks=False))
            print(f"{name}, with {VALUES} secrets in .env: {costs[-1]:.1f} ms a megabyte")
        dense = f"{texts['sources'][:1000]} {TOKEN}\n" * 1000
        for name, output in {"a short output": "ok\n" * 100, "a megabyte with 1,000 tokens": dense}.items():
            print(f"{name}: {milliseconds(lab, output, masks=True) - milliseconds(lab, output, masks=False):.2f} ms")
    sys.exit(max(costs) >= TARGET_MILLISECONDS)
