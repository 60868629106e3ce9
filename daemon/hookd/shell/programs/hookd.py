"""hookd's own command, and Claude Code's."""

from hookd.model.effects import Run
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options
from hookd.shell.programs import program

REPORTS = frozenset(
    {"status", "doctor", "explain", "config", "log", "report", "audit", "reflect", "rules", "--help", "-h", "--version"}
)
OUTPUTS = Options("html= rule= path= session= since= until= ledger=")


@program("hookd")
def hookd(run: Invocation) -> None:
    """Only `--html` changes a file that it is given: `freeze` only lists it in a profile."""
    if run.args[:1] == ["report"] and (page := OUTPUTS.parse(run.args).value("html")):
        run.write(page)
    if run.args and run.args[0] not in REPORTS:
        run.unknown("it may change hookd's own files")


@program("claude", "claude-code")
def claude(run: Invocation) -> None:
    """Its variables decide whether the new session loads any hooks."""
    if isinstance(effect := run.shell.effects[-1], Run):
        names = sorted(name for name in run.state.exported if name == "HOME" or name.startswith("CLAUDE_"))
        effect.variables = tuple((name, value) for name in names if (value := run.variable(name)) is not None)
    run.unknown("it starts another agent", run.args)
