"""Time one call through each client's entries against the same call through Claude Code's.

uv run python -m benchmarks.entries
"""

import argparse
import json
import random
import statistics
import sys
import uuid

from benchmarks.shim import milliseconds
from hookd import clients
from hookd.clients.entries import entry_command
from tests.support.installed import Home, answer, installed_home

LIMIT = 1.1
COMMANDS = {"reads": "cat app.py", "writes": "cat app.py | head -5 > out.txt"}
AFTER_CALL = {"gemini": "AfterTool", "opencode": "tool.execute.after", "cursor": "postToolUse"}
# Without an exit code, Copilot's command would count as still running.
RESULT = {"tool_response": {}, "tool_result": {"text_result_for_llm": "<shellId: 0 completed with exit code 0>"}}


def events_of(name: str, command: str, home: Home) -> list[tuple[list[str], bytes]]:
    """The entry and the payload, before the call and after it. The same shell runs every client's entries."""
    client = clients.client(name)
    before = json.loads(client.command_payload(command, str(home.project), session=name))
    before |= dict.fromkeys(("tool_use_id", "call_id") if client.capabilities.has_call_ids else (), uuid.uuid4().hex)
    after = before | RESULT | {"hook_event_name": AFTER_CALL.get(name, "PostToolUse")}
    if name in (clients.DEFAULT, "cursor"):
        entries = [home.command_of("PreToolUse"), home.command_of("PostToolUse")]
    else:
        entries = [
            ["/bin/sh", "-c", entry_command(name, client.dialect, e["hook_event_name"])] for e in (before, after)
        ]
    return [(entry, json.dumps(event).encode()) for entry, event in zip(entries, (before, after), strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=200)
    rounds, shuffler, worst = parser.parse_args().rounds, random.Random(0), 0.0

    with installed_home() as home:
        home.frozen_write()
        (home.project / "app.py").write_text("x = 1\n")
        for name in clients.NAMES:
            (entry, event), _ = events_of(name, "touch protected/new.txt", home)
            assert "frozen: " in answer(entry, event, home).stdout, f"the daemon is not judging for {name}"
        for kind, command in COMMANDS.items():
            times: dict[str, list[float]] = {name: [] for name in clients.NAMES}
            for _ in range(rounds):
                for name in shuffler.sample(clients.NAMES, len(clients.NAMES)):
                    times[name].append(sum(milliseconds(*each, home) for each in events_of(name, command, home)))
            for name, own in times.items():
                ratio = statistics.median(a / b for a, b in zip(own, times[clients.DEFAULT], strict=True))
                print(f"A call that {kind:<8}{name:<10}{statistics.median(own):6.1f} ms, ratio {ratio:.2f}")
                worst = max(worst, ratio)

    if worst > LIMIT:
        sys.exit(f"A call takes more than {LIMIT} times as long as through Claude Code's entries.")


if __name__ == "__main__":
    main()
