"""Run linters on the files that a call wrote, and tell the model the result.

    [[lint.commands]]
    paths = ["*.py"]
    run = ["ruff", "check", "{file}"]

    [[lint.commands]]
    paths = ["*.ts", "*.tsx"]
    run = ["node_modules/.bin/eslint", "--fix", "{files}"]
    timeout = 45

Reports a file that an Edit, a Write or a shell command leaves failing, and says when it is clean again. A file that
was clean and stays so gets no reply, and `cat a.py` runs nothing. A linter that is missing is reported once a session.
In a profile the table waits for `hookd trust`.

- `paths`: the files that a command is for. Default: the table's `paths`, or every file.
- `run`: the program and its arguments, with no shell. It runs in the profile's folder, with the session's `PATH` and
  `TMPDIR`, `HOME`, `LANG` and no other variable. `{file}` runs it for each file and `{files}` once for all, up to 50.
  Each is a whole argument or follows `--option=`. With neither it runs once. Commands for one file run in order.
- `timeout`: in seconds. Default: 20. The linters of one call get 60 in all.
- `action`: `deny` sends a failure as a blocking error. Default: it is sent as context.
"""

import re
import shlex
from collections.abc import Iterator
from typing import Annotated

from msgspec import Meta, Struct

from hookd.api import (
    Audience,
    Call,
    Context,
    Decision,
    Ending,
    Finding,
    Forget,
    Moment,
    Need,
    NeedsFiles,
    NeedsProgram,
    Output,
    PathSettings,
    Remember,
    policy,
)
from hookd.model.launches import MAX_PROGRAM_SECONDS, Launch, check_arguments
from hookd.model.paths import is_within, parent, relative
from hookd.model.text import printable, shorten

MAX_FILES = 50
MAX_DETAIL_CHARACTERS = 2000

_PLACEHOLDER = re.compile(r"(-[\w-]+=)?\{files?\}")


class Command(Struct, frozen=True, forbid_unknown_fields=True):
    run: tuple[str, ...]
    paths: tuple[str, ...] | None = None
    timeout: Annotated[float, Meta(gt=0, le=MAX_PROGRAM_SECONDS[Moment.AFTER_CALL])] = 20

    def __post_init__(self) -> None:
        check_arguments(self.run)
        for position, word in enumerate(self.run):
            # Inside a longer word, as in `sh -c`, a file's name could be taken for code.
            if _PLACEHOLDER.search(word) and not (position and _PLACEHOLDER.fullmatch(word)):
                raise ValueError("`{file}` and `{files}` must be a whole argument, or follow `--option=`")

    def __str__(self) -> str:
        return f"`{shorten(shlex.join(word for word in self.run if not _PLACEHOLDER.fullmatch(word)), 60)}`"

    def batches(self, paths: list[str]) -> list[list[str]]:
        return [[path] for path in paths] if any(word.endswith("{file}") for word in self.run) else [paths]

    def arguments(self, paths: list[str], folder: str) -> Iterator[str]:
        """The command's words. Each file's name starts with `./` or `/`, so that no program takes it for an option."""
        names = [f"./{relative(path, folder)}" if is_within(path, folder) else path for path in paths]
        for word in self.run:
            if placeholder := _PLACEHOLDER.fullmatch(word):
                yield from ((placeholder[1] or "") + name for name in names)
            else:
                yield word


class Settings(PathSettings, frozen=True):
    commands: tuple[Command, ...] = ()

    def needs(self) -> Iterator[Need]:
        yield from super().needs()
        for command in self.commands:
            yield NeedsFiles(command.paths or (), one_is_enough=True)  # Few projects have every kind that it takes.
            yield NeedsProgram(command.run[0])

    def summary(self) -> str | None:
        return "files must pass " + ", ".join(map(str, self.commands)) if self.action == "deny" else None


Results = Iterator[Finding | Context | Remember | Forget | Launch]


@policy("lint", at=Moment.AFTER_CALL, runs_programs=True)
def lint(call: Call, settings: Settings) -> Results:
    written = [file.path for file in call.written_files()]
    for command in settings.commands:
        paths = [path for path in written if command.paths is None or call.matches(command.paths, path)]
        by_folder: dict[str, list[str]] = {}
        for path in paths[:MAX_FILES]:
            by_folder.setdefault(call.folder_for(parent(path)), []).append(path)
        for folder, group in by_folder.items():
            for batch in command.batches(group):
                launch = Launch(tuple(command.arguments(batch, folder)), folder, command.timeout, tuple(batch))
                if output := call.outputs.get(launch):
                    yield from _report(command, batch, output, call, settings)
                else:
                    yield launch
        if rest := paths[MAX_FILES:]:
            problem = f"{command} did not check {call.show_some(rest)}, since it takes {MAX_FILES} files a call"
            yield Finding(rest[0], problem, "Run it on them yourself.", Decision.WARN)


def _report(command: Command, paths: list[str], output: Output, call: Call, settings: Settings) -> Results:
    takes_files = any(map(_PLACEHOLDER.fullmatch, command.run))
    notes = {path: call.note(shlex.join((*command.run, path if takes_files else ""))) for path in paths}
    if output.ending is Ending.NOT_STARTED:
        problem = f"`{command.run[0]}` {output.account}, so its checks are skipped"
        remedy = f"It has to be on the PATH that {call.host.client.title} started with."
        yield Finding(None, problem, remedy, Decision.WARN, audience=Audience.BOTH, once=True)
    elif output.ending is not Ending.EXITED:
        problem = f"{call.show_some(paths)} went unchecked: {command} {output.account}"
        yield Finding(None, problem, decision=Decision.WARN, audience=Audience.BOTH)
    elif not output.passed:
        failing = [path for path in paths if _is_named(path, output.text, call)] or paths
        yield from (notes[path] for path in failing)
        yield Finding(
            failing[0],
            f"{command} {output.account} {'on' if takes_files else 'after this change to'} {call.show_some(failing)}",
            decision=Decision.DENY if settings.action else Decision.WARN,
            also=tuple(failing[1:]),
            detail=output.excerpt(MAX_DETAIL_CHARACTERS),
        )
    elif fixed := [path for path in paths if call.remembers(notes[path])]:
        yield from (Forget(notes[path]) for path in fixed)
        subject = call.show_some(fixed) if takes_files else "the project"
        yield Context(printable(f"lint: {command} finds {subject} clean again."))


def _is_named(path: str, text: str, call: Call) -> bool:
    name = relative(path, call.folder_for(parent(path)))
    return name in text and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?!\w)", text))
