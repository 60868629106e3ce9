"""Cursor's tools, turned into requests. Its documentation leaves most inputs open, so several spellings are read."""

from msgspec import Raw, Struct

from hookd.clients.payloads import Path
from hookd.clients.tool_inputs import fetch_url, other_tool, tool
from hookd.model.effects import Replacement
from hookd.model.events import (
    Converse,
    DeleteFile,
    EditFile,
    ListFiles,
    Patch,
    ReadFile,
    Request,
    RunShell,
    SearchFiles,
    WriteFile,
)

ALIASES = {"Shell": ("Bash",), "Write": ("Edit",), "Delete": ("Edit",), "List": ("Glob",), "Task": ("Agent",)}


class _Shell(Struct):
    command: str
    working_directory: Path | None = None
    cwd: Path | None = None


class _Place(Struct):
    file_path: Path | None = None
    path: Path | None = None
    target_file: Path | None = None

    @property
    def named(self) -> str | None:
        return self.file_path or self.path or self.target_file

    @property
    def file(self) -> str:
        if not self.named:
            raise ValueError("Object missing required field `file_path`")
        return self.named


class _Search(_Place):
    output_mode: str | None = None


class _Write(_Place):
    content: object = None
    old_string: object = None
    new_string: object = None
    replace_all: object = False
    edits: object = None


def _write(call: _Write) -> Request:
    """An edit comes as `Write` too. One of an unknown shape changes its file in an unknown way."""
    if call.edits is None and call.old_string is None and isinstance(call.content, str):
        return WriteFile(call.file, call.content)
    own = {"old_string": call.old_string, "new_string": call.new_string, "replace_all": call.replace_all}
    replacements = []
    for edit in call.edits if isinstance(call.edits, list) else [own]:
        match edit:
            case {"old_string": str(old), "new_string": str(new)}:
                replacements.append(Replacement(old, new, bool(edit.get("replace_all"))))
            case _:
                return EditFile(call.file)
    return EditFile(call.file, tuple(replacements))


_TOOLS = {
    "Shell": tool(_Shell, lambda call: RunShell(call.command, call.working_directory or call.cwd or None)),
    "Read": tool(_Place, lambda call: ReadFile(call.file)),
    "Write": tool(_Write, _write),
    "Delete": tool(_Place, lambda call: Patch((DeleteFile(call.file),))),
    "Grep": tool(_Search, lambda call: SearchFiles(call.named or ".", call.output_mode in (None, "content"))),
    "List": tool(_Place, lambda call: ListFiles(call.named or ".")),
    "WebFetch": fetch_url,
}


def decode_request(name: str, tool_input: Raw) -> Request:
    return Converse() if name in ("Task", "WebSearch") else _TOOLS.get(name, other_tool)(tool_input)
