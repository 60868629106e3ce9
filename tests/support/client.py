"""The real Claude Code client, driven by a scripted model on loopback.

    session = run(home, project, [{"name": "Read", "input": {"file_path": "/p/a.py"}}])
    session.calls[0].result, session.calls[0].is_error, session.calls[0].context

`scripted/script.py` describes the steps. A large `input_tokens` in one forces compaction.
The client inherits no variables and gets a made-up key.
"""

from pathlib import Path

from tests.support.scripted import npm
from tests.support.scripted.session import API_KEY, MODEL_URL, play

VERSION = "2.1.358"
PACKAGE = f"@anthropic-ai/claude-code-{npm.PLATFORM}"
ACCEPT_EDITS = ("--permission-mode", "acceptEdits", "--allowedTools", "Bash")
BYPASS = ("--permission-mode", "bypassPermissions")


def run(home, cwd, steps, arguments=ACCEPT_EDITS, *, env=None, prompt="Run the script.", timeout=120, isolate=True):
    """Play `steps` through `claude -p`. User settings come from the throwaway folder `home`."""
    command = [*command_for(prompt), *map(str, arguments)]
    return play(command, cwd, steps, env=environment_for(home) | (env or {}), timeout=timeout, isolate=isolate)


def command_for(prompt):
    return [str(claude_program()), "-p", prompt, "--output-format", "json"]


def environment_for(home):
    """All the variables that the client gets. Makes the folders that they name."""
    for folder in (".claude", "tmp"):
        Path(home, folder).mkdir(exist_ok=True)
    return {
        "PATH": "/usr/local/bin:/usr/bin:/bin",
        "HOME": str(home),
        "SHELL": "/bin/bash",
        "TMPDIR": f"{home}/tmp",
        "CLAUDE_CONFIG_DIR": f"{home}/.claude",
        "ANTHROPIC_API_KEY": API_KEY,
        "ANTHROPIC_BASE_URL": MODEL_URL,
        "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        "IS_SANDBOX": "1",  # Lets root use bypass mode.
    }


def claude_program():
    """The client, installed from npm on first use."""
    return npm.install(f"claude-{VERSION}", f"{PACKAGE}@{VERSION}") / PACKAGE / "claude"
