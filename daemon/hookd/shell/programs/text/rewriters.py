"""Filters that rewrite each line: cut, tr and rev."""

import re
import string

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.listing import terminated
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.text import records
from hookd.shell.programs.text.narrowing import of_lines
from hookd.shell.programs.text.printing import decode_escapes
from hookd.shell.regexes import literal

MAX_SET_CHARACTERS = 500
CLASSES = {
    "[:lower:]": string.ascii_lowercase,
    "[:upper:]": string.ascii_uppercase,
    "[:digit:]": string.digits,
    "[:alpha:]": string.ascii_uppercase + string.ascii_lowercase,
    "[:punct:]": string.punctuation,
    "[:space:]": "\t\n\v\f\r ",
    "[:blank:]": "\t ",
}


@program("cut")
@takes("d,delimiter= f,fields= c,characters= b,bytes= s,only-delimited output-delimiter= complement")
def cut(run: Invocation, options: Parsed) -> None:
    streams = run.inputs(options.operands)
    run.show(streams, None if options.has("f") else of_lines)

    def output() -> str:
        spans = _spans(options.value("f") or options.value("c") or options.value("b") or "")
        if not spans or not options.has_only(*"dfcbs") or HOLE in options.values("d"):
            return HOLE
        kept = []
        for line in (line for stream in streams for line in records(stream.text())):
            run.shell.budget.check()
            kept += _cut(line, spans, options)
        return terminated(kept)

    run.print(output)


def _spans(text: str) -> list[range]:
    """The chosen positions, counted from one. None at all if the list is faulty."""
    spans = []
    for part in text.split(","):
        match = re.fullmatch(r"([0-9]{0,9})(-?)([0-9]{0,9})", part)
        if match is None or part in ("", "-"):
            return []
        first, dash, last = match.groups()
        spans.append(range(int(first or 1), int(last or (10**9 if dash else first)) + 1))
    return spans


def _cut(line: str, spans: list[range], options: Parsed) -> list[str]:
    delimiter = (options.value("d") or "\t") if options.has("f") else ""
    if HOLE in line and not (delimiter and spans == [range(1, 2)] and HOLE in line.partition(delimiter)[0]):
        return [HOLE]
    if delimiter not in line:
        return [] if options.has("s") and HOLE not in line else [line]
    pieces = line.split(delimiter) if delimiter else line
    return [delimiter.join(piece for place, piece in enumerate(pieces, 1) if any(place in span for span in spans))]


@program("tr")
@takes("d,delete s,squeeze-repeats c,C,complement t,truncate-set1", in_order=True)
def tr(run: Invocation, options: Parsed) -> None:
    [stream] = run.inputs([])

    def output() -> str:
        sets = [_characters(operand) for operand in options.operands]
        if not sets or not all(sets) or options.has("c", "t"):
            return HOLE
        text = stream.text()
        run.shell.budget.reserve(len(text) * 5e-8)
        if options.has("d"):
            text = text.translate(str.maketrans("", "", sets[0]))
        elif len(sets) == 2:
            text = text.translate(str.maketrans(sets[0], sets[1].ljust(len(sets[0]), sets[1][-1])[: len(sets[0])]))
        if options.has("s"):
            text = re.sub(f"({'|'.join(map(literal, set(sets[-1])))})\\1+", r"\1", text)
        return text

    run.print(output)


def _characters(spelled: str) -> str:
    """The members of a set in order, or none if they are not known."""
    if not spelled.isascii() or len(spelled) > MAX_SET_CHARACTERS or re.search(r"\[=|\*\d*\]|\\-", spelled):
        return ""
    members = ""
    for token in re.findall(r"\[:\w+:\]|.-.|.", decode_escapes(spelled), re.DOTALL):
        if len(token) > 3 and token not in CLASSES:
            return ""
        members += CLASSES.get(token) or "".join(map(chr, range(ord(token[0]), ord(token[-1]) + 1)))
    return members if members.isascii() else ""


@program("rev")
@takes()
def rev(run: Invocation, options: Parsed) -> None:
    streams = run.inputs(options.operands)
    run.print_filtered(streams, lambda text: "\n".join(line[::-1] for line in text.split("\n")))
