"""hookd's own command."""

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
