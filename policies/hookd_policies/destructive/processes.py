"""Signals to every process of a kind, which also end the user's editor, servers and other agents."""

import re
from collections.abc import Iterator, Sequence

from hookd.api import HOLE, Call, Decision, Finding, Run
from hookd.catalogue.names import program_of
from hookd.catalogue.signals import SIGNAL_OPTION
from hookd.model.events import RunShell
from hookd.shell.options import Options

KILLERS = frozenset({"kill", "pkill", "killall", "killall5", "taskkill", "taskkill.exe"})

# With `narrow`, only some of the processes with that name are chosen.
PGREP = Options(
    "narrow,P,parent,g,pgroup,s,session,t,terminal,F,pidfile= one,n,newest,o,oldest user,u,euid,U,uid= "
    "signal= d,delimiter= harmless,h,help,V,version"
)
KILLALL = Options("narrow,t,y,younger-than= user,u= s,signal= o,older-than= harmless,l,list,V,version,help,d")

_HARMLESS_SIGNALS = frozenset({"-0", "-CONT", "-SIGCONT", "--signal=0"})
_SHARED_PROGRAM = re.compile(
    r"(?:\.\*|\S*/)?(?:node(?:js)?|python[\d.]*|java|ruby|bun|deno|(?:ba|z)?sh)(?:\.exe)?(?:\.?\*)?|\.[*+]?", re.I
)


def broad_kills(call: Call) -> Iterator[Finding]:
    if KILLERS.isdisjoint(call.programs):
        return
    is_narrowed = any(_filters_ps(run) and not _chosen_by(run) for run in call.runs)
    searched = None if is_narrowed else next(filter(None, map(_chosen_by, call.runs)), None)
    for run in call.runs:
        name, words = program_of(run), run.arguments[1:]
        if name not in KILLERS or not _HARMLESS_SIGNALS.isdisjoint(words):
            continue
        if name == "killall5" or (name == "kill" and "-1" in words[1:]):
            victims: str | None = "every process"
        elif name == "kill":
            victims = searched if HOLE in words and _is_given_a_search(run, call) else None
        else:
            victims = _chosen_by(run)
        if victims:
            problem = f"`{call.quote(run.source)}` would end {victims}, including those of the user and other agents"
            yield Finding(None, problem, "End the one that you mean by its pid or its port.", Decision.ASK)


def _is_given_a_search(kill: Run, call: Call) -> bool:
    """Not so for `kill $!` or `kill $(lsof -ti :3000)`, whatever else the command looks up."""
    sources = {run.program_name for run in call.runs if kill.step.id in run.step.within}
    sources.update(program for run in call.runs if run.step == kill.step for program in run.fed_by)
    if not sources and "$!" not in kill.source and isinstance(request := call.event.request, RunShell):
        # The pids come from a variable, so any substitution may have set them.
        sources = {run.program_name for run in call.runs if f"$({run.source}" in request.command}
    return not sources.isdisjoint({"pgrep", "pidof", "ps", "grep"}) and sources.isdisjoint({"head", "tail"})


def _chosen_by(run: Run) -> str | None:
    """Such as "every node process", if the run picks processes by nothing more than that."""
    name = run.program_name
    words = [word for word in run.arguments[1:] if not SIGNAL_OPTION.fullmatch(word)]
    if name in ("pgrep", "pkill", "killall", "pidof"):
        options = (KILLALL if name == "killall" else PGREP).parse(words)
        if options.has("narrow", "one", "harmless"):
            return None
        if options.has("user") and not options.operands:
            return "every process of a user"
        return _shared_program(options.operands)
    return _shared_program(words) if name.startswith("taskkill") or _filters_ps(run) else None


def _filters_ps(run: Run) -> bool:
    return run.program_name in ("grep", "egrep", "rg") and "ps" in run.fed_by and "-v" not in run.arguments


def _shared_program(patterns: Sequence[str]) -> str | None:
    names = (re.sub(r"[][()^$]", "", name) for pattern in patterns for name in pattern.split("|"))
    name = next(filter(_SHARED_PROGRAM.fullmatch, names), None)
    return name and f"every process that matches `{name}`"
