"""Code that goes from the network straight into an interpreter."""

from collections.abc import Iterator

from hookd.api import HOLE, Call, Decision, Finding, Run
from hookd.catalogue.names import program_of
from hookd.model.text import shorten
from hookd.shell.options import Options

DOWNLOADERS = frozenset({"curl", "wget", "fetch", "http", "https", "xh"})
STANDARD_INPUT = ("-", "/dev/stdin")

# `code` holds the program itself, `stdin` says that it comes as input, and with `other` it is neither.
SHELL = Options("code,c= stdin,s other,n,version o= O=", in_order=True)
INTERPRETERS = {
    **dict.fromkeys(("sh", "bash", "zsh", "dash", "ksh", "ash", "fish", "source", "."), SHELL),
    "python": Options("code,c= other,m= W= X=", in_order=True),
    "node": Options("code,e,eval,p,print= other,c,check r,require=", in_order=True),
    "perl": Options("code,e,E= other,c I= M=? F=?", in_order=True),
    "ruby": Options("code,e= other,c I= r=", in_order=True),
    "php": Options("code,r= other,l,R d=", in_order=True),
}


def downloaded_code(call: Call) -> Iterator[Finding]:
    downloads = [run for run in call.runs if program_of(run) in DOWNLOADERS]
    holders = {step for download in downloads for step in download.step.within}
    for run in call.runs if downloads else ():
        call.host.budget.check()
        if _runs_download(run, is_substituted=run.step.id in holders):
            problem = f"`{shorten(program_of(run), 40)}` would run code straight from the network, unread"
            yield Finding(None, problem, "Download it to a file, read it, and then run that.", Decision.ASK)


def _runs_download(run: Run, *, is_substituted: bool) -> bool:
    """`is_substituted` says that a download is among its words, as in `$(curl ...)`."""
    name = program_of(run, INTERPRETERS)
    if name == "eval":
        return run.arguments[1:] == (HOLE,) and is_substituted
    if name not in INTERPRETERS or (options := INTERPRETERS[name].parse(run.arguments[1:])).has("other"):
        return False
    if options.has("code"):
        return options.value("code") == HOLE and is_substituted
    script = options.operands[0] if options.operands and not options.has("stdin") else "-"
    if script in STANDARD_INPUT:
        return run.input is None and (not DOWNLOADERS.isdisjoint(run.fed_by) or is_substituted)
    return script.startswith("/dev/fd/") and is_substituted
