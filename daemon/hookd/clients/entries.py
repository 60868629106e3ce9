"""What the entries of all clients have in common."""

import shlex

from hookd.model.events import Moment
from hookd.model.launches import MAX_PROGRAM_SECONDS
from hookd.store.installed.wrapper import PATH_IN_HOME
from hookd_shim.dialects import Dialect

HOOK_TIMEOUT_SECONDS = 10
NOT_INSTALLED = "hookd is not installed on this machine, or its Python is gone. Run `hookd install`."


def timeout_at(moment: Moment) -> int:
    """An event that may run programs is judged twice. The shim gives up much sooner on a daemon that is silent."""
    if moment in MAX_PROGRAM_SECONDS:
        return MAX_PROGRAM_SECONDS[moment] + 2 * HOOK_TIMEOUT_SECONDS
    return HOOK_TIMEOUT_SECONDS


def entry_command(client: str, dialect: Dialect, event: str) -> str:
    """A line of shell that names nothing of one machine, and no variable that a client might expand by itself.

    What follows the wrapper runs only where hookd cannot.
    """
    command = f"set -- {client}; [ ! -r ~/{PATH_IN_HOME} ] || . ~/{PATH_IN_HOME}"
    if event not in dialect.guarding_events:
        return command
    return f"{command}; echo {shlex.quote(dialect.refuse(event, NOT_INSTALLED))}"
