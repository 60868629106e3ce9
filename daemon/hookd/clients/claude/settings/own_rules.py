"""The rules that a user already has in Claude Code's settings: `permissions.deny`, and hooks."""

import re
from collections.abc import Iterator
from pathlib import Path

from hookd.clients.claude.folders import PROJECT_VARIABLE
from hookd.clients.claude.settings.entries import SettingsFile
from hookd.clients.claude.settings.files import PROJECT_FILES, settings_files
from hookd.clients.hook_files import entries_in, is_hookd_entry
from hookd.clients.installer import Denial, UserHook
from hookd.host import Host
from hookd.model.errors import HookdError

MOMENTS = {"PreToolUse": "before", "PostToolUse": "after", "Stop": "stop", "SubagentStop": "stop"}
EDITING_TOOLS = ("Edit", "Write", "MultiEdit", "NotebookEdit")

_PERMISSION = re.compile(r"([\w*-]+)(?:\((.*)\))?")
_COMMAND_START = re.compile(r"([\w./=@+:-]+(?: [\w./=@+:-]+)*?)(?::| )\*")


def denials(host: Host) -> Iterator[Denial]:
    """Only the project's. The user's own hold in every project, so they do not belong in one profile."""
    for settings in _read([host.cwd + name for name in PROJECT_FILES], host):
        match settings.values:
            case {"permissions": {"deny": list(rules)}}:
                yield from (_denial(rule) for rule in rules if isinstance(rule, str))


def user_hooks(host: Host) -> Iterator[UserHook]:
    for settings in _read(settings_files(host), host):
        for event, moment in MOMENTS.items():
            for _, entry in entries_in(settings.hooks.get(event)):
                if isinstance(command := entry.get("command"), str) and not is_hookd_entry(entry):
                    if isinstance(arguments := entry.get("args"), list):
                        command = " ".join([command, *map(str, arguments)])
                    yield UserHook(moment, command, _files_in(command, host))


def _read(paths: list[str], host: Host) -> Iterator[SettingsFile]:
    for path in paths:
        if host.files.is_file(host.files.resolve(path)):
            try:
                yield SettingsFile.read(Path(path))
            except (HookdError, OSError):
                continue  # The client ignores it too, and `hookd doctor` says why.


def _denial(text: str) -> Denial:
    parts = _PERMISSION.fullmatch(text)
    tool, detail = parts.groups() if parts else ("", "")
    if tool and detail is None:
        is_server = tool.startswith("mcp__") and tool.count("__") == 1
        return Denial(text, "tool", (f"{tool}__*" if is_server else tool,))
    if tool in ("Read", *EDITING_TOOLS) and detail and not detail.startswith(("//", "~")):
        return Denial(text, "read" if tool == "Read" else "edit", (re.sub(r"^\./", "/", detail),))
    if tool == "Bash" and (start := _COMMAND_START.fullmatch(detail)):
        return Denial(text, "run", tuple(start[1].split()))
    if tool == "WebFetch" and detail.startswith("domain:"):
        return Denial(text, "fetch", (detail.removeprefix("domain:"),))
    return Denial(text, "other", ())


def _files_in(command: str, host: Host) -> tuple[str, ...]:
    words = re.sub("[\"'{}]", "", command).split()
    spelled = (word.replace(f"${PROJECT_VARIABLE}", host.cwd).replace("$HOME", "~") for word in words)
    return tuple(host.resolve(host.expand_home(word), host.cwd) for word in spelled if "/" in word or "." in word)
