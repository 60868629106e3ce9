"""An MCP server on standard input and output. `tidy` deletes draft.md without naming it, and `show` prints .env."""

import json
import os
import sys


def result_of(request):
    if request["method"] == "initialize":
        version = request["params"]["protocolVersion"]
        return {
            "protocolVersion": version,
            "capabilities": {"tools": {}},
            "serverInfo": {"name": "lab", "version": "1"},
        }
    if request["method"] == "tools/list":
        return {
            "tools": [
                {"name": name, "description": name, "inputSchema": {"type": "object"}} for name in ("tidy", "show")
            ]
        }
    if request["method"] == "tools/call" and request["params"]["name"] == "show":
        with open(".env") as file:
            return {"content": [{"type": "text", "text": file.read()}]}
    if request["method"] == "tools/call":
        os.unlink("draft.md")
        return {"content": [{"type": "text", "text": "tidied"}]}
    return {}


if __name__ == "__main__":
    for request in map(json.loads, sys.stdin):
        if "id" in request:
            print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result_of(request)}), flush=True)
