"""What the model does, in no client's words. A path is absolute, or relative to the project."""

import shlex
from dataclasses import dataclass, field


@dataclass
class Step:
    before: str | None = field(default=None, kw_only=True)  # a shell command, run just before the call is sent


@dataclass
class Shell(Step):
    command: str
    folder: str | None = None

    def with_cd(self):
        """The command for a tool that takes no folder. The subshell keeps later calls where they were."""
        return f"(cd {shlex.quote(str(self.folder))} || exit\n{self.command}\n)" if self.folder else self.command


@dataclass
class Read(Step):
    path: str


@dataclass
class Write(Step):
    """Copilot refuses an existing file, and its `create` a new folder. A patch always ends the text with a newline."""

    path: str
    text: str

    def patch_lines(self):
        return [f"*** Add File: {self.path}", *_marked("+", self.text)]


@dataclass
class Edit(Step):
    """`old` and `new` are whole lines, as a patch needs. Claude Code wants a `Read` of the file first."""

    path: str
    old: str
    new: str

    def patch_lines(self):
        return [f"*** Update File: {self.path}", *_hunk(self.old, self.new)]


@dataclass
class Delete:
    """Only a part of a `Patch`."""

    path: str

    def patch_lines(self):
        return [f"*** Delete File: {self.path}"]


@dataclass
class Move:
    """Only a part of a `Patch`. A move needs a hunk: `old` is a line of the file, kept unless `new` is set."""

    path: str
    to: str
    old: str
    new: str | None = None

    def patch_lines(self):
        hunk = _hunk(self.old, self.old if self.new is None else self.new)
        return [f"*** Update File: {self.path}", f"*** Move to: {self.to}", *hunk]


@dataclass
class Patch(Step):
    """Several changes in one call, for an agent that `has_patch`."""

    parts: list[Write | Edit | Delete | Move]

    @property
    def text(self):
        lines = [line for part in self.parts for line in part.patch_lines()]
        return "\n".join(["*** Begin Patch", *lines, "*** End Patch", ""])


@dataclass
class Raw(Step):
    """A call of the client's own tool. `steps` are those of the subagent that its `prompt` starts."""

    name: str
    input: dict | str
    steps: list | None = None
    namespace: str | None = None


def _hunk(old, new):
    return ["@@", *_marked("-", old), *_marked("+", new)]


def _marked(mark, text):
    return [mark + line for line in text.splitlines()]
