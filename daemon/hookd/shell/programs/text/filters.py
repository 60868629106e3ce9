"""Filters that drop and reorder lines. Their output is worked out only when something needs it."""

import re
from itertools import groupby

from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed, number
from hookd.shell.programs import program, takes
from hookd.shell.programs.text import line_end, print_selected, printing_to
from hookd.shell.programs.text.narrowing import by_head_or_tail, of_lines, unchanged
from hookd.shell.values import Stream

ENDS = Options("n,lines= c,bytes= s,sleep-interval= pid= b= q,quiet,silent v,verbose z,zero-terminated f,follow=?")


def _with_count_spelled_out(arguments: list[str]) -> list[str]:
    """`head -5` and `tail +2`."""
    if arguments and re.fullmatch(r"[-+][0-9]+", arguments[0]):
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
    "c,check C s,stable files0-from= compress-program= random-source= parallel= batch-size= sort= help version"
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
@takes("f,skip-fields= s,skip-chars= w,check-chars= c,count d,repeated u,unique z,zero-terminated group help version")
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
@takes("o,output= n,head-count= i,input-range= e,echo z,zero-terminated random-source= help version")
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
