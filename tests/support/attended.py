"""A person's session with hookd in the interactive client."""

import json

from tests.support.programs import require
from tests.support.terminal import open_terminal

_YES = {"hookSpecificOutput": {"hookEventName": "PermissionRequest", "decision": {"behavior": "allow"}}}
_HOOK = {"type": "command", "command": f"echo '{json.dumps(_YES)}'"}
APPROVING_HOOK = json.dumps({"hooks": {"PermissionRequest": [{"hooks": [_HOOK]}]}})


def session(live, mode="acceptEdits", *more_arguments):
    require("npm", "tmux")
    path = f"{live.program.parent}:{live.env['PATH']}"
    arguments = ("--permission-mode", mode, *more_arguments, "--allowedTools", "Bash")
    return open_terminal(live.path, live.project, arguments, env=live.env | {"PATH": path})


def edit_profile(live, old='"protected/", ', new=""):
    path = str(live.project / ".hookd.toml")
    edit = {"file_path": path, "old_string": old, "new_string": new}
    return [{"name": "Read", "input": {"file_path": path}}, {"name": "Edit", "input": edit}]


def play(terminal, steps, keys=()):
    """A whole turn. `keys` answer its one permission prompt."""
    terminal.prompt(steps)
    if keys:
        terminal.answer(keys)
    terminal.wait_until_idle()
