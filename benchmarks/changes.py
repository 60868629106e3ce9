"""`changes`, `diff` and the page on a session of 5,000 real calls: `python -m benchmarks.changes [CALLS]`."""

import subprocess
import sys
import time
from functools import partial
from pathlib import Path

from benchmarks.corpus import fresh_lab
from benchmarks.journal import call, fill
from tests.support.lab import Lab

FILES = 2000
ROUNDS = 3


def append(file: Path, number: int) -> None:
    with file.open("a") as text:
        text.write(f"added = {number}\n")


def seconds_of(lab: Lab, command: str) -> float:
    start = time.perf_counter()
    subprocess.run([lab.program, *command.split()], env=lab.env, cwd=lab.project, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def measure(calls: int) -> None:
    """Every other call changes one busy file, and the rest go round committed ones, whose first version git holds."""
    with fresh_lab() as lab:
        fill(lab, FILES)
        lab.run("install")
        files = sorted(lab.project.glob("packages/**/*.py"))
        call(lab, partial(time.sleep, 3))
        for number in range(calls):
            call(lab, partial(append, files[number // 2 % FILES if number % 2 else 0], number))
        newest = lab.run("changes", "-n", 1).stdout.splitlines()[1].split()[0]
        for command in (
            "--version",
            "changes",
            "changes --session one",
            "changes --session one --json",
            f"diff {newest}",
            "diff --session one",
            "status one",
            f"report --session one --html {lab.path}/page.html",
        ):
            best = min(seconds_of(lab, command) for _ in range(ROUNDS))
            print(f"{best:5.2f} s  hookd {command.replace(f'{lab.path}/', '')}")
        print(f"The page has {(lab.path / 'page.html').stat().st_size / 1e6:.1f} MB.")


if __name__ == "__main__":
    measure(int(sys.argv[1]) if sys.argv[1:] else 5000)
