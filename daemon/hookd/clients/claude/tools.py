"""Claude Code's tools, turned into requests."""

from typing import Any

import msgspec
from msgspec import Raw, Struct

from hookd.clients.payloads import Path
from hookd.clients.tool_inputs import fetch_url, other_tool, tool
from hookd.model.effects import Replacement
from hookd.model.events import (
    Converse,
    EditFile,
    ListFiles,
    Outcome,
    ReadFile,
    Request,
    RunShell,
    SearchFiles,
    UseOtherTool,
    WriteFile,
)

CONVERSING_TOOLS = frozenset(
    {
        *("Agent", "Task", "Skill", "SendMessage", "ListAgents", "ReportFindings", "AskUserQuestion", "ToolSearch"),
        *("TodoWrite", "TaskCreate", "TaskGet", "TaskList", "TaskUpdate", "TaskOutput", "TaskStop", "WebSearch"),
        *("EnterPlanMode", "ExitPlanMode", "EnterWorktree", "ScheduleWakeup", "CronCreate", "CronDelete", "CronList"),
    }
)


class _Shell(Struct, rename="camel"):
    command: str
    dangerously_disable_sandbox: object = False


class _Monitor(Struct):
    command: str | None = None


class _File(Struct):
    file_path: Path


class _Write(_File):
    content: str


class _Change(Struct):
    old_string: str
    new_string: str
    replace_all: bool = False

    @property
    def replacement(self) -> Replacement:
        return Replacement(self.old_string, self.new_string, self.replace_all)


class _Edit(_Change, kw_only=True):
    file_path: Path


class _MultiEdit(_File):
    edits: list[_Change]


class _Notebook(Struct):
    notebook_path: Path
    new_source: str = ""


class _Search(Struct):
    path: Path | None = None
    output_mode: str | None = None


class _Response(Struct, rename="camel"):
    type: str = ""
    stdout: str = ""
    background_task_id: str | None = None
    original_file: str | None = None


class _SearchResponse(Struct):
    content: str = ""


_TOOLS = {
    "Bash": tool(_Shell, lambda call: RunShell(call.command, leaves_sandbox=bool(call.dangerously_disable_sandbox))),
    "Monitor": tool(_Monitor, lambda call: Converse() if call.command is None else RunShell(call.command)),
    "Read": tool(_File, lambda call: ReadFile(call.file_path)),
    "Write": tool(_Write, lambda call: WriteFile(call.file_path, call.content)),
    "Edit": tool(_Edit, lambda call: EditFile(call.file_path, (call.replacement,))),
    "MultiEdit": tool(_MultiEdit, lambda call: EditFile(call.file_path, tuple(e.replacement for e in call.edits))),
    "NotebookEdit": tool(_Notebook, lambda call: EditFile(call.notebook_path, insertion=call.new_source)),
    "Grep": tool(_Search, lambda call: SearchFiles(call.path or ".", call.output_mode == "content")),
    "Glob": tool(_Search, lambda call: ListFiles(call.path or ".")),
    "WebFetch": fetch_url,
    "ExitWorktree": tool(dict[str, Any], lambda call: UseOtherTool(call, call.get("action") == "remove")),
}
_response = msgspec.json.Decoder(_Response)


def decode_request(name: str, tool_input: Raw) -> Request:
    return Converse() if name in CONVERSING_TOOLS else _TOOLS.get(name, other_tool)(tool_input)


def decode_success(name: str, response: Raw) -> Outcome:
    """A response of an unexpected shape only says less: the call still has to be checked."""
    try:
        if name == "Grep":
            return Outcome(True, msgspec.json.decode(response, type=_SearchResponse).content)
        if name in ("Bash", "Write", "Edit"):
            fields = _response.decode(response)
            is_launched = fields.background_task_id is not None
            return Outcome(True, fields.stdout, fields.type == "create", is_launched, fields.original_file)
    except (msgspec.DecodeError, UnicodeError):
        pass
    return Outcome(True, in_background=name == "Monitor")
