"""Coding agents, started from a command."""

from hookd.catalogue.agents import VARIABLE_PREFIXES
from hookd.catalogue.wrappers import known_wrappers
from hookd.model.effects import Run
from hookd.shell.invocation import Invocation
from hookd.shell.programs import program
from hookd.shell.programs.runners.described import unwrap


@program(*VARIABLE_PREFIXES)
def agent(run: Invocation) -> None:
    """Its variables decide whether the new session loads any hooks."""
    if unwrap(run, known_wrappers().get(run.name, ())):  # AWS has a `copilot` too.
        return
    if isinstance(effect := run.shell.effects[-1], Run):
        prefixes = VARIABLE_PREFIXES[run.name]
        names = sorted(name for name in run.state.exported if name == "HOME" or name.startswith(prefixes))
        effect.variables = tuple((name, value) for name in names if (value := run.variable(name)) is not None)
    run.unknown("it starts another agent", run.args)
