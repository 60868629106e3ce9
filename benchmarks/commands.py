"""Every command on a small and a large input, beside a bare Python start: `python -m benchmarks.commands`.

Large is 10,000 guarded files, 100 sessions of 100 reads, 1,000 kept copies and a ledger of 100,000 lines.
`benchmarks.reports` and `benchmarks.audit` go further for their commands.
"""

import json
import statistics
import subprocess
import sys
from collections.abc import Sequence
from time import perf_counter

import uvloop

from benchmarks.corpus import fresh_lab
from benchmarks.load import play, request
from tests.support.lab import CASES, Lab

ROUNDS = 3
TRANSCRIPT = CASES / "transcript.jsonl"
SWEEP = "find . -name '*.txt' | xargs sed -i s/a/b/"
COMMANDS = (
    *(["--help"], ["status"], ["status", "s1"], ["explain", SWEEP], ["config"], ["rules"], ["test"], ["init"]),
    *(["trust"], ["freeze", "docs/gen"], ["changes"], ["diff", "--since", "1h"], ["undo"], ["allow"], ["mark"]),
    *(["pause", "1s"], ["resume"], ["log"], ["report"], ["reflect"], ["audit"], ["doctor"], ["forget", "notes.txt"]),
    *(["start"], ["restart"], ["stop"], ["uninstall", "--dry-run"], ["install"], ["install", "--client", "codex"]),
)


def milliseconds(lab: Lab, command: Sequence[str]) -> float:
    times = []
    for _ in range(ROUNDS):
        start = perf_counter()
        done = subprocess.run(command, env=lab.env, cwd=lab.project, capture_output=True, text=True)
        times.append((perf_counter() - start) * 1000)
        assert done.returncode == 0, (command, done.stdout, done.stderr)
    return statistics.median(times)


def fill(lab: Lab, scale: int) -> str:
    """Returns the id of a refusal."""
    for number in range(10 * scale):
        lab.write(f"protected/{number // 20}/{number}.txt", str(number))
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\n[examples]\nstop = ["rm -r protected"]\n')
    lab.run("install")
    reads = [
        lab.event("PostToolUse", "Read", {"file_path": f"{file}.txt"}, session_id=f"s{session + 1}")
        for session in range(scale // 10 or 1)
        for file in range(100)
    ]
    uvloop.run(play(lab.record.socket, map(request, reads)))
    lab.call("make", f"find protected -name '*.txt' | head -{scale} | xargs sed -i s/^/x/")
    lab.pre("Bash", {"command": "rm protected/config.txt"})
    line = lab.ledger()[-1]
    with open(lab.project / ".harness/ledger.jsonl", "a") as ledger:
        ledger.writelines(json.dumps(line | {"id": f"{number:010x}"}) + "\n" for number in range(100 * scale))
    transcript = (lab.project / "../.claude/projects/any/one.jsonl").resolve()
    transcript.parent.mkdir(parents=True)
    transcript.write_text(TRANSCRIPT.read_text().replace("/home/user", str(lab.path)) * scale)
    return str(line["id"])


def main() -> None:
    columns = []
    for scale in (1, 1000):
        with fresh_lab() as lab:
            entry = fill(lab, scale)
            given = {"allow": [entry], "mark": [entry], "audit": [f"{lab.path}/.claude/projects/any"]}
            bare = milliseconds(lab, [sys.executable, "-c", "pass"])
            columns.append([milliseconds(lab, [lab.program, *words, *given.get(words[0], [])]) for words in COMMANDS])
    print(f"a bare start of this environment's Python takes {bare:.0f} ms; small, then large")
    for words, small, large in zip(COMMANDS, *columns, strict=True):
        cells = (f"{time:6.0f} ms ({time / bare:5.1f} times)" for time in (small, large))
        print(f"{' '.join(words):<21.20}", *cells)


if __name__ == "__main__":
    main()
