"""Hook payloads, turned into events. Unknown fields, tools and events are fine."""

import re

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookd.clients.copilot.camel_case import in_pascal_case
from hookd.clients.copilot.registration import MOMENTS
from hookd.clients.copilot.tools import decode_request, names_of
from hookd.clients.messages import SENT_BACK
from hookd.clients.payloads import Name, Payload, decode_with
from hookd.model.events import Event, Moment, Outcome

_EXIT_CODE = re.compile(r"<[^<>\n]* completed with exit code (-?\d+)>")
_SHELL_ID = re.compile(r"(?:shellId|with id): ([^\s)>]+)")
_STOPPED = re.compile(r"<command with id: \S+ stopped>")
_SHOW_NO_CONTENT = ("Write", "Edit", "Glob")


class _Result(Struct):
    text_result_for_llm: str = ""


class _Payload(Payload):
    parent_agent_id: Name | None = None
    tool_result: _Result | None = None
    error: object = ""
    notification_type: str = ""
    message: object = ""

    @property
    def text(self) -> str:
        return self.tool_result.text_result_for_llm if self.tool_result else ""

    def shell_in(self, line: str) -> str:
        """Each agent numbers its own shells."""
        ids = _SHELL_ID.findall(line)
        return f"{self.session_id} {ids[-1]}" if ids else ""


class _Head(Struct):
    session_id: Name | None = None


_head = msgspec.json.Decoder(_Head)
_payload = msgspec.json.Decoder(_Payload)


def decode(body: bytes) -> Event:
    return decode_with(_event, body, MOMENTS)


def _event(body: bytes) -> Event:
    payload = _payload.decode(in_pascal_case(body) if _head.decode(body).session_id is None else body)
    moment = _moment(payload)
    request = decode_request(payload.tool_name, payload.tool_input) if payload.is_call(moment) else None
    tool, *aliases = names_of(payload.tool_name, request)
    return replace(
        payload.as_event(moment),
        session=payload.parent_agent_id or payload.session_id,
        tool=tool,
        tool_aliases=tuple(aliases),
        request=request,
        outcome=_outcome(payload) if moment is Moment.AFTER_CALL else None,
        prompt=payload.prompt if moment is Moment.PROMPT and SENT_BACK not in payload.prompt else "",
        finished_call=_finished_shell(payload),
        opens_prompt=payload.notification_type == "permission_prompt",
        compacted=payload.hook_event_name == "PreCompact",
    )


def _moment(payload: _Payload) -> Moment:
    """No person types a subagent's prompt, and only its `SubagentStop` can send it back."""
    if payload.agent_id and payload.hook_event_name in ("UserPromptSubmit", "Stop"):
        return Moment.OTHER
    return MOMENTS.get(payload.hook_event_name, Moment.OTHER)


def _finished_shell(payload: _Payload) -> str:
    """The client sends no notification of an end that the agent has seen for itself."""
    if payload.notification_type in ("shell_completed", "shell_detached_completed"):
        return payload.shell_in(str(payload.message))
    last_line = payload.text.rpartition("\n")[2] if payload.tool_name in ("Bash", "read_bash", "stop_bash") else ""
    return payload.shell_in(last_line) if _EXIT_CODE.fullmatch(last_line) or _STOPPED.fullmatch(last_line) else ""


def _outcome(payload: _Payload) -> Outcome:
    if payload.hook_event_name == "PostToolUseFailure":
        return Outcome(False, texts=(str(payload.error),), is_error=True)
    text = payload.text
    if payload.tool_name != "Bash":
        output = text if payload.tool_name == "Grep" else ""
        texts = () if payload.tool_name in _SHOW_NO_CONTENT else (text,)
        return Outcome(True, output, created=payload.tool_name == "Write", texts=texts, is_replaceable=True)
    # Only the last line tells how a command ended. One that has no exit code yet is still running.
    output, _, last_line = text.rpartition("\n")
    if ended := _EXIT_CODE.fullmatch(last_line):
        return Outcome(ended[1] == "0", output, texts=(text,), is_replaceable=True)
    shell = payload.shell_in(last_line)
    return Outcome(True, output, in_background=True, launched_as=shell, texts=(text,), is_replaceable=True)
