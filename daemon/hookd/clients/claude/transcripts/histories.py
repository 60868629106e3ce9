"""Claude Code's past sessions, as the reports ask for them."""

import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from hookd.clients.claude.folders import RULES_FOLDER, histories_folder, history_folder
from hookd.clients.claude.rule_files import rules_covering, scoped_rules_of
from hookd.clients.claude.transcripts.history import History
from hookd.clients.claude.transcripts.memories import feedback_in
from hookd.clients.histories import Feedback, Histories
from hookd.host import Host
from hookd.model.events import Event, Moment, Outcome
from hookd.model.places import Places


class ClaudeHistories:
    rules_folder = RULES_FOLDER

    def folder(self, places: Places) -> str:
        return histories_folder(places)

    def transcripts_at(self, path: str) -> Iterator[str]:
        if os.path.isfile(path):
            yield path
            path = path.removesuffix(".jsonl") + "/subagents"
        for folder, _, names in os.walk(path):
            yield from (os.path.join(folder, name) for name in sorted(names) if name.endswith(".jsonl"))

    def start_folder(self, transcript: str) -> str:
        """A subagent's session started where its parent's did."""
        session, is_subagent, _ = transcript.rpartition("/subagents/")
        return (_first_folder(f"{session}.jsonl") if is_subagent else "") or _first_folder(transcript)

    def read(self, file: BinaryIO) -> History:
        return History(file)

    def ending_of(self, event: Event, outcome: Outcome) -> Event:
        return replace(event, moment=Moment.AFTER_CALL, name="PostToolUse", outcome=outcome)

    def scoped_rules(self, project: str, host: Host) -> list[str]:
        return [rule.path for rule in scoped_rules_of(project, host)]

    def rules_covering(self, path: str, start: str, host: Host) -> list[str]:
        return [rule.path for rule in rules_covering([path], start, host)]

    def memory_files(self, project: str, places: Places) -> list[Path]:
        return sorted(Path(history_folder(places, project), "memory").glob("*.md"))

    def feedback_in(self, memory: str) -> Feedback | None:
        return feedback_in(memory)


def _first_folder(path: str) -> str:
    with suppress(OSError), open(path, "rb") as file:
        return next((row.cwd for row in History(file).rows() if row.cwd.startswith("/")), "")
    return ""


HISTORIES: Histories = ClaudeHistories()
