"""Every timing in one run: `python -m benchmarks COMMANDS.jsonl`, where each line has a real shell `command`."""

import subprocess
import sys

WITH_COMMANDS = ("daemon", "interpreter", "audit")
BENCHMARKS = (
    "client",
    "shim",
    "entries",
    "daemon",
    "interpreter",
    "journal",
    "sweeps",
    "content",
    "masking",
    "commands",
    "changes",
    "undo",
    "reports",
    "audit",
)

if len(sys.argv) != 2:
    sys.exit(__doc__)
failed = []
for name in BENCHMARKS:
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}", *sys.argv[1:] * (name in WITH_COMMANDS)]).returncode:
        failed.append(name)
sys.exit(f"\nfailed, or missed its target: {', '.join(failed)}" if failed else 0)
