"""The hook events that hookd registers for."""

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
    "Interrupt",
    "PostCompact",
    *FINISHING_EVENTS,
    "ConfigChange",
    "InstructionsLoaded",
    "DirectoryAdded",
)


def timeout_of(event: str) -> int:
    """An event that may run programs is judged twice. The shim gives up much sooner on a daemon that is silent."""
    if event not in (*AFTER_CALL_EVENTS, *FINISHING_EVENTS):
        return HOOK_TIMEOUT_SECONDS
    moment = Moment.FINISH if event in FINISHING_EVENTS else Moment.AFTER_CALL
    return MAX_PROGRAM_SECONDS[moment] + 2 * HOOK_TIMEOUT_SECONDS
