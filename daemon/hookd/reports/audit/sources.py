"""Which transcripts to read, and which of them hold copies of each other's calls."""

import os
from collections.abc import Container, Iterable, Iterator, Sequence
from contextlib import suppress

from msgspec import Struct

from hookd import clients
from hookd.host import Host
from hookd.model.errors import HookdError
from hookd.model.paths import is_within


class Transcript(Struct, frozen=True):
    path: str
    size: int
    start: str  # the folder that its session started in


def find(paths: Sequence[str], project: str | None, since: float, host: Host) -> list[Transcript]:
    """Those in `paths`, or else the client's own. With `project`, only of sessions that started there."""
    for path in paths:
        if not (os.path.isfile(path) or os.path.isdir(path)):
            raise HookdError(f"{path!r} is not a transcript or a folder.")
    histories = clients.past_sessions()
    named = (file for path in paths or [histories.folder(host.places)] for file in histories.transcripts_at(path))
    found = []
    for path in dict.fromkeys(map(os.path.realpath, named)):
        if not os.path.isfile(path) or (status := os.stat(path)).st_mtime < since:
            continue
        start = histories.start_folder(path)
        if project is None or (start and belongs_to(project, start, host)):
            found.append(Transcript(path, status.st_size, start or "/"))
    return found


def belongs_to(project: str, folder: str, host: Host) -> bool:
    folder = host.files.resolve(folder)
    return is_within(folder, project) or is_within(host.main_checkout(host.checkout_of(folder) or folder), project)


def _calls(transcript: Transcript) -> Iterator[tuple[str, float]]:
    with suppress(OSError), open(transcript.path, "rb", buffering=1 << 18) as file:
        yield from clients.past_sessions().read(file).calls()


def first_call(transcript: Transcript) -> tuple[str, float]:
    return next(_calls(transcript), (transcript.path, 0.0))


def calls_among(wanted: Container[str], transcript: Transcript) -> set[str]:
    return {call_id for call_id, _ in _calls(transcript) if call_id in wanted}


def families(openings: dict[Transcript, tuple[str, float]], holdings: Iterable[set[str]]) -> list[list[Transcript]]:
    """A resume or a fork opens with a copied call, so only a family's calls need comparing with each other.

    `holdings` has, for each transcript in turn, the opening calls that it holds.
    """
    leaders = {call_id: call_id for call_id, _ in openings.values()}

    def leader(call_id: str) -> str:
        while leaders[call_id] != call_id:
            leaders[call_id] = leaders[leaders[call_id]]  # shortens the way for the next search
            call_id = leaders[call_id]
        return call_id

    for (own, _), held in zip(openings.values(), holdings, strict=True):
        for other in held:
            leaders[leader(other)] = leader(own)
    groups: dict[str, list[Transcript]] = {}
    for transcript in sorted(openings, key=lambda transcript: (openings[transcript][1], transcript.path)):
        groups.setdefault(leader(openings[transcript][0]), []).append(transcript)
    return list(groups.values())
