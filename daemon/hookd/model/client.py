"""What hookd needs to know of a coding agent. Each package in `clients` provides one of these."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Protocol

from msgspec import Struct

from hookd.model.events import Event, Outcome, RunShell
from hookd.model.findings import Context, Finding, Rewrite
from hookd.model.places import Places
from hookd.model.session import Summary

if TYPE_CHECKING:
    from hookd.host import Host


class Capabilities(Struct, frozen=True, kw_only=True):
    """What a client's hooks can do. The pipeline makes up for what they cannot."""

    can_ask: bool  # otherwise a question becomes a refusal
    has_call_ids: bool  # otherwise a call's two events are paired by its input
    reports_every_end: bool = True  # otherwise a call that is still open when the turn ends may have run


class Reply(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()
    contexts: tuple[Context, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()
    body: bytes = b""  # the event as it came, which holds the result that `rewrites` change


class BadEvent(Exception):
    """`event` holds the name and moment, when that much can be read."""

    def __init__(self, cause: str, event: Event | None) -> None:
        super().__init__(cause, event)  # so that it survives the way back from a worker
        self.event = event

    def __str__(self) -> str:
        return f"the hook event cannot be read: {self.args[0]}"


class Client(Protocol):
    """It has no state, and is sent to worker processes. An `environment` holds the variables that the shim forwards."""

    name: str  # of its package, and in the registry
    title: str  # in messages
    capabilities: Capabilities
    project_variable: str  # tells a hook the folder where its session started; empty if none does
    worktree_folder: str  # in a project, for the worktrees that the client makes; empty if it makes none

    def decode(self, body: bytes) -> Event:
        """Raises `BadEvent`."""

    def encode(self, event: Event, reply: Reply) -> bytes:
        """Empty when there is nothing to say."""

    def command_event(self, command: str, cwd: str) -> Event:
        """What the client would send before it runs `command`."""

    def tool_event(self, tool: str, tool_input: object, cwd: str) -> Event:
        """The same for any of its tools. Raises `BadEvent`."""

    def ending_of(self, event: Event, outcome: Outcome) -> Event:
        """What the client would send once the call that `event` announces has ended."""

    def runs_zsh(self, environment: Mapping[str, str]) -> bool:
        """Otherwise bash runs the session's commands."""

    def is_attended(self, environment: Mapping[str, str]) -> bool:
        """Whether the session is known to put its questions to a person."""

    def may_answer_for_user(self, host: "Host") -> bool:
        """Whether the settings name a program that could say yes to a question in the person's place."""

    def folder_variables(self, places: Places) -> dict[str, str]:
        """The variables by which the daemon finds the client's own folders."""

    def settings_files(self, host: "Host") -> list[str]:
        """The user's files that could switch hooks off for a session here, whether or not they exist."""

    def added_folders(self, host: "Host") -> list[str]:
        """Those beside the project that the user has given the session to work in."""

    def temp_folder(self, request: RunShell, host: "Host") -> str | None:
        """The `TMPDIR` that the client gives this command, when the session has none of its own."""

    def instruction_files(self, start: str, host: "Host") -> set[str]:
        """The files that every agent of a session that started in `start` has in its context, compacted or not."""

    def past_events(self, name: str, event: Event, summary: Summary, host: "Host") -> Iterator[Event]:
        """From the transcript: attachments and finished calls that hold `name` and are still in the agent's context."""
