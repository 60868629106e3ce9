"""Commands that reach many files, in a large checkout: `python -m benchmarks.sweeps`."""

import json
import time

from benchmarks.corpus import fresh_lab, percentile
from tests.support.lab import Lab

FILES, FILES_PER_FOLDER, ROUNDS = 15_000, 10, 5
COMMANDS = (
    "rm -rf build",
    "git branch -D absent",
    "git reset --hard",
    "find . -name '*.pyc' -delete",
    "gofmt -w .",
    "find . -name '*.go' -exec sed -i s/a/b/ {} +",
    "grep -rl absent packages | xargs sed -i s/a/b/",
)


def fill(lab: Lab) -> None:
    for number in range(FILES):
        folder = number // FILES_PER_FOLDER
        lab.write(f"packages/{folder // 50}/{folder}/{number}.go", f"package p{number}\n" + "func f() {}\n" * 250)
    lab.write(".hookd.toml", '[frozen]\npaths = ["/protected/"]')
    time.sleep(1)  # or git reads every file again, each time
    lab.bash("git add -A && git -c gc.auto=0 commit -qm more")


def wait_for_the_journal(lab: Lab) -> None:
    """Its start is timed in `benchmarks.journal`."""
    lab.send(lab.event("SessionStart"))
    while json.loads(lab.run("status", "--json").stdout)["journal"]["files_held"] < FILES:
        time.sleep(0.5)


def milliseconds(lab: Lab, command: str) -> tuple[float, float]:
    """Both events of the command, and then a `git status`."""
    event, start = lab.event("PreToolUse", "Bash", {"command": command}), time.perf_counter()
    for name in ("PreToolUse", "PostToolUse"):
        assert lab.send(event | {"hook_event_name": name}).outcome == "pass"
    middle = time.perf_counter()
    lab.bash("git status --short")
    return (middle - start) * 1000, (time.perf_counter() - middle) * 1000


if __name__ == "__main__":
    with fresh_lab() as lab:
        fill(lab)
        lab.run("install")
        wait_for_the_journal(lab)
        for command in COMMANDS:
            rounds = [milliseconds(lab, command) for _ in range(ROUNDS)]
            own, status = (percentile(times, 50) for times in zip(*rounds, strict=True))
            print(f"both events of `{command}` among {FILES} files: {own:.0f} ms, {own / status:.1f} times git status")
