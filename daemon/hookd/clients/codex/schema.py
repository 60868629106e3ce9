"""The shape of hooks.json. Codex drops all of a file that has another, and hookd's entries with it."""

import json
from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta, Struct, field

from hookd.clients.codex.decode import MOMENTS

_EVENTS = (*MOMENTS, "PreCompact", "SubagentStart")  # Codex passes over any other.

_Count = Annotated[int, Meta(ge=0)]


class _Entry(Struct, tag_field="type", rename="camel", kw_only=True):
    timeout: _Count | None = None
    status_message: str | None = None
    on_failure: Literal["continue", "block"] = "continue"


class _Command(_Entry, tag="command"):
    command: str
    command_windows: str | None = None
    additional_context_limit: _Count | None = None
    is_async: bool = field(name="async", default=False)


class _McpTool(_Entry, tag="mcp_tool"):
    server: str
    tool: str
    input: dict[str, Any] = {}


class _Prompt(_Entry, tag="prompt"):
    pass


class _Agent(_Entry, tag="agent"):
    pass


class _Group(Struct):
    matcher: str | None = None
    hooks: list[_Command | _McpTool | _Prompt | _Agent] = []


class _File(Struct, forbid_unknown_fields=True):
    description: str | None = None
    hooks: dict[str, Any] = {}


def flaws_in(text: str) -> list[str]:
    try:
        hooks = msgspec.convert(json.loads(text or "{}", object_pairs_hook=_without_repeats), _File).hooks
        msgspec.convert({event: hooks[event] for event in _EVENTS if event in hooks}, dict[str, list[_Group]])
    except (ValueError, RecursionError) as error:
        cause = "it starts with a byte order mark" if text.startswith("\ufeff") else error
        return [f"Codex would load no hook at all: {cause}"]
    return []


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    if len(values := dict(pairs)) < len(pairs):
        raise ValueError("an object has a key twice")
    return values
