"""hookd's own file among the client's hooks. Events named in PascalCase get payloads much like Claude Code's."""

import json
from typing import Any

from hookd.clients.entries import entry_command, timeout_at
from hookd.model.events import Moment
from hookd.model.places import Places
from hookd_shim.dialects import Dialect

NAME = "copilot"
HOME_VARIABLE = "COPILOT_HOME"
HOOK_FILE = "hooks/hookd.json"
SPARE_SECONDS = 20  # A hook that times out lets its call run, so the shim must give up well before the client does.

MOMENTS = {
    "PreToolUse": Moment.BEFORE_CALL,
    "PostToolUse": Moment.AFTER_CALL,
    "PostToolUseFailure": Moment.AFTER_CALL,
    "UserPromptSubmit": Moment.PROMPT,
    "SessionStart": Moment.SESSION_START,
    "SessionEnd": Moment.SESSION_END,
    "PreCompact": Moment.OTHER,
    "Notification": Moment.OTHER,
    "Stop": Moment.FINISH,
    "SubagentStop": Moment.FINISH,
}
# In the sandbox an entry cannot tell why hookd is out of its reach, and says that it is not installed.
_SANDBOX_HINT = "If Copilot CLI's sandbox is on, that is the cause: it hides hookd from its hooks. Tell the user."
DIALECT = Dialect(
    guarding_events=("PreToolUse",),
    harmless_tools=("Read", "Grep", "Glob", "WebFetch", "WebSearch", "AskUserQuestion", "read_bash", "task_complete"),
    refusal=f'{{"permissionDecision":"deny","permissionDecisionReason":$text,"additionalContext":"{_SANDBOX_HINT}"}}',
    warning='{"additionalContext":$text}',
    registered_in=f"~/.copilot/{HOOK_FILE}",
    runs_entries_of="claude",
    has_key="timestamp",
    lacks_key="permission_mode",
)


def config_folder(places: Places) -> str:
    return dict(places.folder_variables).get(HOME_VARIABLE, f"{places.home}/.copilot")


def entry_for(event: str) -> dict[str, Any]:
    seconds = timeout_at(MOMENTS[event]) + SPARE_SECONDS
    matcher = (
        {"matcher": "shell_completed|shell_detached_completed|permission_prompt"} if event == "Notification" else {}
    )
    return {"type": "command", **matcher, "bash": entry_command(NAME, DIALECT, event), "timeoutSec": seconds}


def hook_file_text() -> str:
    return json.dumps({"version": 1, "hooks": {event: [entry_for(event)] for event in MOMENTS}}, indent=2) + "\n"
