"""What the shim does when its first try gets no verdict: start the daemon, or else answer in its place.

An exception raised here becomes a line on stderr and exit status 2, which refuses a call whatever the event.
"""

import json
import re

from hookd_shim.call import DEADLINE_SECONDS, MAX_EVENT_BYTES
from hookd_shim.launch import GIVING_WAY, Daemon

RECORD_NAME = "install.json"
GUARDING_EVENTS = ("PreToolUse", "PreSkillShellCommand")
HARMLESS_TOOLS = frozenset(
    {
        "AskUserQuestion",
        "CronList",
        "EnterPlanMode",
        "ExitPlanMode",
        "Glob",
        "Grep",
        "ListAgents",
        "ListMcpResourcesTool",
        "LS",
        "NotebookRead",
        "Read",
        "ReadMcpResourceTool",
        "ReportFindings",
        "TaskGet",
        "TaskList",
        "TaskOutput",
        "TodoWrite",
        "ToolSearch",
        "WebFetch",
        "WebSearch",
    }
)
HEAD_BYTES = 65536
MAX_CAUSE_LENGTH = 300


def recover(event: bytes, headers: str, deadline: float, first_try: tuple[int, bytes] | OSError | None) -> bytes:
    """The reply to print. `first_try` is the daemon's answer, the failure to get one, or None if nothing was sent."""
    if first_try is None:
        return refuse_oversized(event)
    try:
        status, answer = second_try(event, headers, deadline, first_try)
    except OSError as error:
        return stand_in(event, str(error))
    if status == 200:
        return answer
    text = answer.decode(errors="replace").strip()
    if status == 400:
        raise ValueError(text.removeprefix("hookd: "))
    return stand_in(event, f"the daemon answered with status {status}: {text}")


def second_try(event: bytes, headers: str, deadline: float, first: tuple[int, bytes] | OSError) -> tuple[int, bytes]:
    if isinstance(first, tuple) and first[0] != GIVING_WAY:
        return first
    if isinstance(first, TimeoutError):
        raise TimeoutError(f"the daemon did not answer within {DEADLINE_SECONDS} s")
    # An event that kills the daemon gets to do so twice at most.
    was_dropped = isinstance(first, ConnectionResetError | BrokenPipeError)
    return installed_daemon().post("/event", event, deadline, headers, retry=not was_dropped)


def installed_daemon() -> Daemon:
    record = f"{__file__.rsplit('/', 3)[0]}/{RECORD_NAME}"
    try:
        with open(record, "rb") as file:
            return Daemon(**json.load(file)["daemon"])
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise OSError(f"the install record {record} is missing or damaged") from error


def stand_in(event: bytes, cause: str) -> bytes:
    cause = " ".join(cause.split())[:MAX_CAUSE_LENGTH].rstrip(".")
    remedy = (
        "To mend hookd, run `hookd install` in a terminal. To remove it, run `hookd uninstall`, "
        "or delete the hooks that name hookd from Claude Code's settings.json."
    )
    return unchecked(*names_in(event), f"{cause}. {remedy}")


def refuse_oversized(event: bytes) -> bytes:
    def field(key: bytes) -> str:
        match = re.search(rb'"%b"\s*:\s*"([\w-]+)"' % key, event[:HEAD_BYTES])
        return match[1].decode() if match else ""

    cause = f"the event is over the limit of {MAX_EVENT_BYTES >> 20} MB"
    if not (name := field(b"hook_event_name")):
        raise ValueError(cause)
    return unchecked(name, field(b"tool_name"), f"{cause}. Work in smaller pieces.")


def has_field(event: bytes, key: str) -> bool:
    """At the top level, where a tool's input cannot put it."""
    try:
        fields = json.loads(event)
    except (ValueError, RecursionError):
        return False
    return isinstance(fields, dict) and key in fields


def names_in(event: bytes) -> tuple[str, str]:
    """The event's name and, before a call, the tool's."""
    if not event.strip():
        raise ValueError("the event is empty")
    try:
        fields = json.loads(event)
    except (ValueError, RecursionError) as error:
        raise ValueError(f"the event is not valid JSON: {error}") from error
    match fields:
        case {"hook_event_name": str(name)} if name not in GUARDING_EVENTS:
            return name, ""
        case {"hook_event_name": str(name), "tool_name": str(tool), "tool_input": dict()}:
            return name, tool
        case {"hook_event_name": str(name)}:
            raise ValueError(f"a {name} event needs a string `tool_name` and an object `tool_input`")
    raise ValueError("the event is not an object with a string `hook_event_name`")


def unchecked(name: str, tool: str, explanation: str) -> bytes:
    """Leave a call that can change something to the user, and let anything else pass with a warning."""
    if name in GUARDING_EVENTS and tool not in HARMLESS_TOOLS:
        reason = f"hookd could not check this call: {explanation}"
        decision = {"hookEventName": name, "permissionDecision": "ask", "permissionDecisionReason": reason}
        return json.dumps({"hookSpecificOutput": decision}).encode()
    return json.dumps({"systemMessage": f"hookd did not see this event: {explanation}"}).encode()
