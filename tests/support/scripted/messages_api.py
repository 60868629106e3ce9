"""Anthropic's Messages API, for Claude Code and OpenCode."""

import json
import uuid

from tests.support.scripted.script import Request, Result, since_last
from tests.support.scripted.wire import as_events, as_json, blocks_of, text_of


def answer(path, body, script):
    if path == "/v1/messages/count_tokens":
        return as_json({"input_tokens": 10})
    if path != "/v1/messages":
        return None
    body = json.loads(body)
    turn = script.reply(_read(body))
    calls = [{"type": "tool_use", "id": call.id, "name": call.name, "input": call.input} for call in turn.calls]
    message = {
        "id": f"msg_{uuid.uuid4().hex[:24]}",
        "type": "message",
        "role": "assistant",
        "model": body["model"],
        "content": calls or blocks_of(turn.text),
        "stop_sequence": None,
        "stop_reason": "tool_use" if calls else "end_turn",
        "usage": {"input_tokens": turn.input_tokens, "output_tokens": 1},
    }
    return as_events(_events(message)) if body.get("stream") else as_json(message)


def _read(body):
    messages = body["messages"]
    fresh = since_last(messages, lambda message: message["role"] == "assistant")
    blocks = [block for message in fresh for block in blocks_of(message["content"])]
    tail = "".join(text_of(message["content"]) for message in messages[-2:] if message["role"] != "assistant")
    compacting = "Respond with TEXT ONLY" in tail and "<summary>" in tail
    return Request(
        body,
        opening=text_of(messages[0]["content"]),
        results=[
            Result(block["tool_use_id"], text_of(block.get("content")), bool(block.get("is_error")))
            for block in blocks
            if block["type"] == "tool_result"
        ],
        context=[block["text"] for block in blocks if block["type"] == "text"],
        offers_tools=bool(body.get("tools")),
        fixed_answer="<summary>Work so far.</summary>" if compacting else None,
    )


def _events(message):
    yield "message_start", {"message": {**message, "content": [], "stop_reason": None}}
    for index, block in enumerate(message["content"]):
        if block["type"] == "text":
            empty, delta = {"text": ""}, {"type": "text_delta", "text": block["text"]}
        else:
            empty, delta = {"input": {}}, {"type": "input_json_delta", "partial_json": json.dumps(block["input"])}
        yield "content_block_start", {"index": index, "content_block": {**block, **empty}}
        yield "content_block_delta", {"index": index, "delta": delta}
        yield "content_block_stop", {"index": index}
    yield "message_delta", {"delta": {"stop_reason": message["stop_reason"]}, "usage": message["usage"]}
    yield "message_stop", {}
