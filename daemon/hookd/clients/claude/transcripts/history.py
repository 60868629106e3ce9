"""A whole transcript, read line by line as the steps that an agent took."""

import re
from collections import Counter, deque
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO

import msgspec
from msgspec import Raw, Struct

from hookd.clients.claude.tools import decode_request, decode_success
from hookd.clients.claude.transcripts.rows import Attachment, Block, Row, decode_row, decode_subagent_row
from hookd.clients.histories import Attached, Called, Compacted, RuleLoaded, Step
from hookd.model.events import Event, Moment, Outcome

MAX_LINE_BYTES = 64 << 20
MAX_CALLS_AWAITED = 1000
MAX_ROWS_KEPT_BY_COMPACTION = 5000

_TELLING_TYPES = frozenset({"assistant", "user", "attachment", "system"})
_BOOKKEEPING_TYPES = frozenset(
    {
        *("call-started", "tools-used", "queue-operation", "last-prompt", "cost-state", "atis-latch", "mode", "tag"),
        *("summary", "progress", "file-history-snapshot", "permission-mode", "custom-title", "ai-title", "pr-link"),
        *("agent-name", "worktree-state", "api-request", "api-request-route", "api-request-shape", "api-request-blob"),
    }
)
_SUBAGENT_PROGRESS = b'"agent_progress"'
_LEADING_TYPE = re.compile(rb'\{"type":"([\w-]+)"')
_DELIVERED_RULE = re.compile(r"^Contents of (/.{1,4096}?), a rule for ", re.MULTILINE)  # by scoped-rules
_DECODE_ERRORS = (msgspec.DecodeError, UnicodeError, RecursionError)


class _Typed(Struct):
    type: str = ""


class _Memory(Struct):
    globs: list[str] | None = None


class _Text(Struct):
    text: str = ""


_NOTHING = Raw(b"null")
_typed = msgspec.json.Decoder(_Typed)
_result = msgspec.json.Decoder(str | list[_Text])


class History:
    """`skipped` counts `broken` lines, `unknown` rows and `invalid` calls, which no hook would have been shown."""

    def __init__(self, file: BinaryIO) -> None:
        self.skipped: Counter[str] = Counter()
        self._file = file
        self._awaited: dict[str, tuple[Block, Row]] = {}
        self._recent: deque[tuple[str | None, int]] = deque(maxlen=MAX_ROWS_KEPT_BY_COMPACTION)
        self._folders: dict[str, str] = {}
        self._tools: dict[str, frozenset[str]] = {}

    def rows(self, holding: bytes = b"") -> Iterator[Row]:
        while line := self._file.readline(MAX_LINE_BYTES):
            if len(line) == MAX_LINE_BYTES and not line.endswith(b"\n"):
                self.skipped["broken"] += 1
                while line and not line.endswith(b"\n"):
                    line = self._file.readline(MAX_LINE_BYTES)
            elif not _is_bookkeeping(line) and holding in line and (row := self._decoded(line)):
                yield row

    def calls(self) -> Iterator[tuple[str, float]]:
        """Only the id and time of each, which is much quicker than `steps`."""
        for row in self.rows(holding=b'"tool_use"'):
            yield from ((block.id, row.time) for block in row.blocks if block.type == "tool_use")

    def steps(self) -> Iterator[Step]:
        """A call comes where it ended."""
        line = 0
        for line, row in enumerate(self.rows()):
            self._recent.append((row.uuid, line))
            for block in row.blocks:
                if block.type == "tool_use":
                    self._awaited[block.id] = (block, row)
                    if len(self._awaited) > MAX_CALLS_AWAITED:
                        yield from self._called(next(iter(self._awaited)), line)
                elif block.tool_use_id in self._awaited:
                    yield from self._called(block.tool_use_id, line, block, row.tool_use_result)
            if row.attachment:
                yield from self._attached(row.attachment, row, line)
            elif row.is_compaction:
                kept = (at for uuid, at in self._recent if uuid and uuid == row.first_kept)
                yield Compacted(row.agent, next(kept, line))
            if row.cwd:
                self._folders[row.agent] = row.cwd
        for call_id in list(self._awaited):
            yield from self._called(call_id, line)

    def _decoded(self, line: bytes) -> Row | None:
        row, kind = None, None
        try:
            row = decode_row(line)
            kind = row.type
            if kind == "progress" and _SUBAGENT_PROGRESS in line and (inner := decode_subagent_row(line)):
                return inner if inner.type in _TELLING_TYPES else None
        except _DECODE_ERRORS:
            with suppress(*_DECODE_ERRORS):
                kind = _typed.decode(line).type
        if row and kind in _TELLING_TYPES:
            return row
        if kind not in _BOOKKEEPING_TYPES and line.strip():
            self.skipped["broken" if kind is None or kind in _TELLING_TYPES else "unknown"] += 1
        return None

    def _called(
        self, call_id: str, line: int, result: Block | None = None, response: Raw = _NOTHING
    ) -> Iterator[Called]:
        call, row = self._awaited.pop(call_id)
        agent = row.agent
        # A call runs where the one before it ended, which in a turn of several is not where its own row was written.
        cwd = self._folders.get(agent, row.cwd) if result else row.cwd
        try:
            request = decode_request(call.name, call.input)
            error = _text_of(result) if result and result.is_error else None
            outcome = _outcome(call.name, result, error, response) if result else None
        except _DECODE_ERRORS:
            self.skipped["invalid"] += 1
            return
        if not cwd.startswith("/") or (error or "").startswith("<tool_use_error>"):
            self.skipped["invalid"] += 1
            return
        event = Event(
            Moment.BEFORE_CALL,
            "PreToolUse",
            row.session_id or "",
            cwd,
            agent,
            tool=call.name,
            call_id=call.id,
            request=request,
            tools=self._tools.get(agent),
            tool_input=bytes(call.input),
        )
        branch = row.git_branch if row.git_branch != "HEAD" and cwd == row.cwd else None
        yield Called(agent, line, event, row.time, outcome, branch or "")

    def _attached(self, attachment: Attachment, row: Row, line: int) -> Iterator[Step]:
        if attachment.type == "file":
            yield Attached(row.agent, line, attachment.filename)
        elif tools := attachment.tools_offered:
            self._tools[row.agent] = tools
        for path in _rules_loaded(attachment):
            yield RuleLoaded(row.agent, line, path, f"{row.uuid} {path}", row.time)


def _is_bookkeeping(line: bytes) -> bool:
    """Told from its two ends alone: such rows are often most of a transcript."""
    leading = _LEADING_TYPE.match(line)
    kind = leading[1].decode() if leading else ""
    if kind == "progress" and _SUBAGENT_PROGRESS in line:
        return False
    return kind in _BOOKKEEPING_TYPES and line.endswith(b"}\n")


def _text_of(result: Block) -> str:
    content = _result.decode(result.content)
    return content if isinstance(content, str) else "\n".join(part.text for part in content)


def _outcome(tool: str, result: Block, error: str | None, response: Raw) -> Outcome | None:
    if error is not None:
        return Outcome(False, error.partition("\n")[2]) if error.startswith("Exit code") else None
    if tool not in ("Bash", "Grep", "Write") or memoryview(response)[0] == ord("{"):
        return decode_success(tool, response)
    # A subagent's rows hold only the text that the model got.
    text = _text_of(result)
    created, launched = text.startswith("File created"), text.startswith("Command running in background")
    return Outcome(True, text, created and tool == "Write", launched)


def _rules_loaded(attachment: Attachment) -> list[str]:
    with suppress(*_DECODE_ERRORS):
        if attachment.type == "nested_memory":
            is_rule = "/.claude/rules/" in attachment.path
            return [attachment.path] if is_rule or msgspec.json.decode(attachment.content, type=_Memory).globs else []
        if attachment.type == "hook_additional_context":
            return _DELIVERED_RULE.findall("\n".join(msgspec.json.decode(attachment.content, type=list[str])))
    return []
