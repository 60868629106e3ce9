"""What reading the payloads of all clients has in common."""

import re
from collections.abc import Callable, Mapping
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta, Raw, Struct

from hookd.model.client import BadEvent
from hookd.model.events import Event, Moment, Request
from hookd.model.paths import MAX_PATH_CHARACTERS

MAX_NAME_CHARACTERS = 1024

Name = Annotated[str, Meta(max_length=MAX_NAME_CHARACTERS)]
Path = Annotated[str, Meta(max_length=MAX_PATH_CHARACTERS)]
Input = TypeVar("Input")

_ESCAPE = re.compile(rb"(?i)(\\\\|\\ud[89ab]\w\w\\ud[c-f]\w\w)|\\ud[89a-f]\w\w")
_DECODE_ERRORS = (ValueError, RecursionError)


class Named(Struct):
    hook_event_name: Name


def decode_with(read: Callable[[bytes], Event], body: bytes, moments: Mapping[str, Moment]) -> Event:
    """Raises `BadEvent` where `read` raises `ValueError`, as msgspec does, or leaves out what every event needs."""
    try:
        return _checked(read(body))
    except _DECODE_ERRORS as error:
        if (whole := without_half_characters(body)) != body:
            return decode_with(read, whole, moments)
        raise BadEvent(str(error) if body.strip() else "it is empty", _bare_event(body, moments)) from None


def tool(shape: type[Input], build: Callable[[Input], Request]) -> Callable[[Raw], Request]:
    """A function from a tool's input, which has this shape, to its request."""
    decoder = msgspec.json.Decoder(shape)
    return lambda raw: build(decoder.decode(raw))


def without_half_characters(text: bytes) -> bytes:
    """A client cuts long text anywhere, even inside an emoji, and JSON decoders reject the half that is left."""
    return _ESCAPE.sub(lambda escape: escape[1] or rb"\ufffd", text) if re.search(rb"\\u[dD]", text) else text


def with_literal_tilde(path: str) -> str:
    """For a client whose file tools take `~` for a folder of that name."""
    return f"./{path}" if path.startswith("~") else path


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
