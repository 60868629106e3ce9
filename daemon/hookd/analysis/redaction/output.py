"""Masking in a tool's output. The agent works from that text, so only what is surely a secret is replaced."""

import re
from collections.abc import Iterable, Iterator, Mapping

from msgspec import Struct

from hookd.analysis.redaction.formats import KNOWN_VALUE, PRIVATE_KEY, find_candidates
from hookd.analysis.redaction.values import has_random_run

MASK_PATTERN = re.compile(r"\[hookd-masked:[\w.-]++\]")

_PLACEHOLDER = re.compile(r"EXAMPLE|(?i:x{8})|0{12}")
# A key's lines may each have a prefix, as from `grep -n` or a diff, or be joined by spaces or by `\n` in a string.
_BASE64 = r"(?:(?<![A-Za-z0-9/\\])|(?<=\\n))[A-Za-z0-9/][A-Za-z0-9+/=]"
_KEY_LINE = re.compile(rf"""(?s:.{{1,300}}?)(?=[A-Z\d+/]*+[a-z])(?=[a-z\d+/]*+[A-Z])({_BASE64}{{39,}}+)(?![:.\w-])""")
_LAST_KEY_LINE = re.compile(rf"(?:\\[rn]|\s)++.{{0,300}}?({_BASE64}{{2,38}}+)(?:\\[rn]|[\r\n ])++.{{0,300}}?-----END ")


class Leak(Struct, frozen=True):
    """A secret in a text."""

    name: str  # its variable, or its kind
    value: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.value)


def find_leaks(text: str, known: Mapping[str, str]) -> Iterator[Leak]:
    """In order. `known` gives the name of each secret value. A key is one leak a line, so that line numbers hold."""
    position = 0
    for kind, start, end in find_candidates(text, frozenset(known)):
        value = text[start:end]
        if end <= position:
            continue
        if kind == PRIVATE_KEY:
            leaks = list(_key_lines(text, end))
        elif value in known or (kind != KNOWN_VALUE and _is_real(value, known)):
            start = max(start, position)
            leaks = [Leak(known.get(value, kind), text[start:end], start)]
        else:
            continue
        position = leaks[-1].end if leaks else position
        yield from leaks


def masked(text: str, leaks: Iterable[Leak]) -> str:
    pieces, position = [], 0
    for leak in leaks:
        pieces += [text[position : leak.start], f"[hookd-masked:{leak.name}]"]
        position = leak.end
    return "".join(pieces) + text[position:]


def _is_real(token: str, known: Iterable[str]) -> bool:
    """Unlike `npm_config_user_agent` or `sk-your-key-goes-here`."""
    return (has_random_run(token) and not _PLACEHOLDER.search(token)) or any(value in token for value in known)


def _key_lines(text: str, header_end: int) -> Iterator[Leak]:
    """None where code or prose only mentions a key's header."""
    position = header_end
    while line := _KEY_LINE.match(text, position):
        yield Leak(PRIVATE_KEY, line[1], line.start(1))
        position = line.end()
    if position > header_end and (line := _LAST_KEY_LINE.match(text, position)):
        yield Leak(PRIVATE_KEY, line[1], line.start(1))
