"""A command's shape, and other texts without the values that it masks."""

import re
from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Any, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from hookd.analysis.redaction.arguments import mask_arguments
from hookd.analysis.redaction.shell import MAX_CHARACTERS, mask_command
from hookd.analysis.redaction.text import MASK, redact
from hookd.analysis.redaction.values import MAX_HARMLESS_LENGTH, Masker, is_sql
from hookd.analysis.tool_commands import command_of
from hookd.model.events import Event, RunShell
from hookd.model.findings import Finding
from hookd.model.observed import CallInFlight
from hookd.model.text import printable, shorten

LABEL_CHARACTERS = 60
MAX_STORED_CHARACTERS = 4096
MAX_NAMED_PATHS = 20

Stored = TypeVar("Stored", bound=Any)  # a struct with the fields of a ledger line

_QUOTE = re.compile(r"(?<=`)[^`]++(?=`)")
_CUT_QUOTE = re.compile(r"(?<=`)[^`\s][^`]*(?=…`)")


class Shape(Struct, frozen=True):
    """A command with its possible credentials masked, and the values that were masked."""

    command: str
    secrets: frozenset[str]  # masked values whose place says that they are credentials
    uncertain_values: frozenset[str]  # the other masked values

    def step(self, source: str) -> str:
        """Mask a part of the command, or of a script that it runs."""
        return self.conceal(shape_of(source).command)

    def arguments(self, words: Sequence[str]) -> list[str]:
        """Mask a program and its arguments, after expansion."""
        masker = Masker()
        masked = mask_arguments([word[:MAX_CHARACTERS] for word in words], masker, partial(mask_command, masker=masker))
        return list(map(self.conceal, masked))

    def conceal(self, text: str) -> str:
        return redact(without_values(text, self.secrets | self.uncertain_values))

    def path(self, path: str, project: str = "") -> str:
        """Mask only the known secrets in a path, so that `dir=docs; rm -r $dir` still names its files."""
        above = project if path.startswith(f"{project}/") else ""
        return redact(above + without_values(path[len(above) :], self.secrets))

    def message(self, message: str, paths: Iterable[str] = ()) -> str:
        """Mask a message. A plug-in or an earlier version of hookd may have cut a quote inside a credential."""
        names = "\n".join(paths)
        uncertain_values = (value for value in self.uncertain_values if value not in names)
        message = without_values(message, self.secrets.union(uncertain_values))
        return redact(Masker().urls(_CUT_QUOTE.sub(_mask_cut_quote, message)))


def shape_of(command: str) -> Shape:
    return _shape_of(command[: MAX_CHARACTERS + 1])


def shape_of_call(event: Event) -> Shape:
    """The shape of a call's command. With none, a shape that masks only what any free text would lose."""
    request = command_of(event) or event.request
    return shape_of(request.command if isinstance(request, RunShell) else "")


def stored_message(finding: Finding, event: Event) -> str:
    """A finding's message as the ledger and the session keep it."""
    start = finding.message[: MAX_STORED_CHARACTERS * 2]
    return printable(
        shorten(shape_of_call(event).message(start, finding.paths[:MAX_NAMED_PATHS]), MAX_STORED_CHARACTERS)
    )


def label_of(call: CallInFlight) -> str:
    """Such as "`make install`"."""
    first_line = shape_of(call.command).command.strip().partition("\n")[0]
    return f"`{shorten(first_line, LABEL_CHARACTERS)}`"


def mask_stored(line: Stored) -> Stored:
    """Mask a stored ledger line again, since an earlier version of hookd may have left more in it."""
    shape = shape_of(line.command or "")
    return replace(
        line,
        command=line.command and shape.command,
        message=line.message and shape.message(line.message[:MAX_CHARACTERS], [line.path or ""]),
        path=line.path and shape.path(line.path[:MAX_CHARACTERS], line.project or ""),
    )


def mask_cause(cause: str) -> str:
    """Mask the commands, between backticks, that say what a copy was kept before."""
    return " or ".join(
        _QUOTE.sub(lambda quote: shape_of(quote[0]).command, one) for one in re.split("(?<=`) or ", cause)
    )


@lru_cache(maxsize=32)
def _shape_of(command: str) -> Shape:
    masker = Masker()
    masked = mask_command(command, masker)
    return Shape(
        redact(without_values(masked, masker.secrets)), frozenset(masker.secrets), frozenset(masker.uncertain_values)
    )


def _mask_cut_quote(quote: re.Match[str]) -> str:
    return quote[0] if is_sql(quote[0]) or MASK in quote[0] else shape_of(quote[0]).command


def without_values(text: str, values: Iterable[str]) -> str:
    """Mask each value in the text. The longest go first, since one value may contain another."""
    spellings = {spelling for value in values for spelling in (value, printable(value))}
    for value in sorted(spellings, key=lambda value: (-len(value), value)):
        if len(value) > MAX_HARMLESS_LENGTH and value not in MASK:
            text = _without_cut(text.replace(value, MASK), value)
    return text


def _without_cut(text: str, value: str) -> str:
    """Mask the start of `value` where an ellipsis follows it."""
    if "…" not in text:
        return text
    *pieces, last = text.split("…")
    for index, piece in enumerate(pieces):
        start = piece.rfind(value[: MAX_HARMLESS_LENGTH + 1], -len(value))
        if start >= 0 and value.startswith(piece[start:]):
            pieces[index] = piece[:start] + MASK
    return "…".join([*pieces, last])
