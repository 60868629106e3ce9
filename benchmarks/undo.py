"""How long `hookd undo` takes on a session of 5,000 calls, and on one call that changed 10,000 files.

python -m benchmarks.undo
"""

import json
import time
from functools import partial

from benchmarks.corpus import fresh_lab
from benchmarks.journal import call, fill
from tests.support.lab import Lab

CALLS = 5000
FILES = 10_000


def timed(lab: Lab, label: str, *arguments: str) -> str:
    """Returns the id that reverses it."""
    start = time.perf_counter()
    answer = json.loads(lab.run("undo", "--json", *arguments).stdout)
    print(f"  {label}: {len(answer['restored']):,} files in {time.perf_counter() - start:.1f} s", flush=True)
    return str(answer["entry"])


def undo_and_redo(lab: Lab, session: str) -> None:
    timed(lab, "--dry-run", "--session", session, "--dry-run")
    timed(lab, "the undo of the undo", timed(lab, "the undo", "--session", session))


def main() -> None:
    with fresh_lab() as lab:
        fill(lab, FILES)
        lab.run("install")
        call(lab, partial(time.sleep, 3))
        files = sorted(lab.project.glob("packages/*/*/*.py"))
        print(f"{CALLS:,} calls")
        for number in range(CALLS):
            call(lab, partial(files[number % 1000].write_text, f"{number}\n"), session="many")
        undo_and_redo(lab, "many")
        print(f"{FILES:,} files")
        call(lab, partial(lab.bash, "find packages -type f -exec sed -i 1ichanged {} +"), session="wide")
        time.sleep(5)  # The journal may still be reading them.
        undo_and_redo(lab, "wide")


if __name__ == "__main__":
    main()
