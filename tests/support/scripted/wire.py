"""The shapes that the model APIs have in common."""

import json


def blocks_of(content):
    return [{"type": "text", "text": content}] if isinstance(content, str) else content or []


def text_of(content):
    return "\n".join(block.get("text", f"[{block['type']}]") for block in blocks_of(content))


def as_json(value):
    """A response's content type and text."""
    return "application/json", json.dumps(value)


def as_events(events):
    """The same for a stream of (kind, data) pairs."""
    lines = (f"event: {kind}\ndata: {json.dumps({'type': kind, **data})}\n\n" for kind, data in events)
    return "text/event-stream", "".join(lines)
