"""Hook payloads, turned into events. Unknown fields, tools and events are fine."""

import posixpath
import re
from contextlib import suppress

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from hookd.clients.payloads import Name, Path, Payload, decode_with
from hookd.clients.results import strings_in
from hookd.clients.tool_inputs import converse, run_command, tool
from hookd.model.events import Event, Moment, MoveFile, Outcome, Patch, ReadFile, RunShell, UseOtherTool
from hookd.model.patches import CODEX, parse_patch

MOMENTS = {
    "PreToolUse": Moment.BEFORE_CALL,
    "PostToolUse": Moment.AFTER_CALL,
    "UserPromptSubmit": Moment.PROMPT,
    "SessionStart": Moment.SESSION_START,
    "SessionEnd": Moment.SESSION_END,
    "Interrupt": Moment.INTERRUPT,
    "PostCompact": Moment.OTHER,
    "PermissionRequest": Moment.OTHER,
    "Stop": Moment.FINISH,
    "SubagentStop": Moment.FINISH,
}
# A tool's name follows that of its namespace with nothing between them.
CONVERSING_TOOLS = (
    *(f"collaboration{name}" for name in ("spawn_agent", "wait_agent", "interrupt_agent", "send_message")),
    *(f"collaboration{name}" for name in ("followup_task", "list_agents", "list_agent_models")),
    *("spawn_agent", "update_plan", "request_user_input", "request_user_input_async", "send_message_to_user_async"),
    *("clockcurr_time", "clocksleep", "goalscreate_goal", "goalsget_goal", "goalsupdate_goal"),
)
_ALIASES = {
    "apply_patch": ("Edit", "Write"),
    "view_image": ("Read",),
    **dict.fromkeys(("spawn_agent", "collaborationspawn_agent"), ("Agent", "Task")),
}
_PATCH_COMMAND = re.compile(
    r"\s*(?:cd +(?P<folder>[\w./][\w./-]*) *&& *)?"
    r"""apply_?patch *<< *(?P<quote>['"]?)(?P<end>\w+)(?P=quote)\n"""
)
_EXPANSION = re.compile(r"[$`\\]")


class _Payload(Payload):
    parent_tool_use_id: Name | None = None  # of the command that Codex has taken for a patch


class _Command(Struct):
    command: str


class _Image(Struct):
    path: Path


_TOOLS = {
    "Bash": run_command,
    "apply_patch": tool(_Command, lambda call: parse_patch(call.command, CODEX)),
    "view_image": tool(_Image, lambda call: ReadFile(call.path)),
    **dict.fromkeys(CONVERSING_TOOLS, converse),
}
_any_input = tool(object, lambda call: UseOtherTool(call if isinstance(call, dict) else {"input": call}))
_payload = msgspec.json.Decoder(_Payload)


def decode(body: bytes) -> Event:
    return decode_with(lambda text: _event(_payload.decode(text)), body, MOMENTS)


def _event(payload: _Payload) -> Event:
    event = payload.as_event(MOMENTS.get(payload.hook_event_name, Moment.OTHER))
    if payload.is_call(event.moment):
        return _call(event, payload)
    return replace(event, opens_prompt=event.name == "PermissionRequest")


def _call(event: Event, payload: _Payload) -> Event:
    name = payload.tool_name
    request = _TOOLS.get(name, _any_input)(payload.tool_input)
    if isinstance(request, RunShell) and (patch := _patch_in(request.command, payload.cwd)):
        name, request = "apply_patch", patch
    elif isinstance(request, Patch) and payload.parent_tool_use_id:
        request = _in_folder(request, payload.cwd)
    is_relayed = isinstance(request, Patch) and bool(payload.parent_tool_use_id)
    return replace(
        event,
        tool=name,
        tool_aliases=_ALIASES.get(name, ()),
        call_id=(is_relayed and payload.parent_tool_use_id) or payload.tool_use_id,
        request=request,
        outcome=_outcome(payload) if event.moment is Moment.AFTER_CALL else None,
        has_own_folder=payload.tool_name == "Bash" or is_relayed,
        may_repeat=is_relayed,
    )


def _patch_in(command: str, cwd: str) -> Patch | None:
    """For a command that is nothing but a patch, whether Codex applies it by itself or leaves that to the shell."""
    if head := _PATCH_COMMAND.match(command):
        text, end, rest = f"{command[head.end() :]}\n".partition(f"\n{head['end']}\n")
        is_literal = head["quote"] or not _EXPANSION.search(text)
        if end and is_literal and text.startswith("*** Begin Patch") and not rest.strip():
            with suppress(ValueError):
                return _in_folder(parse_patch(text, CODEX), posixpath.join(cwd, head["folder"] or ""))
    return None


def _in_folder(patch: Patch, folder: str) -> Patch:
    def absolute(path: str) -> str:
        return posixpath.normpath(posixpath.join(folder, path))

    parts = (replace(part, path=absolute(part.path)) for part in patch.parts)
    return Patch(tuple(replace(p, destination=absolute(p.destination)) if type(p) is MoveFile else p for p in parts))


def _outcome(payload: _Payload) -> Outcome:
    """Only a command can have failed, and Codex does not say whether it has."""
    if payload.tool_name in (*CONVERSING_TOOLS, "apply_patch", "view_image"):
        return Outcome(succeeded=True)
    response = msgspec.json.decode(payload.tool_response)
    output = response if isinstance(response, str) else ""
    return Outcome(succeeded=True, output=output, texts=tuple(strings_in(response)), is_replaceable=True)
