"""The hook events that hookd registers for."""

from collections.abc import Sequence

from hookd.model.events import Moment
from hookd.model.launches import MAX_PROGRAM_SECONDS
from hookd_shim.cold import GUARDING_EVENTS as GUARDING_EVENTS

HOOK_TIMEOUT_SECONDS = 10

AFTER_CALL_EVENTS = ("PostToolUse", "PostToolUseFailure")
FINISHING_EVENTS = ("Stop", "SubagentStop", "TeammateIdle", "TaskCreated", "TaskCompleted")
EVENTS = (
    *GUARDING_EVENTS,
    *AFTER_CALL_EVENTS,
    "UserPromptSubmit",
    "SessionStart",
    "SessionEnd",
    "PostCompact",
    *FINISHING_EVENTS,
    "ConfigChange",
    "InstructionsLoaded",
)


def changes_since(registered: Sequence[str]) -> tuple[list[str], list[str]]:
    """The events that this version adds to those of an install, and those that it no longer uses."""
    added = [event for event in EVENTS if event not in registered]
    dropped = [event for event in registered if event not in EVENTS]
    return added, dropped


def timeout_of(event: str) -> int:
    """An event that may run programs is judged twice. The shim gives up much sooner on a daemon that is silent."""
    if event not in (*AFTER_CALL_EVENTS, *FINISHING_EVENTS):
        return HOOK_TIMEOUT_SECONDS
    moment = Moment.FINISH if event in FINISHING_EVENTS else Moment.AFTER_CALL
    return MAX_PROGRAM_SECONDS[moment] + 2 * HOOK_TIMEOUT_SECONDS
