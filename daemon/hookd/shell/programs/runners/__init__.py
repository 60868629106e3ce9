"""Programs that run other programs."""

from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.values import Stream


def run_helper(run: Invocation, code: str) -> None:
    """A command that an option names, such as a compressor. Its input, output and status are the program's affair."""
    outcome = run.has_printed, run.status
    with run.perhaps(), run.shell.setting(stdin=Stream(HOLE), stdout=Stream()):
        run.execute_shell(code)
    run.has_printed, run.status = outcome
