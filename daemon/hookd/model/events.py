"""What an agent is doing, in no particular client's terms."""

import math
from enum import StrEnum
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hookd.model.effects import Replacement
from hookd.model.hunks import Diff


class Moment(StrEnum):
    BEFORE_CALL = "before-call"
    AFTER_CALL = "after-call"
    PROMPT = "prompt"
    SESSION_START = "session-start"
    SESSION_END = "session-end"
    INTERRUPT = "interrupt"  # a person has cut the turn short, and a running call will report no end
    FINISH = "finish"  # an agent or a task wants to be done, and `deny` keeps it going
    INSTRUCTIONS_LOADED = "instructions-loaded"  # the client has put a rule file in the agent's context
    FOLDER_ADDED = "folder-added"  # the user has given the session another folder to work in
    SETTINGS_CHANGE = "settings-change"  # the client is about to load a changed file of its own
    CHANGE_SEEN = "change-seen"  # no event's own moment: it comes with any at which guarded files are found changed
    OUTPUT_SEEN = "output-seen"  # no event's own moment either: it comes after a call that has text for the model
    OTHER = "other"


# At these the user sees what a reply has to say.
SHOWN_MOMENTS = frozenset({Moment.BEFORE_CALL, Moment.AFTER_CALL, Moment.PROMPT, Moment.SESSION_START})


class RunShell(Struct, frozen=True, omit_defaults=True):
    command: str
    folder: str | None = None  # where it runs, if that is not the session's folder
    leaves_sandbox: bool = False  # it asks to run outside the client's sandbox


class ReadFile(Struct, frozen=True):
    path: str


class WriteFile(Struct, frozen=True):
    path: str
    content: str


class EditFile(Struct, frozen=True, omit_defaults=True):
    path: str
    replacements: tuple[Replacement, ...] = ()
    insertion: str = ""  # new text whose place in the file is not known, such as a notebook's cell
    diff: Diff | None = None


class DeleteFile(Struct, frozen=True):
    path: str


class MoveFile(Struct, frozen=True):
    path: str
    destination: str
    diff: Diff | None = None  # what changes on the way


class Patch(Struct, frozen=True):
    """Changes to several files, in order."""

    parts: tuple[WriteFile | EditFile | DeleteFile | MoveFile, ...]


class SearchFiles(Struct, frozen=True, omit_defaults=True):
    path: str
    shows_lines: bool
    other_paths: tuple[str, ...] = ()


class ListFiles(Struct, frozen=True):
    path: str


class FetchUrl(Struct, frozen=True, omit_defaults=True):
    url: str
    others: tuple[str, ...] = ()  # for a tool that takes several


class Converse(Struct, frozen=True):
    """A tool that touches no file itself, such as starting a subagent."""


class UseOtherTool(Struct, frozen=True):
    input: dict[str, Any]
    removes_checkout: bool = False  # the one that the session is in


Request = (
    RunShell | ReadFile | WriteFile | EditFile | Patch | SearchFiles | ListFiles | FetchUrl | Converse | UseOtherTool
)


class Outcome(Struct, frozen=True):
    """How a call ended."""

    succeeded: bool
    output: str = ""  # what a command or a search showed the model
    created: bool = False  # a file tool made a new file
    in_background: bool = False  # it has only been launched
    original: str | None = None  # what a file tool found in the file
    seconds: float = math.inf  # how long it ran, where the client says
    texts: tuple[str, ...] = ()  # every piece of the result that the model may get, whatever the tool
    is_replaceable: bool = False  # a reply can change those texts before the model gets them
    is_error: bool = False  # the tool itself failed, and not just a command that it ran
    launched_as: str = ""  # the `finished_call` that will report its end, if that is not its call's id


class Event(Struct, frozen=True):
    moment: Moment
    name: str  # the client's own, for the reply and the ledger
    session: str
    cwd: str
    agent: str = ""  # empty for the main agent
    agent_type: str = ""
    transcript: str = ""  # this agent's
    tool: str = ""
    call_id: str = ""
    request: Request | None = None
    outcome: Outcome | None = None
    mentions: tuple[str, ...] = ()  # files that the client attaches to a prompt
    compacted: bool = False  # this agent's context was just cut down to a summary
    has_ending: bool = True  # False for a call whose end the client does not report
    finished_call: str = ""  # a background call that this event reports as finished
    settings_file: str = ""  # also the rule file that was loaded
    prompt: str = ""  # what a person typed
    is_sent_back: bool = False  # a hook has already refused to let the agent finish
    tools: frozenset[str] | None = None  # those that the agent was offered, where the event itself says
    received: float = math.inf  # by the monotonic clock
    is_mid_turn: bool = False  # what finishes is a task, and the agent carries on
    is_refusal: bool = False  # the interrupt is a no at a permission prompt, so that call never ran
    is_new_session: bool = False  # a session starts, and carries on no earlier one
    tool_input: bytes = b"null"  # as JSON, in the client's own terms
    is_attended: bool = False  # a person is known to be there, and an `ask` opens a prompt
    added_folder: str = ""
    tool_aliases: tuple[str, ...] = ()  # what profiles call this tool, where that differs from the client's name
    has_own_folder: bool = False  # `cwd` is where the agent chose to run this call, and may be anywhere
    opens_prompt: bool = False  # the client is about to ask a person whether a call that hookd has passed may run
    may_repeat: bool = False  # the client may have announced this very call already

    def seen_from(self, folder: str) -> "Event":
        """The same call, made by a session that is in `folder`."""
        if folder == self.cwd:
            return self
        request = replace(self.request, folder=self.cwd) if isinstance(self.request, RunShell) else self.request
        return replace(self, cwd=folder, request=request)

    @property
    def ends_turn(self) -> bool:
        """Whether none of this agent's earlier calls can still be waiting to run."""
        return self.moment in (Moment.PROMPT, Moment.INTERRUPT, Moment.FINISH) and not self.is_mid_turn

    @property
    def is_journaled(self) -> bool:
        """Whether its tool can change files."""
        return isinstance(self.request, RunShell | WriteFile | EditFile | Patch | UseOtherTool)

    @property
    def named_files(self) -> list[str]:
        """Those that a file tool is to change."""
        parts = self.request.parts if isinstance(self.request, Patch) else (self.request,)
        changed = [part.path for part in parts if isinstance(part, WriteFile | EditFile | DeleteFile | MoveFile)]
        return changed + [part.destination for part in parts if isinstance(part, MoveFile)]
