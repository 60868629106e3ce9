"""Coding agents as programs that a command can start, whichever client runs that command."""

# By program: how the names of the variables start that decide whether its new session loads any hooks.
VARIABLE_PREFIXES = {
    "claude": ("CLAUDE_",),
    "claude-code": ("CLAUDE_",),
    "codex": ("CODEX_",),
    "copilot": ("COPILOT_",),
    "gemini": ("GEMINI_",),
    "gemini-cli": ("GEMINI_",),
    "opencode": ("OPENCODE_", "XDG_CONFIG_HOME"),
}
