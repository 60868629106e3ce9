"""Which file tools an agent has. No event says, so the evidence is the client's command line and the transcript."""

import re
from collections.abc import Sequence

from hookd.clients.claude.command_line import command_line, lists_of
from hookd.clients.claude.transcripts.search import tools_offered
from hookd.host import Host
from hookd.model.events import Event

USUAL_TOOLS = frozenset({"Read", "Edit", "Write"})
OPTIONAL_TOOLS = frozenset({"Grep", "Glob"})  # off unless the command line asks for them

_RESUMING = frozenset({"-r", "--resume", "-c", "--continue"})


def file_tools(event: Event, host: Host) -> frozenset[str]:
    """With no evidence, an optional tool counts as absent."""
    words = command_line(host)
    launched = _launched_with(words)
    offered = event.tools or tools_offered(event, host.budget)
    if offered is None:
        offered = USUAL_TOOLS & launched if event.agent else launched  # a subagent's own list may be shorter
    elif not event.agent and any(word.partition("=")[0] in _RESUMING for word in words):
        offered = launched  # the transcript may tell of an earlier process
    withheld = _names(words, "--disallowedTools", "--disallowed-tools") or set()
    return (offered - withheld) & (USUAL_TOOLS | OPTIONAL_TOOLS)


def _launched_with(words: Sequence[str]) -> frozenset[str]:
    listed = _names(words, "--tools")
    if listed is not None and "default" not in listed:
        return frozenset(listed)
    asked_for = _names(words, "--tools", "--allowedTools", "--allowed-tools") or set()
    return USUAL_TOOLS | OPTIONAL_TOOLS if asked_for & OPTIONAL_TOOLS else USUAL_TOOLS


def _names(words: Sequence[str], *spellings: str) -> set[str] | None:
    """The values of an option that takes a list, or None if it is not given."""
    lists = [" ".join(values) for values in lists_of(words, *spellings)]
    return set(re.findall(r"[^\s,(]+(?:\([^)]*\)?)?", " ".join(lists))) if lists else None
