"""Changes to a profile's text. Its comments, layout and line endings stay."""

import codecs
import re
import tomllib
from collections.abc import Iterator
from typing import Any

import tomlkit

_HEADER = re.compile(r"^[ \t]*\[", re.M)


class Draft:
    """Each table is parsed on its own, since tomlkit would pull the scattered tables of an array together."""

    def __init__(self, content: bytes) -> None:
        text = content.decode("utf-8-sig")
        self._mark = codecs.BOM_UTF8 if content.startswith(codecs.BOM_UTF8) else b""
        self._line_ending = "\r\n" if "\r\n" in text else "\n"
        self._sections = [tomlkit.parse(section) for section in _sections(text.replace("\r\n", "\n"))]

    @property
    def content(self) -> bytes:
        return self._mark + self._text.replace("\n", self._line_ending).encode()

    @property
    def _text(self) -> str:
        return "".join(map(tomlkit.dumps, self._sections))

    def tables(self, name: str) -> list[Any]:
        """A policy's tables, whether it is written `[name]` or `[[name]]`."""
        values = (section[name] for section in self._sections if name in section)
        return [table for value in values for table in (value if isinstance(value, list) else [value])]

    def plain_table(self, name: str) -> Any:
        """The table that takes new keys, made if need be. Among groups, it is one with no reason or exception."""
        first = next((section[name] for section in self._sections if name in section), None)
        if first is None:
            return self._append(f"[{name}]")[name]
        if not isinstance(first, list):
            return first
        return next((table for table in self.tables(name) if set(table) == {"paths"}), None) or self.add_table(name)

    def add_table(self, name: str) -> Any:
        """A new table at the end of an array."""
        if isinstance(inline := self._sections[0].get(name), list):
            inline.append(tomlkit.inline_table())
            return inline[-1]
        return self._append(f"[[{name}]]")[name][0]

    def _append(self, header: str) -> Any:
        text = self._text
        gap = "" if not text or text.endswith("\n\n") else "\n" if text.endswith("\n") else "\n\n"
        self._sections.append(tomlkit.parse(f"{gap}{header}\n"))
        return self._sections[-1]


def _sections(text: str) -> Iterator[str]:
    """The keys at the top, then each table with the comments and blank lines above it."""
    start = 0
    for header in _HEADER.finditer(text):
        lines = text[start : header.start()].splitlines(keepends=True)
        while lines and lines[-1].lstrip()[:1] in ("", "#"):
            lines.pop()
        section = "".join(lines)
        try:
            tomllib.loads(section)
        except tomllib.TOMLDecodeError:
            continue  # The bracket is inside a string or an array.
        yield section
        start += len(section)
    yield text[start:]
