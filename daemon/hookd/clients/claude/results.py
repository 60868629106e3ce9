"""The texts in a tool's response that the model may get."""

import msgspec
from msgspec import Raw

from hookd.clients.claude.tools import CONVERSING_TOOLS
from hookd.clients.results import strings_in

# The model gets only a confirmation or names from these, or what another model wrote from results that were masked.
_SHOW_NO_CONTENT = (CONVERSING_TOOLS - {"TaskOutput"}) | {"Write", "Edit", "MultiEdit", "NotebookEdit", "Glob"}


def texts_of(tool: str, response: Raw) -> tuple[str, ...]:
    return () if tool in _SHOW_NO_CONTENT else tuple(strings_in(msgspec.json.decode(response)))
