"""Gemini CLI's tools, turned into requests and outcomes."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct
from msgspec.structs import replace

from hookd.clients.gemini.wrappers import unwrapped
from hookd.clients.payloads import Path
from hookd.clients.tool_inputs import as_opened, other_tool, tool
from hookd.model.effects import Replacement
from hookd.model.events import (
    Converse,
    EditFile,
    FetchUrl,
    ListFiles,
    Outcome,
    ReadFile,
    Request,
    RunShell,
    SearchFiles,
    UseOtherTool,
    WriteFile,
)

ALIASES = {
    "run_shell_command": ("Bash",),
    "read_file": ("Read",),
    "read_many_files": ("Read",),
    "write_file": ("Write",),
    "replace": ("Edit",),
    "grep_search": ("Grep",),
    "search_file_content": ("Grep",),
    "glob": ("Glob",),
    "list_directory": ("LS",),
    "web_fetch": ("WebFetch",),
    "google_web_search": ("WebSearch",),
    "invoke_agent": ("Agent", "Task"),
    "activate_skill": ("Skill",),
    "ask_user": ("AskUserQuestion",),
    "write_todos": ("TodoWrite",),
    "enter_plan_mode": ("EnterPlanMode",),
    "exit_plan_mode": ("ExitPlanMode",),
    "read_mcp_resource": ("ReadMcpResourceTool",),
    "list_mcp_resources": ("ListMcpResourcesTool",),
}
_ONLY_TALK = (
    *("google_web_search", "ask_user", "write_todos", "update_topic", "complete_task", "get_internal_docs"),
    *("enter_plan_mode", "exit_plan_mode", "list_background_processes", "read_background_output"),
)
_CONVERSING_TOOLS = frozenset(
    {
        *_ONLY_TALK,
        *("invoke_agent", "activate_skill", "tracker_create_task", "tracker_update_task", "tracker_get_task"),
        *("tracker_list_tasks", "tracker_add_dependency", "tracker_visualize"),
    }
)
_SEARCH_TOOLS = ("grep_search", "search_file_content")
HARMLESS_TOOLS = (
    *_ONLY_TALK,
    *_SEARCH_TOOLS,
    *("read_file", "read_many_files", "glob", "list_directory", "web_fetch", "read_mcp_resource", "list_mcp_resources"),
)
# The model gets only names or its own words from these, or what another model wrote from results that were masked.
_SHOW_NO_CONTENT = (_CONVERSING_TOOLS - {"read_background_output"}) | {"write_file", "glob", "list_directory"}

_WORD = re.compile(r"[^ \t-\r\xa0\u1680\u2000-\u200a\u2028\u2029\u202f\u205f\u3000\ufeff]+")  # JavaScript's \S+
_MATCHED_FILE = re.compile(r"^File: (.+)$", re.MULTILINE)
_SHELL_TRAILER = ("Process Group PGID", "Background PIDs", "Signal", "Exit Code")  # from the last line up


class _Shell(Struct):
    command: str
    dir_path: Path | None = None
    additional_permissions: object = None

    def request(self) -> RunShell:
        folder = as_opened(self.dir_path) if self.dir_path else None
        return RunShell(unwrapped(self.command), folder, leaves_sandbox=bool(self.additional_permissions))


class _File(Struct):
    file_path: Path

    @property
    def path(self) -> str:
        return self.file_path.replace("\0", "")


class _Write(_File):
    content: str


class _Replace(_File):
    old_string: str
    new_string: str
    allow_multiple: bool = False

    def request(self) -> EditFile:
        return EditFile(self.path, (Replacement(self.old_string, self.new_string, self.allow_multiple),))


class _Search(Struct):
    dir_path: Path | None = None
    names_only: bool = False


class _ReadMany(Struct):
    include: list[str] = []


class _Fetch(Struct):
    prompt: str = ""
    url: str = ""  # with `experimental.directWebFetch`

    def request(self) -> FetchUrl:
        urls = [self.url, *(word for word in _WORD.findall(self.prompt) if "://" in word)]
        first, *others = dict.fromkeys(filter(None, urls)) or [""]
        return FetchUrl(first, tuple(others))


class _Error(Struct):
    message: str = ""


class _Response(Struct, rename="camel"):
    llm_content: Any = ""
    return_display: Any = ""
    error: _Error | None = None


_TOOLS = {
    "run_shell_command": tool(_Shell, _Shell.request),
    "read_file": tool(_File, lambda call: ReadFile(call.path)),
    "read_many_files": tool(_ReadMany, lambda call: UseOtherTool({"paths": call.include})),
    "write_file": tool(_Write, lambda call: WriteFile(call.path, call.content)),
    "replace": tool(_Replace, _Replace.request),
    **dict.fromkeys(_SEARCH_TOOLS, tool(_Search, lambda call: SearchFiles(call.dir_path or ".", not call.names_only))),
    **dict.fromkeys(("glob", "list_directory"), tool(_Search, lambda call: ListFiles(call.dir_path or "."))),
    "web_fetch": tool(_Fetch, _Fetch.request),
}
_response = msgspec.json.Decoder(_Response)


def decode_request(name: str, tool_input: Raw) -> Request:
    return Converse() if name in _CONVERSING_TOOLS else _TOOLS.get(name, other_tool)(tool_input)


def decode_outcome(name: str, raw: Raw) -> Outcome:
    """A response of an unexpected shape only says less: the call still has to be checked."""
    try:
        response = _response.decode(raw)
    except msgspec.ValidationError:
        return Outcome(True)
    text = response.error.message if response.error else "\n".join(_texts_in(response.llm_content))
    outcome = Outcome(False, is_error=True) if response.error else _success(name, text, response.return_display)
    return replace(outcome, texts=() if name in _SHOW_NO_CONTENT else (text,), is_replaceable=True)


def _success(name: str, text: str, display: object) -> Outcome:
    if name == "run_shell_command":
        return _of_command(text.removeprefix("<untrusted_context>\n").removesuffix("\n</untrusted_context>"))
    if name in _SEARCH_TOOLS:
        return Outcome(True, "".join(f"{path}:\n" for path in _MATCHED_FILE.findall(text)))
    match display:
        case {"originalContent": str(original), "isNewFile": bool(is_new)}:
            return Outcome(True, created=is_new, original=original)
    return Outcome(True, created=name == "replace" and text.startswith("Created new file"))


def _of_command(text: str) -> Outcome:
    """Only the text says how a command ended."""
    if text.startswith(("Command moved to background", "Command is running in background")):
        return Outcome(True, in_background=True)
    succeeded, output = text.startswith("Output: "), text.removeprefix("Output: ")
    for label in _SHELL_TRAILER:
        above, _, last = output.rpartition("\n")
        if above and last.startswith(f"{label}: "):
            output = above
            succeeded &= label not in ("Signal", "Exit Code")
    return Outcome(succeeded, "" if output == "(empty)" else output)


def _texts_in(content: object) -> Iterator[str]:
    for part in content if isinstance(content, list) else [content]:
        match part:
            case str(text) | {"text": str(text)}:
                yield text
