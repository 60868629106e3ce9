"""Commands that must pass before an agent may finish.

    [[gates.commands]]
    run = ["pytest", "-q"]

    [[gates.commands]]
    run = ["make", "check"]
    on = ["SubagentStop", "TaskCompleted"]
    timeout = 300

While a command fails, times out or is missing, the agent is sent back with its output. When all exit with 0 it
finishes, and hears nothing. In a profile the table waits for `hookd trust`.

At Stop a command is skipped if the [journal](undo.md) is sure that the session has changed nothing since it began, or
since that command last passed. It is not sure after a call that was partly recorded or reported no end, while one runs
in the background, after a restart of the daemon, or when it is off.

- `run`: the program and its arguments, with no shell. It runs in the profile's folder, with the session's `PATH` and
  `TMPDIR`, `HOME`, `LANG` and no other variable. The commands of one event run side by side.
- `on`: any of Stop, SubagentStop, TeammateIdle, TaskCreated and TaskCompleted. Default: Stop.
- `timeout`: in seconds. Default: 120. The gates of one event get 600 in all.
- `max-refusals`, in `[gates]`: after this many in a row the agent may finish, and the user and the ledger are told.
  The count starts anew when the gates pass, or with the user's next prompt. Default: 3.
"""

import hashlib
import shlex
from collections.abc import Iterator
from itertools import count, takewhile
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from hookd.api import (
    Audience,
    Call,
    Decision,
    Ending,
    Finding,
    Forget,
    Moment,
    Need,
    NeedsProgram,
    Remember,
    Settings,
    policy,
)
from hookd.config.journal import journal_settings
from hookd.model.launches import MAX_PROGRAM_SECONDS, Launch, check_arguments
from hookd.model.observed import FIRST_REVISION
from hookd.model.text import counted, shorten

MAX_DETAIL_CHARACTERS = 3000

Finish = Literal["Stop", "SubagentStop", "TeammateIdle", "TaskCreated", "TaskCompleted"]


class Gate(Struct, frozen=True, forbid_unknown_fields=True):
    run: tuple[str, ...]
    on: Finish | tuple[Finish, ...] = "Stop"
    timeout: Annotated[float, Meta(gt=0, le=MAX_PROGRAM_SECONDS[Moment.FINISH])] = 120

    def __post_init__(self) -> None:
        check_arguments(self.run)

    def __str__(self) -> str:
        return f"`{shorten(shlex.join(self.run), 60)}`"

    def guards(self, event: str) -> bool:
        return event in ((self.on,) if isinstance(self.on, str) else self.on)


class GatesSettings(Settings, frozen=True):
    commands: tuple[Gate, ...] = ()
    max_refusals: Annotated[int, Meta(ge=1, le=8)] = 3

    def needs(self) -> Iterator[Need]:
        return (NeedsProgram(gate.run[0]) for gate in self.commands)

    def summary(self) -> str | None:
        return "pass " + ", ".join(map(str, self.commands)) + " to finish" if self.commands else None


@policy("gates", at=Moment.FINISH, runs_programs=True)
def gates(call: Call, settings: GatesSettings) -> Iterator[Finding | Remember | Forget | Launch]:
    event = call.event
    is_compaction = event.name == "SubagentStop" and not event.agent_type
    if is_compaction or not call.applies_here:
        return
    refusals, folder = _refusals(call, event.name), call.folder_for(call.host.cwd)
    for gate in (gate for gate in settings.commands if gate.guards(event.name)):
        launch = Launch(gate.run, folder, gate.timeout)
        if event.name == "Stop" and _is_needless(launch, call):
            continue
        output = call.outputs.get(launch)
        if output is None:
            yield launch
        elif output.passed and call.revision:
            yield _passed(launch, call)
        if output is None or output.passed:
            continue
        problem = f"{gate} {output.account}"
        if output.ending is Ending.INTERRUPTED or settings.action in ("warn", "ask"):
            yield Finding(None, problem, decision=Decision.WARN, audience=Audience.USER)
        elif len(refusals) >= settings.max_refusals:
            remedy = f"{event.name} goes through all the same, after {counted(len(refusals), 'refusal')} in a row."
            yield Finding(None, problem, remedy, Decision.WARN, audience=Audience.USER)
        else:
            yield _refusal(call, event.name, len(refusals))
            remedy = "It has to pass first. Mend the cause, or tell the user why you cannot."
            yield Finding(None, problem, remedy, detail=output.excerpt(MAX_DETAIL_CHARACTERS))
    # All tables share the count. With one each, two gates that fail in turn would never let the agent finish.
    if call.outputs and all(output.passed for output in call.outputs.values()):
        yield from map(Forget, refusals)


@policy("gates", at=Moment.PROMPT)
def reset_count(call: Call, settings: GatesSettings) -> Iterator[Forget]:
    if call.event.prompt:
        for event in get_args(Finish):
            yield from map(Forget, _refusals(call, event))


def _is_needless(launch: Launch, call: Call) -> bool:
    if call.revision is None or journal_settings(call.layers).action == "off":
        return False
    return call.revision == FIRST_REVISION or call.remembers(_passed(launch, call))


def _passed(launch: Launch, call: Call) -> Remember:
    """A digest stands for the command, which may hold a credential."""
    return call.note(f"passed {hashlib.sha256(ascii(launch).encode()).hexdigest()} at {call.revision}")


def _refusal(call: Call, event: str, number: int) -> Remember:
    return call.note(f"{event} {call.event.agent} {number}")


def _refusals(call: Call, event: str) -> list[Remember]:
    return list(takewhile(call.remembers, (_refusal(call, event, number) for number in count())))
