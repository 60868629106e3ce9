"""The record of every finding: JSON lines, each appended with one write."""

import math
import os
import stat
from contextlib import ExitStack, suppress
from datetime import UTC, datetime

import msgspec
from msgspec import Struct

FORMAT_VERSION = 1
PROJECT_FOLDER = ".harness"
FILE_NAME = "ledger.jsonl"
ROTATE_BYTES = 10 << 20
ROTATED_FILES = 9


class Line(Struct, frozen=True):
    v: int
    id: str
    time: str
    session: str
    agent: str | None
    event: str
    tool: str | None
    rule: str
    decision: str
    project: str
    path: str | None
    command: str | None
    message: str
    client: str | None = None  # None where a person acted


class Ref(Struct, frozen=True):
    """An entry, and whose ledger has it."""

    id: str
    project: str | None


class Entry(Struct, frozen=True):
    line: Line
    project: str | None  # whose ledger takes it; None for the one in the state folder


def timestamp() -> str:
    return datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def append(entry: Entry, state_folder: str) -> None:
    append_beside(entry.project, state_folder, FILE_NAME, entry.line, ROTATE_BYTES)


def append_beside(project: str | None, state_folder: str, name: str, line: Struct, rotate_bytes: float) -> None:
    """A project's file that cannot be written safely gives way to the one in the state folder."""
    text = msgspec.json.encode(line) + b"\n"
    if project:
        with suppress(OSError):
            return append_in(open_project_folder(project), name, text, rotate_bytes)
    return append_in(os.open(state_folder, os.O_RDONLY), name, text, rotate_bytes)


def open_project_folder(project: str) -> int:
    path = f"{project}/{PROJECT_FOLDER}"
    with suppress(FileExistsError):
        os.mkdir(path, 0o700)
    folder = os.open(path, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW)
    with suppress(OSError), open(os.open(".gitignore", _NEW_FILE, 0o644, dir_fd=folder), "w") as ignore:
        ignore.write("*\n")
    return folder


_NEW_FILE = os.O_WRONLY | os.O_CREAT | os.O_EXCL
_APPEND = os.O_RDWR | os.O_CREAT | os.O_APPEND | os.O_NOFOLLOW | os.O_NONBLOCK


def append_in(folder: int, name: str, text: bytes, rotate_bytes: float = math.inf) -> None:
    """Closes `folder`. Only the daemon gives `rotate_bytes`, so that no two processes rotate at once."""
    with ExitStack() as descriptors:
        descriptors.callback(os.close, folder)
        file = os.open(name, _APPEND, 0o600, dir_fd=folder)
        descriptors.callback(os.close, file)
        status = os.fstat(file)
        if not stat.S_ISREG(status.st_mode) or status.st_nlink > 1:
            raise OSError(f"{name} is not a file of its own")
        if status.st_size >= rotate_bytes and _rotate(folder, name):
            return append_in(os.dup(folder), name, text)
        if status.st_size and os.pread(file, 1, status.st_size - 1) != b"\n":
            text = b"\n" + text  # a crash cut the last line short
        if os.write(file, text) < len(text):
            os.ftruncate(file, status.st_size)
            raise OSError(f"{name} took only part of a line")
        return None


def _rotate(folder: int, name: str) -> bool:
    """`name` becomes `name.1`, that one `name.2`, and so on up to the first free number or the last."""
    names, taken = [name, *(f"{name}.{number}" for number in range(1, ROTATED_FILES + 1))], os.listdir(folder)
    free = next((number for number, other in enumerate(names) if other not in taken), ROTATED_FILES)
    try:
        for number in range(free, 0, -1):
            os.rename(names[number - 1], names[number], src_dir_fd=folder, dst_dir_fd=folder)
    except OSError:
        return False  # a long file is better than a lost line
    return True
