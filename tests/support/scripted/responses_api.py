"""OpenAI's Responses API, for Codex and Copilot CLI."""

import json
import uuid

from tests.support.scripted.script import Request, Result, since_last
from tests.support.scripted.wire import as_events, as_json, text_of


def answer(path, body, script):
    if path != "/v1/responses":
        return None
    body = json.loads(body)
    turn = script.reply(_read(body))
    items = [_call_item(call) for call in turn.calls] or [_text_item(turn.text)]
    response = {"id": f"resp_{uuid.uuid4().hex}", "object": "response", "created_at": 0, "model": body["model"]}
    completed = {**response, "status": "completed", "output": items}
    if not body.get("stream"):
        return as_json(completed)
    done = [("response.output_item.done", {"item": item}) for item in items]
    return as_events(
        [("response.created", {"response": response}), *done, ("response.completed", {"response": completed})]
    )


def _read(body):
    items = body["input"]
    fresh = since_last(items, lambda item: item.get("role") == "assistant" or item.get("type", "").endswith("_call"))
    return Request(
        body,
        opening="\n".join(_said(items)),
        results=[Result(item["call_id"], text_of(item["output"])) for item in fresh if "output" in item],
        context=_said(fresh),
        # Codex lists its default model's tools in the conversation.
        offers_tools=any(holder.get("tools") for holder in (body, *items)),
    )


def _said(items):
    return [text_of(item["content"]) for item in items if "content" in item and item.get("role") != "assistant"]


def _call_item(call):
    item = {"id": f"item_{call.id}", "call_id": call.id, "name": call.name}
    if call.namespace:
        item["namespace"] = call.namespace
    if isinstance(call.input, str):
        return {**item, "type": "custom_tool_call", "input": call.input}
    return {**item, "type": "function_call", "arguments": json.dumps(call.input)}


def _text_item(text):
    content = [{"type": "output_text", "text": text, "annotations": []}]
    return {"id": f"msg_{uuid.uuid4().hex}", "type": "message", "role": "assistant", "content": content}
