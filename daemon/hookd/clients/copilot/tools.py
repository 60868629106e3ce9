"""Copilot CLI's tools, turned into requests."""

from typing import cast

from msgspec import Raw, Struct

from hookd.clients.payloads import Path
from hookd.clients.tool_inputs import as_opened_if_relative, fetch_url, other_tool, run_command, tool
from hookd.model.effects import Replacement
from hookd.model.events import (
    Converse,
    EditFile,
    ListFiles,
    Patch,
    ReadFile,
    Request,
    SearchFiles,
    WriteFile,
)
from hookd.model.patches import COPILOT, parse_patch

CONVERSING_TOOLS = frozenset(
    {
        *("Agent", "read_agent", "write_agent", "list_agents", "read_bash", "list_bash", "stop_bash", "skill", "Skill"),
        *("AskUserQuestion", "TodoWrite", "WebSearch", "report_intent", "task_complete", "exit_plan_mode"),
        "fetch_copilot_cli_documentation",
        *("sql", "session_store_sql"),  # These reach only the client's own notes.
    }
)
# A payload has Claude Code's name for a tool. The model knows the first of these, and a profile may use any.
_NAMES = {
    "Bash": ("bash",),
    "Read": ("view",),
    "Write": ("create",),
    "Edit": ("edit",),
    "Grep": ("grep",),
    "Glob": ("glob",),
    "WebFetch": ("web_fetch",),
    "WebSearch": ("web_search",),
    "Agent": ("task", "Task"),
    "skill": ("skill", "Skill"),
}


class _File(Struct):
    path: Path

    @property
    def file(self) -> str:
        return as_opened_if_relative(self.path)


class _Create(_File):
    file_text: str


class _Edit(_File):
    """Some models get one editor for all three jobs, and name the job in `command`."""

    command: str = "str_replace"
    old_str: str | None = None
    new_str: str = ""
    file_text: str = ""


class _Search(Struct):
    paths: Path | list[Path] | None = None
    path: Path | None = None  # as earlier versions call it
    output_mode: str | None = None

    @property
    def places(self) -> list[str]:
        """The search is handed even a relative path as it is."""
        paths = self.paths or self.path or "."
        return [
            f"./{path}" if path.startswith("~") else path for path in ([paths] if isinstance(paths, str) else paths)
        ]


def _edit(call: _Edit | str) -> Request:
    if isinstance(call, str):
        return parse_patch(call, COPILOT)
    if call.command == "view":
        return ReadFile(call.file)
    if call.command == "create":
        return WriteFile(call.file, call.file_text)
    if call.old_str is None:
        return EditFile(call.file, insertion=call.new_str)
    return EditFile(call.file, (Replacement(call.old_str, call.new_str, False),))


def _search(call: _Search) -> Request:
    first, *others = call.places
    return SearchFiles(first, call.output_mode == "content", tuple(others))


_TOOLS = {
    "Bash": run_command,
    "Read": tool(_File, lambda call: ReadFile(call.file)),
    "Write": tool(_Create, lambda call: WriteFile(call.file, call.file_text)),
    "Edit": tool(cast("type[_Edit | str]", _Edit | str), _edit),
    "Grep": tool(_Search, _search),
    "Glob": tool(_Search, lambda call: ListFiles(call.places[0])),
    "WebFetch": fetch_url,
}


def decode_request(name: str, tool_input: Raw) -> Request:
    return Converse() if name in CONVERSING_TOOLS else _TOOLS.get(name, other_tool)(tool_input)


def names_of(name: str, request: Request | None) -> tuple[str, ...]:
    """The tool's name in an event, and then its aliases. An MCP tool is `server-tool`, and both may hold hyphens."""
    if isinstance(request, Patch):
        adds_file = any(isinstance(part, WriteFile) for part in request.parts)
        return ("apply_patch", name, "Write") if adds_file else ("apply_patch", name)
    splits = [f"mcp__{name[:index]}__{name[index + 1 :]}" for index, letter in enumerate(name) if letter == "-"]
    return tuple(dict.fromkeys((*reversed(splits), *_NAMES.get(name, ()), name)))
