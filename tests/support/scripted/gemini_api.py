"""Google's Gemini API, for Gemini CLI."""

import json

from tests.support.scripted.script import Request, Result, since_last
from tests.support.scripted.wire import as_json


def answer(path, body, script):
    method = path.rpartition(":")[2]
    if method == "countTokens":
        return as_json({"totalTokens": 10})
    if method not in ("generateContent", "streamGenerateContent"):
        return None
    turn = script.reply(_read(json.loads(body)))
    calls = [{"functionCall": {"id": call.id, "name": call.name, "args": call.input}} for call in turn.calls]
    response = {
        "candidates": [{"content": {"role": "model", "parts": calls or [{"text": turn.text}]}, "finishReason": "STOP"}],
        "usageMetadata": {"promptTokenCount": turn.input_tokens, "totalTokenCount": turn.input_tokens + 1},
    }
    if method == "generateContent":
        return as_json(response)
    return "text/event-stream", f"data: {json.dumps(response)}\n\n"


def _read(body):
    contents = body["contents"]
    fresh = since_last(contents, lambda content: content["role"] == "model")
    return Request(
        body,
        opening="\n".join(_parts(contents, "text")),
        results=[_result(response) for response in _parts(fresh, "functionResponse")],
        context=_parts(fresh, "text"),
        offers_tools=any(tool.get("functionDeclarations") for tool in body.get("tools", ())),
    )


def _parts(contents, kind):
    return [part[kind] for content in contents for part in content["parts"] if kind in part]


def _result(function_response):
    call_id = function_response["id"].removeprefix(f"{function_response['name']}__")
    response = function_response["response"]
    return Result(call_id, response.get("error") or response.get("output", ""), "error" in response)
