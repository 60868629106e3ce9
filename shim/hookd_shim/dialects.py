"""As much of each client's hook format as it takes to tell who is calling, and to answer for a daemon that is down.

The adapters declare these, and `hookd install` writes them into a file beside the shim.
"""

import json
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass
from string import Template

FILE_NAME = "dialects.json"


@dataclass(frozen=True, kw_only=True)
class Dialect:
    """Every payload names its event in `hook_event_name`, and its tool in `tool_name`."""

    guarding_events: Sequence[str]
    harmless_tools: Sequence[str]  # these pass unchecked
    refusal: str  # a reply, in which `$event` and `$text` stand for JSON strings
    warning: str  # the same for an event that passes; empty where nothing can be said
    registered_in: str  # where a person finds the entries, for the end of a sentence
    # A client may also run the entries of another. Its payloads then have one key and lack another.
    runs_entries_of: str = ""
    has_key: str = ""
    lacks_key: str = ""

    def before_call(self, tool: str, tool_input: object, cwd: str, session: str) -> dict[str, object]:
        """The least that a payload needs to announce a call."""
        event = {"hook_event_name": self.guarding_events[0], "session_id": session, "cwd": cwd}
        mark = {self.has_key: ""} if self.has_key else {}
        return {**event, **mark, "tool_name": tool, "tool_input": tool_input}

    def refuse(self, event: str, text: str) -> str:
        return _filled(self.refusal, event, text)

    def warn(self, event: str, text: str) -> str:
        return _filled(self.warning, event, text)


def sender_of(keys: Container[str], entries: str, dialects: Mapping[str, Dialect]) -> str:
    """The client that sent a payload with these top-level keys. Variables are no sign: a project can set them."""
    for name, dialect in dialects.items():
        if dialect.runs_entries_of == entries and dialect.has_key in keys and dialect.lacks_key not in keys:
            return name
    return entries


def installed_dialects() -> dict[str, Dialect]:
    """The first is that of entries which name no client."""
    with open(f"{__file__.rpartition('/')[0]}/{FILE_NAME}", "rb") as file:
        return {name: Dialect(**fields) for name, fields in json.load(file).items()}


def _filled(template: str, event: str, text: str) -> str:
    return Template(template).substitute(event=json.dumps(event), text=json.dumps(text))
