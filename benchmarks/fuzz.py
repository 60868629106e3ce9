"""Fuzz the decoder, the parser, the interpreter and every policy. Commands are judged, and never run.

    python -m benchmarks.fuzz --seed 1 --rounds 20000 [--commands FILE.jsonl]

It runs in a bubblewrap jail with a made-up home, so that `find /` has nothing private to look at. Each kind of find
is printed once, with its shortest input, and makes the exit status 1.
"""

import argparse
import ast
import asyncio
import json
import os
import pickle
import re
import shlex
import sys
import traceback
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from random import Random
from string import ascii_letters
from time import thread_time
from typing import Any
from unittest import mock

from benchmarks.corpus import load_commands
from hookd.clients.claude.client import CLIENT
from hookd.engine import judge as engine
from hookd.engine.verdict import Verdict, failure
from hookd.host.budget import Abandon, Budget
from hookd.host.garbage import collect_sparingly
from hookd.model.client import BadEvent
from hookd.model.events import Event
from hookd.model.findings import Finding
from hookd.pipeline.pipeline import Pipeline
from hookd.pipeline.recorder import Recorder
from hookd.pipeline.runner import InlineRunner, Job
from hookd.shell.programs import models
from hookd.shell.syntax import LimitExceeded
from hookd.store.store import Store
from tests.support.lab import CASES, UNSAVED_WORK, Lab, build_project

CHECKOUT = Path(__file__).resolve().parents[1]
HOME = "/home/user"
JUDGING_SECONDS = 0.5
TOKEN = re.compile(r"\w+|\s+|.", re.DOTALL)
ODD_WORDS = (
    *("", "0", "-1", "1e999", "9" * 30, "9" * 5000, "²", "٣", "é", "\0", "\r", "\n", "\\", "x" * 300, "-", "--", "="),
    *("/", ".", "..", "~", "~x", "*", "**", "[", "[z-a]", "[[:x:]]", "{}", "{a,b}", "{1..3}", "%", "%s", "%9999999d"),
    *("'", '"', "`", "''", "$", "$x", '"$@"', "$(x)", "${x:-y}", "${x:1:-9}", "${x//a/\\1}", "$((1/0))", "$((2**-1))"),
    *("$'\\xff'", "$'\\0'", "$'\\ud800'", "$'\\U7fffffff'", "\\9", "\\x", "\\u{110000}", "(", ")", "(?", "<(x)", "<<E"),
    *("|", "&", ";", ">", ">&", "2>&1", "!", "#", ":", ",", "None", "null", "[]", "()", "*a", "...a", "http://["),
)
LITERAL = re.compile(r"""'[^'\n]{0,40}'|"[^"\n]{0,40}"|\b\d+\b""")
OPTION = re.compile(r"(?<= )-[\w-]+|(?<= )")
NAME = re.compile(r"\w+(?=\()|(?<=\.)\w+|(?<= )[a-z]+(?= )")
ODD_LITERALS = ("0", "-1", "9**99", "1.5", "[]", "[0]", "{}", "()", "None", "null", "x", "*x", "b''", "", "1, 2, 3")
ODD_VALUES = (None, True, -1, 1e308, 1 << 70, [], {}, [[]], {"path": ["\0"]}, "\ud800", "/" * 5000, *ODD_WORDS)


class Mutator:
    def __init__(self, seed: int, commands: list[str], events: list[dict[str, Any]]) -> None:
        self._random, self._commands, self._events = Random(seed), commands, events
        self._scripts = [command for command in commands if re.search(r"python|node|perl|ruby|awk|sed ", command)]
        self._programs = sorted(models())
        modelled = " ".join(strings_in(CHECKOUT.glob("daemon/hookd/shell/**/*.py")))
        self._options = sorted(set(re.findall(r"[a-z][a-z-]+", modelled)))
        library = " ".join(strings_in(CHECKOUT.glob("daemon/hookd/shell/scripts/**/*.py")))
        self._names = sorted(set(re.findall(r"\.(\w+)", library)))

    def body(self, lab: Lab) -> bytes:
        choose = self._random.choice
        if self._random.random() < 0.9:
            name, command = choose(("PreToolUse", "PreToolUse", "PostToolUse")), self._command()
            return json.dumps(lab.event(name, "Bash", {"command": command}, tool_response={})).encode()
        body = json.dumps(self._value(choose(self._events) | {"cwd": str(lab.project)})).encode()
        cut = self._random.randrange(len(body))
        return choose((body, body, body, body[:cut], body[:cut] + self._random.randbytes(1) + body[cut + 1 :]))

    def _command(self) -> str:
        choose, pool = self._random.choice, self._random.choice((self._commands, self._commands, self._scripts))
        return choose((self._spliced, self._reworded))(choose(pool), pool)

    def _reworded(self, command: str, pool: list[str]) -> str:
        """Like for like, so that it still parses and reaches the models."""
        choose = self._random.choice
        for _ in range(choose((1, 2, 3))):
            odd, option = (
                shlex.quote(choose(ODD_WORDS)),
                choose((f"-{choose(ascii_letters)}", f"--{choose(self._options)}")),
            )
            pattern, words = choose(
                (
                    (
                        LITERAL,
                        [odd, json.dumps(choose(ODD_WORDS)), choose(ODD_LITERALS), *LITERAL.findall(choose(pool))[:1]],
                    ),
                    (OPTION, [f"{option} ", f"{option} {odd} ", f"{option}={odd} ", f"{odd} "]),
                    (NAME, [choose(self._names)]),
                )
            )
            if places := list(pattern.finditer(command)):
                start, end = choose(places).span()
                command = command[:start] + choose(words) + command[end:]
        return command

    def _spliced(self, command: str, pool: list[str]) -> str:
        choose = self._random.choice
        split = choose((TOKEN.findall, re.compile(r"\S+\s*").findall))
        parts = split(command)
        for _ in range(choose((1, 1, 2, 4))):
            own, start = self._stretch(parts), self._random.randint(0, len(parts))
            word = choose(ODD_WORDS)
            odd = ([word], [f" {word} "], [f" '{word}' "], [f"{choose(self._programs)} "])
            parts[start : start + choose((0, 1, 1, 2, 99))] = choose(
                ([], own, self._stretch(split(choose(pool))), *odd)
            )
        return "".join(parts)

    def _stretch(self, parts: list[str]) -> list[str]:
        start = self._random.randint(0, len(parts))
        return parts[start : start + self._random.choice((1, 2, 5, 99))]

    def _value(self, value: Any) -> Any:
        if not (value and isinstance(value, dict)):
            return self._random.choice(ODD_VALUES)
        key = "tool_input" if "tool_input" in value and self._random.random() < 0.5 else self._random.choice([*value])
        return value | {key: self._value(value[key])}


def tested_commands() -> Iterator[str]:
    """The case files, and every string of several words in the tests of the shell and the policies."""
    for name in ("frozen.jsonl", "destructive.jsonl"):
        yield from (json.loads(line)["command"] for line in (CASES / name).read_text().splitlines())
    tables = strings_in([*CHECKOUT.glob("tests/shell/**/test_*.py"), *CHECKOUT.glob("tests/policies/**/test_*.py")])
    yield from (text.replace("@/", "protected/") for text in tables if " " in text)
    for script in strings_in([CHECKOUT / "tests/shell/programs/runners/test_interpreters.py"]):
        if "(" in script:
            yield from (f"{program} <<'END'\n{script}\nEND" for program in ("python3", "node"))


def strings_in(sources: Iterable[Path]) -> Iterator[str]:
    for node in (node for path in sorted(sources) for node in ast.walk(ast.parse(path.read_text()))):
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value


def unless_raised(event: Event, rule: str, cause: str) -> Finding:
    """In place of `failure`, which would turn a policy's exception into a finding."""
    if (error := sys.exception()) and not isinstance(error, LimitExceeded):
        raise error
    return failure(event, rule, cause)


class TimedRunner(InlineRunner):
    """Judges first with the loop's budget, as the daemon does, and notes how long that held the loop."""

    held = 0.0

    def __init__(self, lab: Lab, fired: Counter[str]) -> None:
        super().__init__(lab.layers)
        self._layers, self._fired = lab.layers, fired

    async def judge(self, job: Job) -> Verdict:
        started, verdict = thread_time(), None
        with suppress(Abandon):
            verdict = job.run(self._layers, job.host(Budget.on_loop()))
        self.held = thread_time() - started
        with suppress(Abandon):
            verdict = verdict or job.run(self._layers, job.host(Budget(JUDGING_SECONDS)))
        verdict = verdict or Verdict()
        self._fired.update({finding.rule for finding in verdict.findings} or {"nothing"})
        return pickle.loads(pickle.dumps(verdict))


def answer(body: bytes, lab: Lab, store: Store, fired: Counter[str]) -> float:
    """Take an event as far as the daemon does, short of the journal. Returns how long it held the loop."""
    runner = TimedRunner(lab, fired)
    pipeline = Pipeline(lab.places, runner, store.sessions, recorder=Recorder(store, lab.layers))
    with suppress(BadEvent):
        asyncio.run(pipeline.answer(CLIENT, body, lab.env))
    return runner.held


def fuzz(seed: int, rounds: int, more_commands: str | None) -> int:
    lab = Lab(HOME, build_project("/tmp"))
    lab.write(".hookd.toml", (CHECKOUT / "examples/everything.toml").read_text())
    lab.bash(UNSAVED_WORK)
    lab.run("trust", "--yes")
    commands = [*tested_commands(), *(load_commands(more_commands, lab) if more_commands else ())]
    events = [json.loads(path.read_bytes()) for path in sorted(CASES.glob("events/*.json"))]
    mutator, store = Mutator(seed, commands, events), Store(CLIENT, lab.places)
    counts, shortest, holds = Counter[str](), dict[str, bytes](), list[tuple[float, bytes]]()
    fired = Counter[str]()
    collect_sparingly()
    with mock.patch.object(engine, "failure", unless_raised):
        for number in range(rounds):
            body, lab.env["SHELL"] = mutator.body(lab), ("bash", "zsh")[number % 2]
            try:
                holds = sorted([*holds, (answer(body, lab, store, fired), body)])[-5:]
            except Exception as error:
                frames = [frame for frame in traceback.extract_tb(error.__traceback__) if "/hookd" in frame.filename]
                kind = f"{type(error).__name__} at {os.path.relpath(frames[-1].filename)}:{frames[-1].lineno}"
                kind += f", with {lab.env['SHELL']}"
                counts[kind] += 1
                shortest[kind] = min(shortest.get(kind, body), body, key=len)
    for kind, count in counts.most_common():
        print(f"{count} x {kind}\n    {shown(shortest[kind])}")
    for seconds, body in holds:
        print(f"held the loop for {seconds * 1000:.0f} ms: {shown(body)[:200]}")
    print("fired:", ", ".join(f"{rule} {count}" for rule, count in fired.most_common()))
    print(f"{len(counts)} kinds of find in {rounds} rounds from {len(commands)} commands")
    return bool(counts)


def shown(body: bytes) -> str:
    text = body.decode(errors="replace").partition('"hook_event_name": ')[2] or repr(body)
    return re.sub(r"(.)\1{40,}", lambda run: f"<{len(run[0])} x {run[1]}>", text.partition(', "tool_use_id"')[0])


def jail(*readable: str | Path) -> list[str]:
    """The system's programs, this interpreter and the checkout, read-only, and nothing else of the machine."""
    visible = ("/usr", "/bin", "/lib", "/lib64", sys.base_prefix, sys.prefix, CHECKOUT, *readable)
    command = ["bwrap", "--unshare-all", "--die-with-parent", "--dev", "/dev", "--proc", "/proc"]
    command += ["--tmpfs", "/tmp", "--tmpfs", HOME, "--chdir", str(CHECKOUT), "--clearenv"]
    for name, value in {"HOME": HOME, "PATH": "/usr/bin:/bin", "LANG": "C.UTF-8", "PYTHONHASHSEED": "0"}.items():
        command += ["--setenv", name, value]
    return command + [word for path in visible for word in ("--ro-bind-try", str(path), str(path))]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--rounds", type=int, default=20_000)
    parser.add_argument("--commands", type=os.path.abspath, help="JSON lines with a `command` each")
    parser.add_argument("--jailed", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.jailed:
        sys.exit(fuzz(options.seed, options.rounds, options.commands))
    more = [options.commands] if options.commands else []
    again = [
        sys.executable,
        "-m",
        "benchmarks.fuzz",
        "--jailed",
        f"--seed={options.seed}",
        f"--rounds={options.rounds}",
    ]
    os.execvp("bwrap", [*jail(*more), *again, *(f"--commands={path}" for path in more)])


if __name__ == "__main__":
    main()
