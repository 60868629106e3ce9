"""The shell commands in Claude Code's entries. They name nothing of one machine, so machines can share them.

What follows the wrapper runs only where hookd cannot, and has nothing but the shell's builtins.
"""

from hookd.clients.entries import NOT_INSTALLED
from hookd.store.installed.wrapper import SOURCE_COMMAND

READ_TOOLS = ("Read", "Grep", "Glob")

# Copilot CLI and Cursor run these entries too. The first takes Claude Code's replies, but Cursor blocks on one that is
# not in its own format, and does not enforce `ask`. A tool's input can hold any key or tool's name, so what counts
# comes ahead of it, in `$a`: the tool, and Claude Code's permission mode or Copilot CLI's timestamp.
_READ_EVENT = ("read -r e", r"a=${e%%\"tool_input\"*}")
_SET_MESSAGE = f"""m='"{NOT_INSTALLED}"'"""
_WARN = r'echo "{\"systemMessage\":$m}"'
_DENY_IN_CURSOR = r'echo "{\"permission\":\"deny\",\"user_message\":$m,\"agent_message\":$m}"'


def command_for(event: str) -> str:
    return "; ".join([SOURCE_COMMAND, *_without_hookd(event)])


def _without_hookd(event: str) -> list[str]:
    match event:
        case "SessionStart" | "UserPromptSubmit":
            return [*_READ_EVENT, _SET_MESSAGE, _in_cursor(":"), _WARN]
        case "PreToolUse":
            reads = "|".join(rf"*\"{tool}\"*" for tool in READ_TOOLS)
            in_cursor = _in_cursor(f"case $a in {reads}) ;; *) {_DENY_IN_CURSOR};; esac")
            return [*_READ_EVENT, _SET_MESSAGE, in_cursor, f"case $a in {reads}) {_WARN};; *) {_ask(event)};; esac"]
        case "PreSkillShellCommand":
            return [_SET_MESSAGE, _ask(event)]
    # The client quotes the command to the model when one of the other events blocks, and advice in it would mislead.
    return []


def _in_cursor(command: str) -> str:
    """Runs `command` and ends the shell, if the event is Cursor's."""
    if_marked = rf"case $e in *\"cursor_version\"*) {command}; exit 0;; esac"
    return rf"case $a in *\"permission_mode\"*|*\"timestamp\"*) ;; *) {if_marked};; esac"


def _ask(event: str) -> str:
    decision = f'"hookEventName":"{event}","permissionDecision":"ask","permissionDecisionReason":'
    return 'echo \'{"hookSpecificOutput":{' + decision + '\'"$m}}"'
