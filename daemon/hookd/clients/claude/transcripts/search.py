"""Past events, read back from a transcript."""

import json
import mmap
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import BinaryIO

import msgspec
from msgspec.structs import replace

from hookd.clients.claude.tools import decode_request, decode_success
from hookd.clients.claude.transcripts.rows import Block, Row, decode_row
from hookd.host import Host
from hookd.host.budget import Budget
from hookd.host.writers import without_waiting
from hookd.model.events import Event, Moment
from hookd.model.session import Summary

# How long before hookd hears of a compaction the client may have stamped its boundary row.
BOUNDARY_SLACK_SECONDS = 30
SEARCH_BYTES = 1 << 20  # searched between two looks at the budget
BATCH_SECONDS = 0.4
# This soon after a session starts or is compacted, its history may not be on disk.
JUST_NOW_SECONDS = 3
TAIL_BYTES = 1 << 20


def past_events(name: str, current: Event, summary: Summary, host: Host) -> Iterator[Event]:
    if not host.files.is_file(host.files.resolve(current.transcript or "/")):
        return
    host.budget.wait()
    compacted = summary.compacted.get(current.agent)
    if time.time() - (compacted or summary.started) < JUST_NOW_SECONDS:
        await_call(current)
    yield from events_naming(name, current, compacted, host.budget)


def events_naming(name: str, current: Event, compacted: float | None, budget: Budget) -> Iterator[Event]:
    """The attachments and finished calls that hold `name` and are still in the agent's context."""
    with suppress(OSError, ValueError), _searchable(current) as text:
        start = _context_start(text, compacted, budget)
        for end, row in _rows_with(json.dumps(name, ensure_ascii=False)[1:-1], text, start, budget):
            past = replace(current, cwd=row.cwd or current.cwd, request=None)
            if row.attachment and row.attachment.type == "file":
                yield replace(past, moment=Moment.PROMPT, mentions=(row.attachment.filename,))
            for call in row.blocks:
                if call.type == "tool_use":
                    yield from _finished(call, past, _rows_with(call.id, text, end, budget))


def tools_offered(current: Event, budget: Budget) -> frozenset[str] | None:
    """The tools of the agent's last prompt, once the client has written them down."""
    latest = None
    with suppress(OSError, ValueError), _searchable(current) as text:
        for _, row in _rows_with('"prompt_snapshot"', text, 0, budget):
            if row.attachment:
                latest = row.attachment.tools_offered or latest
    return latest


def await_call(current: Event) -> None:
    """The client writes in batches. While it is busy with the file, give it a moment to reach the current call."""
    deadline = time.time() + BATCH_SECONDS
    with suppress(OSError, ValueError), _open(current) as file:
        while time.time() < deadline:
            status = os.fstat(file.fileno())
            if time.time() >= status.st_mtime + 2 * BATCH_SECONDS:
                return
            file.seek(max(status.st_size - TAIL_BYTES, 0))
            if current.call_id.encode() in file.read():
                return
            time.sleep(BATCH_SECONDS / 20)


def _open(current: Event) -> BinaryIO:
    return open(current.transcript, "rb", opener=without_waiting)


@contextmanager
def _searchable(current: Event) -> Iterator[mmap.mmap]:
    with _open(current) as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        yield text


def _context_start(text: mmap.mmap, compacted: float | None, budget: Budget) -> int:
    """Where the rows that the last compaction kept begin. If it is not in the file yet, no row counts."""
    end, boundary = 0, Row()
    for row_end, row in _rows_with('"compact_boundary"', text, 0, budget):
        if row.is_compaction:
            end, boundary = row_end, row
    if compacted and boundary.time < compacted - BOUNDARY_SLACK_SECONDS:
        return len(text)
    head = text.rfind(f'"uuid":"{boundary.first_kept}"'.encode(), 0, end) if boundary.first_kept else -1
    return end if head < 0 else text.rfind(b"\n", 0, head) + 1


def _find(needle: bytes, text: mmap.mmap, position: int, budget: Budget) -> int:
    for start in range(position, len(text), SEARCH_BYTES):
        budget.check()
        if (found := text.find(needle, start, start + SEARCH_BYTES + len(needle))) >= 0:
            return found
    return -1


def _rows_with(needle: str, text: mmap.mmap, position: int, budget: Budget) -> Iterator[tuple[int, Row]]:
    while (found := _find(needle.encode(), text, position, budget)) >= 0:
        start = text.rfind(b"\n", 0, found) + 1
        position = text.find(b"\n", found) + 1 or len(text)
        try:
            yield position, decode_row(text[start:position])
        except (msgspec.DecodeError, UnicodeError):
            continue


def _finished(call: Block, past: Event, later: Iterator[tuple[int, Row]]) -> Iterator[Event]:
    results = ((row, block) for _, row in later for block in row.blocks if block.tool_use_id == call.id)
    row, result = next(results, (None, None))
    if row is None or result is None or result.is_error:
        return
    try:
        request = decode_request(call.name, call.input)
    except msgspec.DecodeError:
        return
    outcome = decode_success(call.name, row.tool_use_result)
    yield replace(past, moment=Moment.AFTER_CALL, tool=call.name, request=request, outcome=outcome)
