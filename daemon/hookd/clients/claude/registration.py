"""The hook events that hookd registers for."""

from collections.abc import Sequence

from hookd.clients.entries import timeout_at
from hookd.model.events import Moment
from hookd.store.installed.record import Record
from hookd_shim.dialects import Dialect

NAME = "claude"

GUARDING_EVENTS = ("PreToolUse", "PreSkillShellCommand")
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
HARMLESS_TOOLS = (
    *("Read", "Grep", "Glob", "LS", "NotebookRead", "WebFetch", "WebSearch", "ToolSearch", "ListMcpResourcesTool"),
    *("ReadMcpResourceTool", "AskUserQuestion", "EnterPlanMode", "ExitPlanMode", "ListAgents", "ReportFindings"),
    *("TaskGet", "TaskList", "TaskOutput", "TodoWrite", "CronList"),
)
DIALECT = Dialect(
    guarding_events=GUARDING_EVENTS,
    harmless_tools=HARMLESS_TOOLS,
    refusal=(
        '{"hookSpecificOutput":{"hookEventName":$event,"permissionDecision":"ask","permissionDecisionReason":$text}}'
    ),
    warning='{"systemMessage":$text}',
    registered_in="Claude Code's settings.json",
)


def registered_events(installed: Record | None) -> Sequence[str]:
    return installed.registrations[NAME].events if installed and NAME in installed.registrations else EVENTS


def timeout_of(event: str) -> int:
    if event in FINISHING_EVENTS:
        return timeout_at(Moment.FINISH)
    return timeout_at(Moment.AFTER_CALL if event in AFTER_CALL_EVENTS else Moment.OTHER)
