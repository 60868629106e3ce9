"""The rows of a transcript, with only the fields that hookd uses. Big ones stay undecoded."""

from datetime import datetime
from typing import Annotated

import msgspec
from msgspec import Meta, Raw, Struct


class Block(Struct):
    type: str = ""
    id: str = ""
    name: str = ""
    input: Raw = Raw(b"null")
    tool_use_id: str = ""
    is_error: bool | None = None
    content: Raw = Raw(b'""')


class Message(Struct):
    content: str | list[Block] = ""


class Tool(Struct):
    name: str = ""


class Attachment(Struct):
    type: str = ""
    tools: list[Tool] | None = None
    filename: str = ""
    path: str = ""
    content: Raw = Raw(b"null")

    @property
    def tools_offered(self) -> frozenset[str] | None:
        return frozenset(tool.name for tool in self.tools) if self.type == "prompt_snapshot" and self.tools else None


class Segment(Struct, rename="camel"):
    head_uuid: str = ""


class Compaction(Struct, rename="camel"):
    preserved_segment: Segment | None = None


class Row(Struct, rename="camel"):
    type: str = ""
    subtype: str = ""
    uuid: str | None = None
    session_id: str | None = None
    agent_id: str | None = None
    cwd: str = ""
    git_branch: str | None = None
    timestamp: Annotated[datetime, Meta(tz=True)] | None = None
    message: Message | None = None
    attachment: Attachment | None = None
    compact_metadata: Compaction | None = None
    tool_use_result: Raw = Raw(b"null")

    @property
    def blocks(self) -> list[Block]:
        return self.message.content if self.message and isinstance(self.message.content, list) else []

    @property
    def agent(self) -> str:
        return self.agent_id or ""

    @property
    def time(self) -> float:
        return self.timestamp.timestamp() if self.timestamp else 0.0

    @property
    def is_compaction(self) -> bool:
        return self.subtype == "compact_boundary"

    @property
    def first_kept(self) -> str | None:
        """Of a compaction: the `uuid` of the first row that stays in the context."""
        segment = self.compact_metadata.preserved_segment if self.compact_metadata else None
        return segment.head_uuid if segment else None


class _Progress(Struct, rename="camel"):
    agent_id: str | None = None
    message: Row | None = None


class _ProgressRow(Row):
    data: _Progress | None = None
    parent_call: str | None = msgspec.field(default=None, name="parentToolUseID")


def decode_subagent_row(line: bytes) -> Row | None:
    """The row of a subagent that older clients wrap in a `progress` row of its parent's transcript."""
    outer = _decode_progress(line)
    if not (outer.data and (inner := outer.data.message)):
        return None
    return msgspec.structs.replace(
        inner,
        session_id=outer.session_id,
        agent_id=outer.data.agent_id or outer.parent_call or "subagent",
        git_branch=outer.git_branch,
        cwd=inner.cwd or outer.cwd,
        timestamp=inner.timestamp or outer.timestamp,
    )


_decode_progress = msgspec.json.Decoder(_ProgressRow).decode
decode_row = msgspec.json.Decoder(Row).decode
