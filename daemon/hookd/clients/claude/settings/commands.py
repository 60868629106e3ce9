"""The shell commands in Claude Code's entries. They name nothing of one machine, so machines can share them.

What follows the wrapper runs only where hookd cannot, and has nothing but the shell's builtins.
"""

from hookd.clients.entries import NOT_INSTALLED
from hookd.store.installed.wrapper import SOURCE_COMMAND

READ_TOOLS = ("Read", "Grep", "Glob")

# Cursor runs these entries too, and blocks on a reply that is not in its own format. A tool's input can hold Cursor's
# key, or the name of another tool, but Claude Code's calls all have a permission mode, and name their tool first.
_READ_EVENT = ("read -r e", r"case $e in *\"permission_mode\"*) ;; *\"cursor_version\"*) exit 0;; esac")
_AHEAD_OF_INPUT = r"${e%%\"tool_input\"*}"
_SET_MESSAGE = f"""m='"{NOT_INSTALLED}"'"""
_WARN = r'echo "{\"systemMessage\":$m}"'


def command_for(event: str) -> str:
    return "; ".join([SOURCE_COMMAND, *_without_hookd(event)])


def _without_hookd(event: str) -> list[str]:
    match event:
        case "SessionStart" | "UserPromptSubmit":
            return [*_READ_EVENT, _SET_MESSAGE, _WARN]
        case "PreToolUse":
            reads = "|".join(rf"*\"{tool}\"*" for tool in READ_TOOLS)
            return [*_READ_EVENT, _SET_MESSAGE, f"case {_AHEAD_OF_INPUT} in {reads}) {_WARN};; *) {_ask(event)};; esac"]
        case "PreSkillShellCommand":
            return [_SET_MESSAGE, _ask(event)]
    # The client quotes the command to the model when one of the other events blocks, and advice in it would mislead.
    return []


def _ask(event: str) -> str:
    decision = f'"hookEventName":"{event}","permissionDecision":"ask","permissionDecisionReason":'
    return 'echo \'{"hookSpecificOutput":{' + decision + '\'"$m}}"'
