"""OpenCode's tools, turned into requests."""

import re
from collections.abc import Callable, Sequence

import msgspec
from msgspec import Raw, Struct

from hookd.clients.payloads import Path
from hookd.clients.tool_inputs import Input, Tool, as_opened, as_opened_if_relative, other_tool, tool
from hookd.model.effects import Replacement
from hookd.model.events import (
    Converse,
    EditFile,
    FetchUrl,
    ListFiles,
    ReadFile,
    Request,
    RunShell,
    SearchFiles,
    WriteFile,
)
from hookd.model.patches import OPENCODE, parse_patch

CONVERSING_TOOLS = frozenset({"task", "todowrite", "question", "skill", "websearch", "plan_exit", "invalid"})
ALIASES = {
    "bash": ("Bash",),
    "read": ("Read",),
    "write": ("Write",),
    "edit": ("Edit",),
    "apply_patch": ("Edit", "Write"),
    "grep": ("Grep",),
    "glob": ("Glob",),
    "webfetch": ("WebFetch",),
    "websearch": ("WebSearch",),
    "task": ("Agent", "Task"),
    "todowrite": ("TodoWrite",),
    "question": ("AskUserQuestion",),
    "skill": ("Skill",),
    "plan_exit": ("ExitPlanMode",),
    "list_mcp_resources": ("ListMcpResourcesTool",),
    "read_mcp_resource": ("ReadMcpResourceTool",),
}


class _Shell(Struct):
    command: str
    workdir: Path | None = None


class _File(Struct, rename="camel"):
    file_path: Path

    @property
    def path(self) -> str:
        return as_opened_if_relative(self.file_path)


class _Write(_File):
    content: str


class _Edit(_File):
    old_string: str
    new_string: str
    replace_all: bool | None = None

    @property
    def replacement(self) -> Replacement:
        return Replacement(self.old_string, self.new_string, bool(self.replace_all))


class _Patch(Struct, rename="camel"):
    patch_text: str


class _Search(Struct):
    path: Path | None = None


class _Fetch(Struct):
    url: str


_keys = msgspec.json.Decoder(dict[str, Raw])


def _built_in(shape: type[Input], build: Callable[[Input], Request]) -> Tool:
    """The hook comes ahead of validation. OpenCode itself rejects a call that lacks an argument, and says which."""
    required = {field.encode_name for field in msgspec.structs.fields(shape) if field.required}  # type: ignore[arg-type]
    whole = tool(shape, build)
    return lambda raw: whole(raw) if required <= _keys.decode(raw).keys() else other_tool(raw)


_TOOLS = {
    "bash": _built_in(_Shell, lambda call: RunShell(call.command, as_opened(call.workdir) if call.workdir else None)),
    "read": _built_in(_File, lambda call: ReadFile(call.path)),
    "write": _built_in(_Write, lambda call: WriteFile(call.path, call.content)),
    "edit": _built_in(_Edit, lambda call: EditFile(call.path, (call.replacement,))),
    "apply_patch": _built_in(_Patch, lambda call: parse_patch(call.patch_text, OPENCODE)),
    "grep": _built_in(_Search, lambda call: SearchFiles(as_opened(call.path or "."), shows_lines=True)),
    "glob": _built_in(_Search, lambda call: ListFiles(as_opened(call.path or "."))),
    "webfetch": _built_in(_Fetch, lambda call: FetchUrl(call.url)),
}


def decode_request(name: str, tool_input: Raw) -> Request:
    return Converse() if name in CONVERSING_TOOLS else _TOOLS.get(name, other_tool)(tool_input)


def names_of(name: str, mcp_servers: Sequence[str]) -> tuple[str, ...]:
    """The tool's name in hookd, and then its aliases.

    An MCP tool is `SERVER_TOOL`. Both parts may hold underscores, and a server may have been added since the start.
    """
    if name in ALIASES:
        return name, *ALIASES[name]
    servers = {re.sub("[^A-Za-z0-9_-]", "_", server) for server in mcp_servers}
    splits = {name[:at]: f"mcp__{name[:at]}__{name[at + 1 :]}" for at in range(len(name)) if name[at] == "_"}
    best = splits[max(known, key=len)] if (known := servers & splits.keys()) else name
    return tuple(dict.fromkeys((best, name, *splits.values())))
