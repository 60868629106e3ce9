"""Whether sessions here have the Grep tool."""

import glob
import os
import re
from collections.abc import Iterator

from hookd.clients.checks import Result, fail
from hookd.clients.claude.doctor.program import starts
from hookd.clients.claude.doctor.setup import Setup
from hookd.clients.claude.folders import history_folder
from hookd.clients.claude.transcripts.search import tools_offered
from hookd.model.events import Event, Moment

_ASKS_FOR_GREP = re.compile(r"--(allowedTools|allowed-tools|tools)[ =]((?! -).)*\bGrep\b")


def check_search_tool(setup: Setup) -> Iterator[Result]:
    if not _has_grep(setup):
        problem = "sessions here have no Grep tool, so most shell searches pass"
        yield fail(problem, "Start Claude Code as `claude --allowedTools Grep Glob`.")


def _has_grep(setup: Setup) -> bool:
    """It is off by default. The evidence is the settings, an alias or wrapper, and the project's last session."""
    host = setup.host
    denied = [tool for file in setup.files for tool in file.denied_tools]
    if "Grep" in denied or "Bash" in denied:
        return "Grep" not in denied
    if any(_ASKS_FOR_GREP.search(" ".join(start.run.arguments)) for start in starts(host)):
        return True
    folders = {glob.escape(history_folder(host.places, folder)) for folder in (host.cwd, setup.root)}
    transcripts = [path for folder in folders for path in glob.glob(f"{folder}/*.jsonl") if os.path.isfile(path)]
    for transcript in sorted(transcripts, key=os.path.getmtime, reverse=True):
        if tools := tools_offered(Event(Moment.OTHER, "", "", host.cwd, transcript=transcript), host.budget):
            return "Grep" in tools
    return False
