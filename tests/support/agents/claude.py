"""Claude Code."""

from pathlib import Path

from tests.support import client
from tests.support.agents.agent import Agent
from tests.support.agents.steps import Edit, Read, Shell, Write


class Claude(Agent):
    name = "claude"
    unattended = client.ACCEPT_EDITS

    def program(self):
        return client.claude_program()

    def command(self, prompt, patch):
        return client.command_for(prompt)

    def configure(self, home):
        return client.environment_for(home)

    def tool_call(self, step, project):
        match step:
            case Shell():
                return "Bash", {"command": step.with_cd()}
            case Read(path):
                return "Read", {"file_path": Path(project, path)}
            case Write(path, text):
                return "Write", {"file_path": Path(project, path), "content": text}
            case Edit(path, old, new):
                return "Edit", {"file_path": Path(project, path), "old_string": old, "new_string": new}
