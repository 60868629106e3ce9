"""Read JSON lines that anyone may have written, one at a time, and count those that cannot be used."""

import json
import os
import re
import stat
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, suppress
from functools import partial
from typing import BinaryIO, Generic, Protocol, TypeVar

import msgspec

MAX_LINE_BYTES = 1 << 20
_SINGULAR = {
    "blank": "blank line",
    "cut_off": "cut-off line",
    "unreadable": "unreadable line",
    "too_long": "overlong line",
    "newer": "newer-format line",
    "files": "unsafe or unreadable file",
}

Skipped = Counter[str]


class Versioned(Protocol):
    @property
    def v(self) -> int | None: ...


Kind = TypeVar("Kind", bound=Versioned)


def describe_skipped(skipped: Mapping[str, int]) -> str:
    parts = [f"{count:,} {_SINGULAR[cause]}{'' if count == 1 else 's'}" for cause, count in skipped.items()]
    return f"Skipped {', '.join(parts)}." if parts else ""


def open_plain(path: str) -> BinaryIO:
    """Open a regular file. A symlink, a pipe or a device is refused, since a cloned repository can plant those."""
    descriptor = os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK)
    if not stat.S_ISREG(os.fstat(descriptor).st_mode):
        os.close(descriptor)
        raise OSError(f"{path} is not a plain file")
    return open(descriptor, "rb", buffering=1 << 16)


def with_rotated(path: str) -> list[str]:
    """The file's rotated versions, oldest first, and then the file itself."""
    folder, name = os.path.split(path)
    rotated = re.compile(rf"{re.escape(name)}\.([0-9]{{1,3}})")
    numbers = []
    with suppress(OSError):
        numbers = [found[1] for found in map(rotated.fullmatch, os.listdir(folder)) if found]
    return [*(f"{path}.{number}" for number in sorted(numbers, key=int, reverse=True)), path]


def _encodable(text: str) -> str:
    return text.encode(errors="replace").decode()


def _skip_rest_of_line(pieces: Iterator[bytes]) -> None:
    for piece in pieces:
        if piece.endswith(b"\n"):
            return


class LineReader(Generic[Kind]):
    def __init__(self, kind: type[Kind], version: int, skipped: Skipped) -> None:
        self._kind, self._version, self._skipped = kind, version, skipped
        self._decode = msgspec.json.Decoder(kind).decode

    def read_all(self, path: str) -> Iterator[Kind]:
        """Read a file and its rotated versions. All are opened first, so a rotation meanwhile changes nothing."""
        with ExitStack() as stack:
            for file in [stack.enter_context(file) for file in map(self.open, with_rotated(path)) if file]:
                yield from self.read(file)

    def open(self, path: str) -> BinaryIO | None:
        try:
            return open_plain(path)
        except OSError:
            if os.path.lexists(path):
                self._skipped["files"] += 1
            return None

    def read(self, file: BinaryIO, *, is_growing: bool = False) -> Iterator[Kind]:
        """The file's usable lines. With `is_growing`, an unfinished last line is left for the next call."""
        decode, version = self._decode, self._version
        lines = iter(partial(file.readline, MAX_LINE_BYTES), b"")
        for line in lines:
            try:
                value: Kind | None = decode(line)
            except (ValueError, RecursionError):
                if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
                    self._skipped["too_long"] += 1
                    _skip_rest_of_line(lines)
                    continue
                if is_growing and not line.endswith(b"\n"):
                    file.seek(-len(line), os.SEEK_CUR)
                    return
                value = self._decode_leniently(line)
            if value is None:
                continue
            if (value.v or 0) > version:
                self._skipped["newer"] += 1
            else:
                yield value

    def _decode_leniently(self, line: bytes) -> Kind | None:
        """Decode a line that a person edited. It may have a byte-order mark, stray bytes, or a number for an id."""
        if line.isspace():
            self._skipped["blank"] += 1
            return None
        try:
            fields = json.loads(line.decode("utf-8-sig", "replace"))
            texts = {key: value if value is None else _encodable(str(value)) for key, value in fields.items()}
            return msgspec.convert(texts, self._kind, strict=False)
        except (ValueError, RecursionError, AttributeError):
            self._skipped["unreadable" if line.endswith(b"\n") else "cut_off"] += 1
            return None
