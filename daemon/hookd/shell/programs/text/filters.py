"""Filters that drop, reorder and rewrite lines. Their output is worked out only when something needs it."""

import re
import string
from itertools import groupby

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.listing import terminated
from hookd.shell.options import Options, Parsed, number
from hookd.shell.programs import program, takes
from hookd.shell.programs.text import line_end, print_selected, printing_to, records
from hookd.shell.programs.text.narrowing import by_head_or_tail, of_lines, unchanged
from hookd.shell.programs.text.printing import decode_escapes
from hookd.shell.regexes import literal
from hookd.shell.values import Stream

ENDS = Options("n,lines= c,bytes= s,sleep-interval= pid= b= q,quiet,silent v,verbose z,zero-terminated f,follow=?")
_COUNT = re.compile(r"[-+][0-9]+")

# The limit and the character classes of tr's sets.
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


def _with_count_spelled_out(arguments: list[str]) -> list[str]:
    """`head -5` and `tail +2`."""
    if arguments and _COUNT.fullmatch(arguments[0]):
        return ["-n", arguments[0].lstrip("-"), *arguments[1:]]
    return arguments


@program("head", "tail")
def head_or_tail(run: Invocation) -> None:
    options = ENDS.parse(_with_count_spelled_out(run.args))
    streams = run.inputs(options.operands)
    amount = options.value("n") or "10"
    count = number(amount)
    if not options.has("f", "F"):
        run.show(streams, unchanged if options.has("c", "b") else by_head_or_tail(run.name, amount, count))
    if options.has("c", "b", "v") or len(streams) > 1:
        return

    def select(lines: list[str]) -> list[str] | None:
        if count is None or not options.has_only("n", "q", "z"):
            return None
        if run.name == "head":
            return lines if amount == "-0" else lines[:count]
        start = count - 1 if amount.startswith("+") else len(lines) - abs(count)
        return lines[max(start, 0) :]

    print_selected(run, streams, select, line_end(options))


@program("sort")
@takes(
    "o,output= k,key= t,field-separator= S,buffer-size= T,temporary-directory= r,reverse u,unique z,zero-terminated "
    "c,check C s,stable files0-from= compress-program= random-source= parallel= batch-size= sort="
)
def sort(run: Invocation, options: Parsed) -> None:
    if options.has("compress-program"):
        run.unknown("it runs another program", options.values("compress-program"))
    if options.has("c", "C"):
        run.inputs(options.operands, shown=False)
        return

    def select(lines: list[str]) -> list[str] | None:
        if not options.has_only("o", "r", "u", "z", "s", "S", "T"):
            return None
        return sorted(set(lines) if options.has("u") else lines, reverse=options.has("r"))

    with printing_to(run, options.value("o")):
        streams = run.inputs(options.operands)
        run.show(streams, None if options.has("u", "k", "n") else unchanged)
        if not options.has("files0-from"):
            print_selected(run, streams, select, line_end(options))


@program("uniq")
@takes("f,skip-fields= s,skip-chars= w,check-chars= c,count d,repeated u,unique z,zero-terminated group")
def uniq(run: Invocation, options: Parsed) -> None:
    def select(lines: list[str]) -> list[str] | None:
        if not options.has_only("d", "u", "z"):
            return None
        runs = [(line, len(list(repeats))) for line, repeats in groupby(lines)]
        return [line for line, count in runs if not options.has("d" if count == 1 else "u")]

    with printing_to(run, options.operands[1] if len(options.operands) == 2 else None):
        streams = run.inputs(options.operands[:1])
        if not options.has("c", "group"):
            print_selected(run, streams, select, line_end(options))


@program("shuf")
@takes("o,output= n,head-count= i,input-range= e,echo z,zero-terminated random-source=")
def shuf(run: Invocation, options: Parsed) -> None:
    end = line_end(options)
    with printing_to(run, options.value("o")):
        if not options.has("i"):
            given = [Stream(word + end) for word in options.operands]
            print_selected(run, given if options.has("e") else run.inputs(options.operands), lambda _: None, end)


@program("tac")
@takes("s,separator=")
def tac(run: Invocation, options: Parsed) -> None:
    streams = run.inputs(options.operands)
    run.show(streams, of_lines)
    if not options.given:
        for stream in streams:
            print_selected(run, [stream], lambda lines: lines[::-1])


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
        run.shell.budget.before_processing(len(text))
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
