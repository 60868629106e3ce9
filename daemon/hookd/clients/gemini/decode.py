"""Hook payloads, turned into events. Unknown fields, tools and events are fine."""

import re
from itertools import islice

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookd.clients.gemini.tools import ALIASES, decode_outcome, decode_request
from hookd.clients.payloads import Name, Payload, decode_with
from hookd.model.events import Event, Moment

MAX_MENTIONS = 200

# PreCompress is left out: it fires before every turn of the model, whether or not anything is compressed.
MOMENTS = {
    "BeforeTool": Moment.BEFORE_CALL,
    "AfterTool": Moment.AFTER_CALL,
    "BeforeAgent": Moment.PROMPT,
    "AfterAgent": Moment.FINISH,
    "Notification": Moment.OTHER,
    "SessionStart": Moment.SESSION_START,
    "SessionEnd": Moment.SESSION_END,
}

_ATTACHMENTS = "\n--- Content from referenced files ---"
_ATTACHED_FILE = re.compile(r"^Content from @(.{1,999}):$", re.MULTILINE)
_HOOK_CONTEXT = re.compile(r"\A<hook_context>[^<]*</hook_context>\s*")


class _McpTool(Struct):
    server_name: Name
    tool_name: Name


class _Payload(Payload):
    mcp_context: _McpTool | None = None
    notification_type: Name = ""


_payload = msgspec.json.Decoder(_Payload)


def decode(body: bytes) -> Event:
    return decode_with(lambda text: _event(_payload.decode(text)), body, MOMENTS)


def _event(payload: _Payload) -> Event:
    moment, mcp = MOMENTS.get(payload.hook_event_name, Moment.OTHER), payload.mcp_context
    tool = f"mcp__{mcp.server_name}__{mcp.tool_name}" if mcp else payload.tool_name
    typed, _, attached = payload.prompt.partition(_ATTACHMENTS) if moment is Moment.PROMPT else ("", "", "")
    return replace(
        payload.as_event(moment),
        name="Stop" if moment is Moment.FINISH else payload.hook_event_name,  # as gates call it
        tool=tool,
        tool_aliases=(payload.tool_name,) if mcp else ALIASES.get(tool, ()),
        request=decode_request(tool, payload.tool_input) if payload.is_call(moment) else None,
        outcome=decode_outcome(tool, payload.tool_response) if moment is Moment.AFTER_CALL else None,
        opens_prompt=payload.notification_type == "ToolPermission",
        prompt=_HOOK_CONTEXT.sub("", typed),
        mentions=tuple(found[1] for found in islice(_ATTACHED_FILE.finditer(attached), MAX_MENTIONS)),
    )
