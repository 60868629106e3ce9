"""MCP tools that would destroy data, to go by their name and their input."""

import re
from collections.abc import Iterator
from typing import Any

from hookd.analysis.requests import HttpRequest
from hookd.analysis.statements import Statement
from hookd.analysis.statements.code import harmful_mongo, harmful_redis
from hookd.analysis.statements.http import harmful_graphql
from hookd.analysis.statements.sql import harmful_sql
from hookd.analysis.tool_input import strings_in
from hookd.api import Call, Finding
from hookd.catalogue.vocabulary import destroyed_by_name
from hookd.model.events import UseOtherTool
from hookd.model.text import words_of
from hookd_policies.destructive.databases import questions
from hookd_policies.destructive.requests import deletes_in
from hookd_policies.destructive.settings import DestructiveSettings

# With one of these in its name, a tool only looks at a statement or a resource.
LOOKING_WORDS = frozenset(
    {"search", "grep", "docs", "explain", "validate", "lint", "format", "list", "get", "describe", "preview", "plan"}
)
QUERY_KEY = re.compile(r"(?i)sql|query|queries|statement|stmt|command|cypher|cql|mutation|script|^q$")
TARGET_KEY = re.compile(
    r"(?i)(?:host|database|db|project|cluster|bucket|collection|connection)_?(?:id|name|string)?|name|id"
)
ACTION_KEYS = ("action", "operation", "method", "verb")
KIND_KEYS = ("kind", "resource", "resource_type", "resourceType", "type")
FILTER_KEYS = ("filter", "query", "where")
BULK_CHANGE = re.compile(r"\b(delete|update) (?:many|by query)\b")


def destructive_tools(call: Call, settings: DestructiveSettings) -> Iterator[Finding]:
    if not isinstance(call.event.request, UseOtherTool) or not call.applies_here:
        return
    tool, tool_input = call.event.tool, call.event.request.input
    words = words_of(tool.rpartition("__")[2])
    if not LOOKING_WORDS.isdisjoint(words) or any(tool_input.get(key) is True for key in ("dry_run", "dryRun")):
        return
    strings = list(strings_in(tool_input, call.host.budget))
    fields = dict(reversed(strings))
    if url := fields.get("url") or fields.get("endpoint"):
        body = tuple(text for key, text in strings if key in ("body", "data", "query"))
        request = HttpRequest(fields.get("method", "POST" if body else "GET").upper(), (url,), body)
        if body or "method" in fields:
            yield from deletes_in(tool, request, settings)
            return
    script = "\n;\n".join(text for key, text in strings if QUERY_KEY.search(key))
    harms = [harm for read in (harmful_sql, harmful_mongo, harmful_redis, harmful_graphql) for harm in read(script)]
    harms = harms or list(_named_harms(words, tool_input))
    yield from questions(tool, harms, [text for key, text in strings if TARGET_KEY.fullmatch(key)], settings)


def _named_harms(words: list[str], tool_input: dict[str, Any]) -> Iterator[Statement]:
    if bulk := BULK_CHANGE.search(" ".join(words)):
        if not any(tool_input.get(key) not in (None, {}, "", "{}") for key in FILTER_KEYS):
            yield Statement(f"mongo.{bulk[1]}-all", f"{bulk[0]}, with no filter")
        return
    action, kind = (" ".join(str(tool_input.get(key, "")) for key in keys) for keys in (ACTION_KEYS, KIND_KEYS))
    name = " ".join(words)
    if noun := destroyed_by_name(name) or destroyed_by_name(f"{name} {action} {kind}"):
        yield Statement("mcp.delete", f"delete {noun}")
