"""What reading the payloads of all clients has in common."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct
from msgspec.structs import replace

from hookd.model.client import BadEvent
from hookd.model.events import Event, Moment, Outcome
from hookd.model.paths import MAX_PATH_CHARACTERS

MAX_NAME_CHARACTERS = 1024

Name = Annotated[str, Meta(max_length=MAX_NAME_CHARACTERS)]
Path = Annotated[str, Meta(max_length=MAX_PATH_CHARACTERS)]

_ESCAPE = re.compile(rb"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w")
_DECODE_ERRORS = (ValueError, RecursionError)


class Named(Struct):
    hook_event_name: Name


class Payload(Named):
    """The fields that most clients have. An adapter adds its own."""

    session_id: Name
    cwd: Path
    transcript_path: Path | None = None
    agent_id: Name | None = None
    agent_type: Name | None = None
    tool_name: Name = ""
    tool_use_id: Name = ""
    tool_input: Raw = Raw(b"null")
    tool_response: Raw = Raw(b"null")
    duration_ms: float | None = None
    prompt: str = ""
    source: str = ""
    stop_hook_active: bool = False

    def is_call(self, moment: Moment) -> bool:
        return moment in (Moment.BEFORE_CALL, Moment.AFTER_CALL) and bool(self.tool_name)

    def timed(self, outcome: Outcome) -> Outcome:
        return outcome if self.duration_ms is None else replace(outcome, seconds=self.duration_ms / 1000)

    def as_event(self, moment: Moment) -> Event:
        """With what these fields say by themselves."""
        source = self.source if moment is Moment.SESSION_START else ""
        return Event(
            moment=moment,
            name=self.hook_event_name,
            session=self.session_id,
            cwd=self.cwd,
            agent=self.agent_id or "",
            agent_type=self.agent_type or "",
            transcript=self.transcript_path or "",
            tool=self.tool_name,
            call_id=self.tool_use_id,
            tool_input=bytes(self.tool_input),
            prompt=self.prompt,
            compacted=self.hook_event_name == "PostCompact" or source == "compact",
            is_sent_back=self.stop_hook_active,
            is_new_session=source in ("startup", "clear", "new"),
        )


def response_in(body: bytes) -> object:
    """The tool's response, in a `Payload` that has been decoded once."""
    return msgspec.json.decode(msgspec.json.decode(without_half_characters(body), type=Payload).tool_response)


def decode_with(read: Callable[[bytes], Event], body: bytes, moments: Mapping[str, Moment]) -> Event:
    """Raises `BadEvent` where `read` raises `ValueError`, as msgspec does, or leaves out what every event needs."""
    try:
        return _checked(read(body))
    except _DECODE_ERRORS as error:
        if (whole := without_half_characters(body)) != body:
            return decode_with(read, whole, moments)
        raise BadEvent(str(error) if body.strip() else "it is empty", _bare_event(body, moments)) from None


def without_half_characters(text: bytes) -> bytes:
    """A client cuts long text anywhere, even inside an emoji, and JSON decoders reject the half that is left."""
    return _ESCAPE.sub(lambda escape: escape[1] or rb"\ufffd", text) if re.search(rb"\\u[dD]", text) else text


def _checked(event: Event) -> Event:
    if event.moment in (Moment.BEFORE_CALL, Moment.AFTER_CALL) and not event.tool:
        raise ValueError("Object missing required field `tool_name`")
    if not event.cwd.startswith("/"):
        raise ValueError("Expected an absolute path - at `$.cwd`")
    return event


def _bare_event(body: bytes, moments: Mapping[str, Moment]) -> Event | None:
    try:
        name = msgspec.json.decode(body, type=Named).hook_event_name
    except _DECODE_ERRORS:
        return None
    return Event(moments.get(name, Moment.OTHER), name, session="", cwd="/")
