"""What hookd needs to know of a coding agent. Each package in `clients` provides one of these."""

from typing import Protocol

from msgspec import Struct

from hookd.model.events import Event
from hookd.model.findings import Context, Finding


class Capabilities(Struct, frozen=True, kw_only=True):
    """What a client's hooks can do. The pipeline makes up for what they cannot."""

    can_ask: bool  # otherwise a question becomes a refusal
    has_call_ids: bool  # otherwise a call's two events are paired by its input
    takes_context_before_call: bool  # otherwise that context comes after the call


class Reply(Struct, frozen=True):
    findings: tuple[Finding, ...] = ()
    contexts: tuple[Context, ...] = ()


class BadEvent(Exception):
    """`event` holds the name and moment, when that much can be read."""

    def __init__(self, cause: str, event: Event | None) -> None:
        super().__init__(cause, event)  # so that it survives the way back from a worker
        self.event = event

    def __str__(self) -> str:
        return f"the hook event cannot be read: {self.args[0]}"


class Client(Protocol):
    """It has no state, and is sent to worker processes."""

    name: str
    capabilities: Capabilities

    def decode(self, body: bytes) -> Event:
        """Raises `BadEvent`."""

    def encode(self, event: Event, reply: Reply) -> bytes:
        """Empty when there is nothing to say."""
