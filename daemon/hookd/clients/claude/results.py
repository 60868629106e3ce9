"""The texts in a tool's response, and that response with some of them replaced.

The client ignores a replacement that is not shaped like the tool's own response, so only strings ever change.
"""

from collections.abc import Iterator, Mapping

import msgspec
from msgspec import Raw

from hookd.clients.claude.tools import CONVERSING_TOOLS

# The model gets only a confirmation or names from these, or what another model wrote from results that were masked.
_SHOW_NO_CONTENT = (CONVERSING_TOOLS - {"TaskOutput"}) | {"Write", "Edit", "MultiEdit", "NotebookEdit", "Glob"}
# The client needs these as they are: the data of images and documents, and paths that it opens.
_OPAQUE_KEYS = frozenset({"base64", "image_data", "filePath", "persistedOutputPath"})


def texts_of(tool: str, response: Raw) -> tuple[str, ...]:
    return () if tool in _SHOW_NO_CONTENT else tuple(_strings(msgspec.json.decode(response)))


def rewritten(value: object, rewrites: Mapping[str, str]) -> object:
    if isinstance(value, dict):
        return {key: rewritten(inner, rewrites) for key, inner in value.items()}
    if isinstance(value, list):
        return [rewritten(inner, rewrites) for inner in value]
    return rewrites.get(value, value) if isinstance(value, str) else value


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, dict) and value.get("type") not in ("image", "audio") and not value.get("isImage"):
        for key, inner in value.items():
            if key not in _OPAQUE_KEYS:
                yield from _strings(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from _strings(inner)
    elif isinstance(value, str) and value:
        yield value
