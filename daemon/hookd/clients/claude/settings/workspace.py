"""Where a session may work, by its settings and its command line: added folders, and the sandbox's temp folder."""

import os
import re
import shutil
import sys
from collections.abc import Iterator
from contextlib import suppress

import msgspec
from msgspec import Struct, field

from hookd.clients.claude.command_line import command_line, lists_of
from hookd.clients.claude.settings.entries import user_file
from hookd.clients.claude.settings.files import PROJECT_FILES
from hookd.host import Host
from hookd.model.events import RunShell

# Without these, the client on Linux runs commands outside the sandbox.
SANDBOX_PROGRAMS = ("bwrap", "socat") if sys.platform == "linux" else ()


class _Permissions(Struct, rename="camel"):
    additional_directories: list[str] = []


class _Sandbox(Struct, rename="camel"):
    enabled: bool | None = None
    excluded_commands: list[str] = []


class _Settings(Struct):
    permissions: _Permissions = field(default_factory=_Permissions)
    sandbox: _Sandbox = field(default_factory=_Sandbox)


def added_folders(host: Host) -> list[str]:
    spelled = [folder for settings in _layers(host) for folder in settings.permissions.additional_directories]
    spelled += [folder for folders in lists_of(command_line(host), "--add-dir") for folder in folders]
    return [host.resolve(folder, _start(host)) for folder in spelled if folder and "\0" not in folder]


def sandbox_temp_folder(request: RunShell, host: Host) -> str | None:
    sandboxes = [settings.sandbox for settings in _layers(host)]
    switches = [sandbox.enabled for sandbox in sandboxes if sandbox.enabled is not None]
    if request.leaves_sandbox or switches[-1:] != [True]:
        return None
    excluded = (re.split(r"[\s:*]", pattern)[0] for sandbox in sandboxes for pattern in sandbox.excluded_commands)
    if any(program in request.command for program in excluded):
        return None
    can_start = all(shutil.which(program, path=host.environment.get("PATH")) for program in SANDBOX_PROGRAMS)
    return f"/tmp/claude-{os.getuid()}" if can_start else None


def _start(host: Host) -> str:
    return host.start_folder or host.project_of(host.cwd)


def _layers(host: Host) -> Iterator[_Settings]:
    """A later one outranks an earlier one."""
    start, read = _start(host), host.files.read_text
    texts = [
        read(host.files.resolve(file)) for file in (user_file(host.places), *(start + name for name in PROJECT_FILES))
    ]
    for value in (values[0] for values in lists_of(command_line(host), "--settings") if values):
        texts.append(value if value.lstrip().startswith("{") else read(host.resolve(value, start)))
    for text in filter(None, texts):
        with suppress(msgspec.DecodeError, UnicodeError, RecursionError):  # The client skips a faulty file too.
            yield msgspec.json.decode(text, type=_Settings)
