"""The two calls with which `hookd doctor` proves that the guard is live.

The daemon judges them like any other, and records nothing. Only these exact commands are probes, and neither could
change a file if it ran, so the reserved session id excuses no other call from a rule or from the record.
"""

from hookd.model.events import Event, Moment, RunShell
from hookd.model.findings import Finding

SESSION = "hookd-doctor"
IMPOSSIBLE_PATH = "/dev/null/hookd-probe"
REFUSED_COMMAND = f"rm {IMPOSSIBLE_PATH}"
PASSING_COMMAND = "true"
# No setting lifts it. It rests on the effects, so it also shows that the command was understood.
REFUSAL = Finding(None, "this is the probe that `hookd doctor` expects to be refused", rule="hookd")


def is_probe(event: Event) -> bool:
    if event.session != SESSION or event.moment is not Moment.BEFORE_CALL:
        return False
    return isinstance(event.request, RunShell) and event.request.command in (REFUSED_COMMAND, PASSING_COMMAND)
