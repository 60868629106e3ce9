"""What hookd needs to know of a coding agent. Each package in `clients` provides one of these."""

from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookd.model.events import SHOWN_MOMENTS, Event, Moment, Request, RunShell
from hookd.model.findings import Context, Decision, Finding, Rewrite, strictest
from hookd.model.places import Places
from hookd.model.session import Summary
from hookd_shim.dialects import Dialect

if TYPE_CHECKING:
    from hookd.host import Host


class Capabilities(Struct, frozen=True, kw_only=True):
    """What a client's hooks can do. The pipeline makes up for what they cannot, and the manual's table shows it."""

    can_ask: bool  # otherwise a question becomes a refusal
    has_call_ids: bool  # otherwise a call's two events are paired by its input
    reports_every_end: bool  # otherwise a call that is still open when the turn ends may have run
    takes_context_before_call: bool  # otherwise it comes with the call's result
    shows_user: bool  # a reply can hold a line for the person; otherwise the model is asked to pass it on
    can_replace_output: bool  # otherwise secrets in a result cannot be masked
    can_send_back: bool  # a refusal at a finish keeps the agent at work
    skipped_policies: frozenset[str] = frozenset({"route-tools", "scoped-rules"})  # they make no sense here


class ToolNames(Struct, frozen=True, kw_only=True):
    shell: str  # as in a payload
    read: str  # this and the next are what a message tells the model to use
    edit: str


class Reply(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()
    contexts: tuple[Context, ...] = ()
    rewrites: tuple[Rewrite, ...] = ()
    body: bytes = b""  # the event as it came, which holds the result that `rewrites` change

    @property
    def decision(self) -> Decision | None:
        return strictest(self.findings)

    @property
    def is_refusal(self) -> bool:
        return self.decision in (Decision.ASK, Decision.DENY)

    @property
    def new_texts(self) -> dict[str, str]:
        """By the texts of the result that they replace."""
        return {rewrite.old: rewrite.new for rewrite in self.rewrites}


class BadEvent(Exception):
    """`event` holds the name and moment, when that much can be read."""

    def __init__(self, cause: str, event: Event | None) -> None:
        super().__init__(cause, event)  # so that it survives the way back from a worker
        self.event = event

    def __str__(self) -> str:
        return f"the hook event cannot be read: {self.args[0]}"


class Client(Protocol):
    """It has no state, and is sent to worker processes. An `environment` holds the variables that the shim forwards.

    The methods with a body say what holds for most clients.
    """

    name: str  # of its package
    title: str  # in messages
    capabilities: Capabilities
    tools: ToolNames
    dialect: Dialect
    blind_spots: tuple[str, ...]  # sentences for the manual
    project_variable: str = ""  # tells a hook the folder where its session started
    worktree_folder: str = ""  # in a project, for the worktrees that the client makes

    def decode(self, body: bytes) -> Event:
        """Raises `BadEvent`."""

    def encode(self, event: Event, reply: Reply) -> bytes:
        """Empty when there is nothing to say."""

    def settings_files(self, host: "Host") -> list[str]:
        """The user's files that could switch hooks off for a session here, whether or not they exist."""

    def tool_payload(self, tool: str, tool_input: object, cwd: str, session: str = "") -> bytes:
        """What the client would send before it calls one of its tools."""
        return msgspec.json.encode(self.dialect.before_call(tool, tool_input, cwd, session))

    def command_payload(self, command: str, cwd: str, session: str = "") -> bytes:
        return self.tool_payload(self.tools.shell, {"command": command}, cwd, session)

    def tool_event(self, tool: str, tool_input: object, cwd: str) -> Event:
        """Raises `BadEvent`."""
        return self.decode(self.tool_payload(tool, tool_input, cwd))

    def command_event(self, command: str, cwd: str) -> Event:
        """`command` may hold a file's name that is not UTF-8, which JSON cannot."""
        event = self.decode(self.command_payload(command.encode(errors="replace").decode(), cwd))
        return replace(event, request=RunShell(command))

    def is_heard(self, event: Event) -> bool:
        """Whether the model hears a reply to this event that refuses nothing. If not, it comes with a later one."""
        if event.moment is Moment.BEFORE_CALL:
            return self.capabilities.takes_context_before_call
        return event.moment in SHOWN_MOMENTS

    def requests_of(self, event: Event, host: "Host") -> Sequence[Request | None]:
        """What a call that is no command comes to, for a client that looks on disk to decide. In doubt, all it may."""
        return (event.request,)

    def runs_zsh(self, environment: Mapping[str, str]) -> bool:
        """Otherwise bash runs the session's commands."""
        return False

    def is_attended(self, environment: Mapping[str, str]) -> bool:
        """Whether the session is known to put its questions to a person."""
        return False

    def may_answer_for_user(self, host: "Host") -> bool:
        """Whether the settings name a program that could say yes to a question in the person's place."""
        return True

    def folder_variables(self, places: Places) -> dict[str, str]:
        """The variables by which the daemon finds the client's own folders."""
        return {}

    def added_folders(self, host: "Host") -> list[str]:
        """Those beside the project that the user has given the session to work in."""
        return []

    def temp_folder(self, request: RunShell, host: "Host") -> str | None:
        """The `TMPDIR` that the client gives this command, when the session has none of its own."""
        return None

    def instruction_files(self, start: str, host: "Host") -> set[str]:
        """The files that every agent of a session that started in `start` has in its context, compacted or not."""
        return set()

    def past_events(self, name: str, event: Event, summary: Summary, host: "Host") -> Iterator[Event]:
        """From the transcript: attachments and finished calls that hold `name` and are still in the agent's context."""
        return iter(())
