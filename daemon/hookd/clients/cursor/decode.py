"""Hook payloads, turned into events. Unknown fields, tools and events are fine."""

import codecs
from contextlib import suppress

import msgspec
from msgspec import Raw, Struct

from hookd.clients.cursor.tools import ALIASES, decode_request
from hookd.clients.messages import SENT_BACK
from hookd.clients.payloads import Name, Named, Path, decode_with, without_half_characters
from hookd.clients.results import strings_in
from hookd.model.events import Event, Moment, Outcome

MCP_PREFIX = "MCP:"

_BEFORE = ("PreToolUse", "BeforeShellExecution", "BeforeMCPExecution", "BeforeReadFile")
_AFTER = ("PostToolUse", "PostToolUseFailure", "AfterShellExecution", "AfterMCPExecution", "AfterFileEdit")
_MOMENTS = {
    **dict.fromkeys(_BEFORE, Moment.BEFORE_CALL),
    **dict.fromkeys(_AFTER, Moment.AFTER_CALL),
    **dict.fromkeys(("BeforeSubmitPrompt", "UserPromptSubmit"), Moment.PROMPT),
    "SessionStart": Moment.SESSION_START,
    "SessionEnd": Moment.SESSION_END,
    "Stop": Moment.FINISH,
}
# A payload names its event in either case. hookd uses PascalCase, as profiles do.
MOMENTS = _MOMENTS | {name[0].lower() + name[1:]: moment for name, moment in _MOMENTS.items()}
# These events are each about one tool, and its input is the payload itself.
_TOOL_OF_EVENT = {
    "BeforeShellExecution": "Shell",
    "AfterShellExecution": "Shell",
    "BeforeReadFile": "Read",
    "AfterFileEdit": "Write",
}


class _Attachment(Struct):
    file_path: Path = ""


class _Payload(Named):
    conversation_id: Name = ""
    session_id: Name = ""
    cwd: Path | None = None
    workspace_roots: tuple[Path, ...] = ()
    tool_name: Name = ""
    tool_use_id: Name | None = None
    tool_input: Raw = Raw(b"null")
    tool_output: object = ""
    output: object = ""
    prompt: str = ""
    attachments: tuple[_Attachment, ...] | None = None
    status: str = ""
    loop_count: int = 0


class _ShellOutput(Struct, rename="camel"):
    exit_code: int | None = None
    stdout: str = ""
    output: str = ""


_payload = msgspec.json.Decoder(_Payload)


def decode(body: bytes) -> Event:
    return decode_with(_event, body.removeprefix(codecs.BOM_UTF8), MOMENTS)


def mcp_result_in(body: bytes) -> object:
    """Of an event whose outcome is replaceable."""
    payload = _payload.decode(without_half_characters(body.removeprefix(codecs.BOM_UTF8)))
    return msgspec.json.decode(str(payload.tool_output))


def pascal_case(name: str) -> str:
    return name[:1].upper() + name[1:]


def _event(body: bytes) -> Event:
    payload = _payload.decode(body)
    name = pascal_case(payload.hook_event_name)
    moment = MOMENTS.get(name, Moment.OTHER)
    if moment is Moment.FINISH and payload.status in ("aborted", "error"):
        moment = Moment.INTERRUPT
    tool, tool_input = _call(name, payload, body)
    is_call = moment in (Moment.BEFORE_CALL, Moment.AFTER_CALL) and bool(tool)
    return Event(
        moment,
        name,
        session=payload.conversation_id or payload.session_id,
        cwd=payload.cwd or next(iter(payload.workspace_roots), ""),
        tool=f"mcp__unknown__{tool.removeprefix(MCP_PREFIX)}" if tool.startswith(MCP_PREFIX) else tool,
        tool_aliases=(tool,) if tool.startswith(MCP_PREFIX) else ALIASES.get(tool, ()),
        has_own_folder=tool == "Shell" and bool(payload.cwd),
        call_id=payload.tool_use_id or tool,  # The narrower events have none.
        tool_input=bytes(tool_input),
        request=decode_request(tool, tool_input) if is_call else None,
        outcome=_outcome(name, tool, payload) if moment is Moment.AFTER_CALL else None,
        prompt="" if SENT_BACK in payload.prompt else payload.prompt,
        mentions=tuple(filter(None, (each.file_path for each in payload.attachments or ()))),
        compacted=name == "PreCompact",
        is_sent_back=payload.loop_count > 0,
        is_new_session=moment is Moment.SESSION_START,
    )


def _call(name: str, payload: _Payload, body: bytes) -> tuple[str, Raw]:
    """The tool and its input, as `preToolUse` would give them."""
    if name in _TOOL_OF_EVENT:
        return _TOOL_OF_EVENT[name], Raw(body)
    tool = MCP_PREFIX + payload.tool_name if name.endswith("MCPExecution") else payload.tool_name
    if bytes(payload.tool_input).startswith(b'"'):  # JSON within a string
        return tool, Raw(msgspec.json.decode(payload.tool_input, type=str) or "{}")
    return tool, payload.tool_input


def _outcome(name: str, tool: str, payload: _Payload) -> Outcome:
    """An output of an unexpected shape only says less: the call still has to be checked."""
    text = str(payload.tool_output or payload.output or "")
    with suppress(ValueError, RecursionError):
        if tool == "Shell":
            shell = msgspec.json.decode(text, type=_ShellOutput)
            return Outcome(not shell.exit_code, shell.stdout or shell.output, texts=(shell.stdout or shell.output,))
        if tool.startswith(MCP_PREFIX) and name == "PostToolUse" and str(payload.tool_output).startswith("{"):
            return Outcome(True, texts=tuple(strings_in(msgspec.json.decode(text))), is_replaceable=True)
    is_error = name == "PostToolUseFailure"
    return Outcome(not is_error, text if tool in ("Shell", "Grep") else "", texts=(text,), is_error=is_error)
