"""Claude Code itself: its version, and how this user starts it."""

import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from hookd.catalogue.names import plain_name
from hookd.clients.checks import Result, Status, fail, note, ok, warn
from hookd.clients.claude.doctor.setup import MAX_SCRIPT_BYTES, Setup
from hookd.clients.claude.settings.faults import hookless_variables
from hookd.clients.claude.settings.options import ways_of_skipping_hooks
from hookd.clients.claude.version import (
    OLDEST_SUPPORTED,
    ON_FAILURE_SINCE,
    client_program,
    client_version,
    dotted,
)
from hookd.host import Host
from hookd.model.effects import Run
from hookd.model.paths import name_of
from hookd.model.text import some_of
from hookd.shell.interpreter import interpret
from hookd.shell.syntax import LimitExceeded

UPDATE = "Run `claude update`."
STARTUP_FILES = (".profile", ".bash_profile", ".bashrc", ".bash_aliases", ".zshenv", ".zprofile", ".zshrc")


class Start(NamedTuple):
    """A line of shell that starts the client, or sets its variables."""

    place: str
    run: Run
    is_usual: bool  # it applies to plain `claude`


def check_client(setup: Setup) -> Iterator[Result]:
    yield _version()
    for name in hookless_variables(setup.host.environment):
        yield fail(f"{name} is set, so a session started from this shell runs no hooks", f"Run `unset {name}`.")
    for start in starts(setup.host):
        if ways := list(ways_of_skipping_hooks(start.run, setup.host, setup.host.files.read_text)):
            problem = f"{start.place} starts Claude Code with {some_of(ways)}, which leaves hookd out"
            yield Result(Status.FAIL if start.is_usual else Status.WARN, problem, "Take that out of the line.")


def starts(host: Host) -> Iterator[Start]:
    """From the shell's startup files and a wrapper script, read a line at a time. Nothing is run."""
    paths = [f"{host.places.home}/{name}" for name in STARTUP_FILES]
    for path in filter(None, (*paths, client_program())):
        text = (host.files.read_bytes(host.files.resolve(path), MAX_SCRIPT_BYTES) or b"").decode(errors="replace")
        for number, line in enumerate(text.splitlines(), 1):
            if "claude" in line.lower():
                yield from _starts_in(line.strip(), path, number, host)


def _starts_in(line: str, path: str, number: int, host: Host) -> Iterator[Start]:
    with suppress(ValueError, LimitExceeded):
        command, is_usual = _as_command(line, is_wrapper=name_of(path) == "claude")
        for run in interpret(command, host):
            if type(run) is Run and plain_name(run.arguments[0]) == "claude":
                yield Start(f"{host.show(path)}, line {number},", run, is_usual)


def _as_command(line: str, *, is_wrapper: bool) -> tuple[str, bool]:
    """What the line would run, and whether it does so for plain `claude`."""
    if line.startswith("alias "):
        name, _, value = shlex.split(line, comments=True)[-1].partition("=")
        return value, name == "claude"
    if line.startswith("export "):
        return f"{line}\nclaude", True
    if function := re.fullmatch(r"(?:function +)?([\w-]+) *(?:\(\))? *\{(.*)\}", line):
        return function[2], function[1] == "claude"
    return line, is_wrapper


def _version() -> Result:
    if not client_program():
        return note("`claude` is not on the PATH, so its version is not checked")
    if (version := client_version()) is None:
        return warn("`claude --version` failed, or printed no version", "Install Claude Code again.")
    name = f"Claude Code {dotted(version)}"
    if version < OLDEST_SUPPORTED:
        return fail(f"{name} is older than {dotted(OLDEST_SUPPORTED)}, the oldest that hookd supports", UPDATE)
    if version < ON_FAILURE_SINCE:
        return warn(f"{name} ignores `onFailure`, so a call goes through if the shim cannot run", UPDATE)
    return ok(name)
