"""Code that goes from the network straight into an interpreter."""

import re
from collections.abc import Iterator

from hookd.api import HOLE, Call, Decision, Finding, Run
from hookd.catalogue.names import program_of
from hookd.model.events import RunShell
from hookd.model.text import shorten
from hookd.shell.options import Options

DOWNLOADERS = frozenset(
    {"curl", "wget", "wget2", "fetch", "http", "https", "xh", "xhs", "curlie", "aria2c", "lwp-request", "GET"}
    | {"lynx", "w3m", "nc", "ncat", "netcat", "socat", "telnet"}
)
VERIFIERS = frozenset({"sha256sum", "sha512sum", "shasum", "gpg", "gpgv", "cosign", "minisign"})
STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0", "/proc/self/fd/0")

# `code` holds the program itself, `inline` says that the first operand does, `stdin` that it comes as input, and
# with `other` it is none of these.
SHELL = Options("inline,c stdin,s other,n,version,help o= O= rcfile,init-file=", in_order=True)
SHELLS = ("sh", "bash", "zsh", "dash", "ksh", "mksh", "ash", "fish", "csh", "tcsh", "source", ".")
INTERPRETERS = {
    **dict.fromkeys(SHELLS, SHELL),
    **dict.fromkeys(("python", "pypy"), Options("code,c= other,m= W= X=", in_order=True)),
    **dict.fromkeys(("node", "nodejs"), Options("code,e,eval,p,print= other,c,check r,require=", in_order=True)),
    **dict.fromkeys(("lua", "luajit", "Rscript", "julia", "osascript", "tclsh"), Options("code,e= l=", in_order=True)),
    **dict.fromkeys(
        ("pwsh", "powershell"),
        Options("code,c,Command,command= ExecutionPolicy=", in_order=True, single_dash=True),
    ),
    "perl": Options("code,e,E= other,c I= M=? F=?", in_order=True),
    "ruby": Options("code,e= other,c I= r=", in_order=True),
    "php": Options("code,r= other,l,R d=", in_order=True),
}
RUNTIMES = ("deno", "bun")  # their script follows `run`
WATCHED = frozenset({*DOWNLOADERS, *RUNTIMES})

# In a one-liner: an `exec` or `eval` of its input, and one of what it downloads itself.
_EVALUATES = r"(?<![\w.])(?:exec|eval)\b[ (][^;\n]{0,80}"
_RUNS_INPUT = re.compile(_EVALUATES + r"(?:stdin|STDIN|open\(0\)|readFileSync\(0|<>)")
_RUNS_DOWNLOAD = re.compile(_EVALUATES + r"(?:urlopen|requests\.get|httpx\.get|Net::HTTP\.get|URI\.open|\bfetch)\(")
_ASSIGNED_OUTPUT = re.compile(r"""\b(\w+)="?(?:\$\(|`)\s*([\w/.-]+)""")
_VARIABLE = re.compile(r"\$\{?(\w+)")


class Downloads:
    """Where downloaded text goes within one command."""

    def __init__(self, call: Call) -> None:
        self._call = call
        request = call.event.request
        assignments = _ASSIGNED_OUTPUT.findall(request.command) if isinstance(request, RunShell) else []
        self._variables = {name for name, program in assignments if program.rpartition("/")[2] in DOWNLOADERS}
        self._printers = set(DOWNLOADERS)  # the programs whose output holds a download
        self._in_words: set[int] = set()  # the steps with one among their words, as in `$(curl ...)`
        self._in_input: set[int] = set()
        for run in call.runs:
            self._follow(run)

    def _follow(self, run: Run) -> None:
        if not self._variables.isdisjoint(_VARIABLE.findall(run.source)):
            self._in_words.add(run.step.id)
        if not self._printers.isdisjoint(run.fed_by):
            self._in_input.add(run.step.id)
        if run.step.id in self._in_words and run.program_name in ("cat", "echo", "printf"):
            self._printers.add(run.program_name)
        if program_of(run) in DOWNLOADERS or self.reach(run):
            self._in_words.update(run.step.within)

    def reach(self, run: Run) -> bool:
        return run.step.id in self._in_words or run.step.id in self._in_input

    def are_input_of(self, run: Run) -> bool:
        """`tee >(sh)` hands its own input on."""
        return run.input is None and (self.reach(run) or not self._in_input.isdisjoint(run.step.within))

    def are_in_file(self, script: str, run: Run) -> bool:
        """Whether the script is a download of this same command, and no checksum or signature vouches for it."""
        if script.startswith("/dev/fd/"):
            return run.step.id in self._in_words
        if not VERIFIERS.isdisjoint(self._call.programs):
            return False
        writes = self._call.results.steps(self._call.host.resolve(script, run.folder))
        return any(not DOWNLOADERS.isdisjoint((write.program_name, *write.producers)) for write in writes[-1:])


def downloaded_code(call: Call) -> Iterator[Finding]:
    downloads = None if WATCHED.isdisjoint(call.programs) else Downloads(call)
    for run in call.runs:
        call.host.budget.check()
        if _downloads_and_runs(run) or (downloads and _runs_download(run, downloads)):
            problem = f"`{shorten(program_of(run), 40)}` would run code straight from the network, unread"
            remedy = "Download it to a file, read it, and run it in a later call."
            yield Finding(None, problem, remedy, Decision.ASK)


def _downloads_and_runs(run: Run) -> bool:
    is_one_liner = run.program_name in INTERPRETERS and run.program_name not in SHELLS
    return is_one_liner and any(map(_RUNS_DOWNLOAD.search, run.arguments))


def _runs_download(run: Run, downloads: Downloads) -> bool:
    name, words = program_of(run, INTERPRETERS), run.arguments[1:]
    if name == "eval":
        return words == (HOLE,) and downloads.reach(run)
    if name in RUNTIMES:
        operands = [word for word in words if word == "-" or not word.startswith("-")]
        return operands[:2] == ["run", "-"] and downloads.are_input_of(run)
    if name not in INTERPRETERS or (options := INTERPRETERS[name].parse(words)).has("other"):
        return False
    first = options.operands[0] if options.operands else "-"
    code = first if options.has("inline") else options.value("code")
    if code not in (None, "-"):
        return (code.strip() == HOLE or bool(_RUNS_INPUT.search(code))) and downloads.reach(run)
    if options.has("stdin") or first in STANDARD_INPUT:
        return downloads.are_input_of(run)
    return downloads.are_in_file(first, run)
