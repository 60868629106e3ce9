"""The texts in a tool's result, and that result with some of them replaced."""

from collections.abc import Mapping
from typing import Any

from msgspec import Struct

from hookd.clients.results import rewritten, strings_in
from hookd.model.events import Outcome

# The model gets only a confirmation or names from these, or what another model wrote from results that were masked.
_SHOW_NO_CONTENT = frozenset({"write", "edit", "apply_patch", "glob", "task", "todowrite", "question", "invalid"})


class Result(Struct):
    """An MCP tool has `content`, and any other `output`."""

    output: str = ""
    content: list[dict[str, Any]] | None = None
    metadata: dict[str, Any] | None = None

    def outcome(self, tool: str) -> Outcome:
        metadata = self.metadata or {}
        return Outcome(
            succeeded=tool != "bash" or metadata.get("exit") == 0,
            output=self.output if tool in ("bash", "grep") else "",
            created=tool == "write" and metadata.get("exists") is False,
            texts=() if tool in _SHOW_NO_CONTENT else tuple(strings_in(self.content or self.output)),
            is_replaceable=True,
        )

    def changed_fields(self, rewrites: Mapping[str, str], context: str) -> dict[str, object]:
        if self.content is None:
            return {"output": "\n\n".join(filter(None, (rewrites.get(self.output, self.output), context)))}
        # OpenCode goes on to cut the end off long content.
        first = [{"type": "text", "text": context}] if context else []
        return {"content": rewritten([*first, *self.content], rewrites)}
