"""What the shim does when its first try gets no verdict: start the daemon, or else answer in its place.

An exception raised here becomes a line on stderr and exit status 2, which refuses a call whatever the event.
"""

import json
import re
from collections.abc import Container

from hookd_shim.call import DEADLINE_SECONDS, MAX_EVENT_BYTES
from hookd_shim.dialects import Dialect, installed_dialects, sender_of
from hookd_shim.launch import GIVING_WAY, Daemon

RECORD_NAME = "install.json"
HEAD_BYTES = 65536
MAX_CAUSE_LENGTH = 300


Answer = tuple[int, bytes]


def recover(path: str, event: bytes, headers: str, deadline: float, first_try: Answer | OSError | None) -> bytes:
    """The reply to print. `first_try` is the daemon's answer, the failure to get one, or None if nothing was sent."""
    if first_try is None:
        return refuse_oversized(path, event)
    try:
        status, answer = second_try(path, event, headers, deadline, first_try)
    except OSError as error:
        return stand_in(path, event, str(error))
    if status == 200:
        return answer
    text = answer.decode(errors="replace").strip()
    if status == 400:
        raise ValueError(text.removeprefix("hookd: "))
    return stand_in(path, event, f"the daemon answered with status {status}: {text}")


def second_try(path: str, event: bytes, headers: str, deadline: float, first: Answer | OSError) -> Answer:
    if isinstance(first, tuple) and first[0] != GIVING_WAY:
        return first
    if isinstance(first, TimeoutError):
        raise TimeoutError(f"the daemon did not answer within {DEADLINE_SECONDS} s")
    # An event that kills the daemon gets to do so twice at most.
    was_dropped = isinstance(first, ConnectionResetError | BrokenPipeError)
    return installed_daemon().post(path, event, deadline, headers, retry=not was_dropped)


def installed_daemon() -> Daemon:
    record = f"{__file__.rsplit('/', 3)[0]}/{RECORD_NAME}"
    try:
        with open(record, "rb") as file:
            return Daemon(**json.load(file)["daemon"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise OSError(f"the install record {record} is missing or damaged") from error


def stand_in(path: str, event: bytes, cause: str) -> bytes:
    fields = fields_of(event)
    dialect, name, tool = dialect_for(path, fields), fields["hook_event_name"], fields.get("tool_name")
    if name in dialect.guarding_events and not (isinstance(tool, str) and "tool_input" in fields):
        raise ValueError(f"a {name} event needs a string `tool_name` and a `tool_input`")
    cause = " ".join(cause.split())[:MAX_CAUSE_LENGTH].rstrip(".")
    remedy = (
        "To mend hookd, run `hookd install` in a terminal. To remove it, run `hookd uninstall`, "
        f"or delete the hooks that name hookd from {dialect.registered_in}."
    )
    return unchecked(dialect, str(name), str(tool), f"{cause}. {remedy}")


def refuse_oversized(path: str, event: bytes) -> bytes:
    ahead_of_input = event[:HEAD_BYTES].decode(errors="replace").partition('"tool_input"')[0]
    fields = dict(re.findall(r'"(\w+)"\s*:\s*"([^"\\]*)"', ahead_of_input))
    cause = f"the event is over the limit of {MAX_EVENT_BYTES >> 20} MB"
    if not (name := fields.get("hook_event_name")):
        raise ValueError(cause)
    return unchecked(dialect_for(path, fields), name, fields.get("tool_name", ""), f"{cause}. Work in smaller pieces.")


def fields_of(event: bytes) -> dict[str, object]:
    if not event.strip():
        raise ValueError("the event is empty")
    try:
        fields = json.loads(event)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the event is not valid JSON: {error}") from error
    if not (isinstance(fields, dict) and isinstance(fields.get("hook_event_name"), str)):
        raise ValueError("the event is not an object with a string `hook_event_name`")
    return fields


def dialect_for(path: str, keys: Container[str]) -> Dialect:
    dialects = installed_dialects()
    entries = path.removeprefix("/event").lstrip("/") or next(iter(dialects))
    return dialects[sender_of(keys, entries, dialects)]


def unchecked(dialect: Dialect, name: str, tool: str, explanation: str) -> bytes:
    """Stop a call that can change something, and let anything else pass with a warning."""
    if name in dialect.guarding_events and tool not in dialect.harmless_tools:
        return dialect.refuse(name, f"hookd could not check this call: {explanation}").encode()
    return dialect.warn(name, f"hookd did not see this event: {explanation}").encode()
