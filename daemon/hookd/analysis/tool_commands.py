"""The shell command that an MCP tool would run, to go by its name and its input."""

import re
import shlex
from collections.abc import Mapping
from typing import Any

from hookd.model.events import Event, RunShell, UseOtherTool
from hookd.model.text import words_of

# Words in the name of a tool or of its server.
_RUNNING = frozenset({"run", "exec", "execute", "start", "spawn", "launch", "send"})
_LOOKING = frozenset({"explain", "validate", "check", "lint", "format", "get", "list", "search", "preview", "suggest"})
_SHELLS = frozenset({"shell", "bash", "sh", "zsh", "terminal", "iterm", "tmux", "process", "ssh"})
_COMMANDS = frozenset({"command", "commands", "cmd", "cli", "sudo", "tool"})
_OTHER_LANGUAGES = frozenset(
    {"sql", "postgres", "postgresql", "mysql", "sqlite", "db", "database", "query", "redis", "valkey", "mongo"}
    | {"mongodb", "cypher", "graphql", "browser", "playwright", "puppeteer", "js", "javascript", "python"}
    | {"applescript", "osascript", "gdb", "lldb", "vim"}
)

# Keys of the input, in lower case and without `_` or `-`.
_COMMAND_KEYS = ("command", "cmd", "commandline", "shellcommand", "commands", "script")
_ARGUMENT_KEYS = ("args", "arguments")
_FOLDER_KEYS = ("cwd", "workdir", "workingdir", "workingdirectory", "directory", "dir")
_LANGUAGE_KEYS = ("language", "lang", "interpreter")
_HOST_KEYS = ("host", "hostname", "hostalias")
_CONTAINER_KEYS = ("container", "containerid", "containername", "pod", "podname")

_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")
_SHELL_PROGRAM = re.compile(r"(?i)(?:.*/)?(?:(?:ba|da|z)?sh|shell)")
_OTHER_SHEBANG = re.compile(r"#!(?![^\n]*\b(?:ba|da|z)?sh\b)")
# One word of an enum, a keyword in capitals as for Redis, or the start of an SQL statement.
_NOT_SHELL = re.compile(
    r"\s*+(?:[\w:-]++\s*+\Z|[A-Z][A-Z.]++\s|(?i:select\s(?!\w+\s+in\s)|insert\s+into\s|delete\s+from\s"
    r"|update\s+\S+\s+set\s|with\s+\S+\s+as\s|(?:create|alter|drop)\s|truncate\s+[^-\s]))"
)


def command_of(event: Event) -> RunShell | None:
    """A command for a host or a container comes back as the `ssh` or `docker exec` that would run it there."""
    if not isinstance(event.request, UseOtherTool):
        return None
    fields = {key.lower().replace("_", "").replace("-", ""): value for key, value in event.request.input.items()}
    command = _command_in(fields)
    if not command or fields.get("dryrun") is True:
        return None
    server, _, tool = event.tool.removeprefix("mcp__").rpartition("__")
    server_words, tool_words = words_of(server), words_of(tool)
    if not (_runs_something(tool_words) and _is_shell_code(command, fields, server_words, tool_words)):
        return None
    folder = _text_at(fields, _FOLDER_KEYS)
    there = f"cd {shlex.quote(folder)} || exit\n{command}" if folder else command
    if container := _text_at(fields, _CONTAINER_KEYS):
        return RunShell(shlex.join(["docker", "exec", container, "sh", "-c", there]))
    host = _text_at(fields, _HOST_KEYS) or (server if "ssh" in (*server_words, *tool_words) else None)
    if host and host not in _THIS_MACHINE:
        return RunShell(shlex.join(["ssh", host, there]))
    return RunShell(command, folder)


def _command_in(fields: Mapping[str, Any]) -> str | None:
    arguments = next(filter(None, (_words(fields.get(key)) for key in _ARGUMENT_KEYS)), [])
    for key in _COMMAND_KEYS:
        value = fields.get(key)
        if value and isinstance(value, str):
            return f"{value} {shlex.join(arguments)}" if arguments else value
        if words := _words(value):
            return "\n".join(words) if key == "commands" else shlex.join([*words, *arguments])
    return None


def _runs_something(tool_words: list[str]) -> bool:
    """The first verb decides. With none, the name has to be no more than `bash` or `shell_command`."""
    verb = next((word for word in tool_words if word in _RUNNING or word in _LOOKING), None)
    return verb in _RUNNING if verb else set(tool_words) <= _SHELLS | _COMMANDS


def _is_shell_code(command: str, fields: Mapping[str, Any], server_words: list[str], tool_words: list[str]) -> bool:
    if language := _text_at(fields, _LANGUAGE_KEYS):
        return bool(_SHELL_PROGRAM.fullmatch(language))
    if _OTHER_SHEBANG.match(command):
        return False
    for words in (tool_words, server_words):
        if not _OTHER_LANGUAGES.isdisjoint(words):
            return False
        if not _SHELLS.isdisjoint(words):
            return True
    return not _NOT_SHELL.match(command)


def _text_at(fields: Mapping[str, Any], keys: tuple[str, ...]) -> str | None:
    return next((value for value in map(fields.get, keys) if value and isinstance(value, str)), None)


def _words(value: Any) -> list[str]:
    return [str(item) for item in value] if isinstance(value, list) else []
