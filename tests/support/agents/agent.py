"""What the drivers of all clients share."""

from abc import ABC, abstractmethod
from pathlib import Path

from tests.support.agents.steps import Edit, Patch, Raw, Write
from tests.support.installed import user_env
from tests.support.scripted.session import play


class Agent(ABC):
    name: str
    unattended: tuple[str, ...]  # the arguments with which tools run unasked
    has_patch = False
    only_patch = False  # It has no other tool that writes files.

    def run(self, home, project, steps, arguments=None, *, env=None, prompt="Run the script.", timeout=60, patch=False):
        """Play `steps`, each a turn of the model: a step, or a list of steps that are sent together.

        `arguments` replace `unattended`, and `env` is added to the variables of the throwaway `home`. With `patch`,
        or with a `Patch` among the steps, the model is one that makes every `Write` and `Edit` as a patch.
        """
        patch = patch or self.only_patch or _holds_patch(steps)
        assert self.has_patch or not patch, f"{self.name} has no patch tool"
        command = [*self.command(prompt, patch), *(self.unattended if arguments is None else arguments)]
        script = [self._translate(turn, project, patch) for turn in steps]
        return play(list(map(str, command)), project, script, env=self.environment(home) | (env or {}), timeout=timeout)

    def environment(self, home):
        """All the variables that the client gets."""
        Path(home, "tmp").mkdir(exist_ok=True)
        return user_env(home) | {"SHELL": "/bin/bash", "TMPDIR": f"{home}/tmp"} | self.configure(Path(home))

    def trust(self, home, project):  # noqa: B027
        """Do what the user must do before the installed hooks run. Most clients ask for nothing."""

    @abstractmethod
    def program(self):
        """The client's command, installed on first use. Its folder can go on the PATH."""

    @abstractmethod
    def command(self, prompt, patch):
        """The command line of a run without a terminal."""

    @abstractmethod
    def configure(self, home):
        """The client's own variables. Makes what they name, and keeps whatever hookd has installed."""

    @abstractmethod
    def tool_call(self, step, project):
        """The name and input of the client's tool for a step."""

    def _translate(self, step, project, patch):
        if isinstance(step, list):
            return [self._translate(part, project, patch) for part in step]
        if isinstance(step, Raw):
            steps = step.steps and self._translate(step.steps, project, patch)
            call = {"name": step.name, "input": step.input, "namespace": step.namespace, "steps": steps}
        else:
            as_patch = patch and isinstance(step, Write | Edit)
            name, tool_input = self.tool_call(Patch([step]) if as_patch else step, project)
            call = {"name": name, "input": tool_input}
        return {key: value for key, value in {**call, "before": step.before}.items() if value is not None}


def _holds_patch(step):
    if isinstance(step, list):
        return any(map(_holds_patch, step))
    return _holds_patch(step.steps) if isinstance(step, Raw) else isinstance(step, Patch)
