"""The files that an MCP tool would hand over, to go by its name and its input."""

import re
from collections.abc import Iterator

from hookd.analysis.tool_input import named_paths
from hookd.api import Call
from hookd.model.events import UseOtherTool
from hookd.model.text import words_of

READING_VERBS = frozenset({"read", "get", "cat", "view", "open", "show", "head", "tail", "grep", "fetch", "load"})
SENDING_VERBS = frozenset({"upload", "send", "attach", "share", "post", "publish", "put"})
METADATA = frozenset({"info", "metadata", "stat", "stats", "size", "exists", "tree", "directory"})
# The tool logs in with such a file, as `ssh -i` does.
LOGIN_KEY = re.compile("key|identity|cred|cert|config", re.IGNORECASE)


def files_handed_over(call: Call) -> Iterator[tuple[str, str | None, bool]]:
    """For each: its path, any symlink to it, and whether it is sent away rather than shown."""
    request, words = call.event.request, set(words_of(call.event.tool.rpartition("__")[2]))
    if not isinstance(request, UseOtherTool) or words & METADATA or not words & (READING_VERBS | SENDING_VERBS):
        return
    for key, name in named_paths(request.input, call.host.budget):
        if not LOGIN_KEY.search(key):
            yield *call.host.files.locate(call.host.expand_home(name), call.host.cwd), bool(words & SENDING_VERBS)
