"""The payloads of entries whose event is named in camelCase. Most do not say which event they are."""

import re

import msgspec
from msgspec import Raw

# The first of these keys that a payload has tells its event.
_EVENTS = {
    "notification_type": "Notification",
    "hookName": "PermissionRequest",
    "toolResult": "PostToolUse",
    "error": "PostToolUseFailure",
    "toolName": "PreToolUse",
    "response": "SubagentStop",
    "stopReason": "Stop",
    "agentName": "SubagentStart",
    "prompt": "UserPromptSubmit",
    "source": "SessionStart",
    "reason": "SessionEnd",
    "trigger": "PreCompact",
}
_TOOLS = {
    **dict.fromkeys(("edit", "apply_patch", "str_replace_editor"), "Edit"),
    **dict.fromkeys(("grep", "rg"), "Grep"),
    "bash": "Bash",
    "view": "Read",
    "create": "Write",
    "glob": "Glob",
    "task": "Agent",
    "web_fetch": "WebFetch",
    "web_search": "WebSearch",
}


def in_pascal_case(body: bytes) -> bytes:
    """The same event, as hookd's own entries get it."""
    fields = msgspec.json.decode(body, type=dict[str, Raw])
    name = next((event for key, event in _EVENTS.items() if key in fields), None)
    if name is None or "sessionId" not in fields:
        raise ValueError("Object missing required field `hook_event_name`")
    payload: dict[str, object] = {_snake_case(key): value for key, value in fields.items()}
    if "toolName" in fields:
        tool = msgspec.json.decode(fields["toolName"], type=str)
        payload |= {"tool_name": _TOOLS.get(tool, tool), "tool_input": fields.get("toolArgs")}
    if "toolResult" in fields:
        result = msgspec.json.decode(fields["toolResult"], type=dict[str, Raw])
        payload["tool_result"] = {_snake_case(key): value for key, value in result.items()}
    return msgspec.json.encode(payload | {"hook_event_name": name})


def _snake_case(key: str) -> str:
    return re.sub("(?=[A-Z])", "_", key).lower()
