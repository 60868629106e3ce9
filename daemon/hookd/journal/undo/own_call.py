"""An undo as a call in a project's journal: what it replaces is held first, and no agent's call is blamed for it."""

import time

from hookd.host import Host
from hookd.journal.layout import UNDO
from hookd.journal.recording import Beginning, Recording
from hookd.model.events import Event, Moment
from hookd.model.findings import Finding
from hookd.model.observed import CallInFlight


def begin(entry: str, paths: tuple[str, ...], recording: Recording, host: Host) -> frozenset[str]:
    """`entry` is the id of its ledger entry. Returns the paths whose content is not held."""
    beginning = Beginning(
        event=Event(Moment.BEFORE_CALL, "undo", "", host.cwd, tool=UNDO, call_id=entry),
        flight=CallInFlight(
            command=UNDO, started=time.time(), is_exact=True, is_hookds=True, predicted=frozenset(paths)
        ),
        keeps=paths,
        # The root stands for the folders that come back with a file.
        findings=(Finding(recording.root, UNDO, also=paths, id=entry),),
    )
    return recording.begin(beginning, host).unheld


def end(entry: str, paths: tuple[str, ...], recording: Recording, host: Host) -> frozenset[str]:
    for call in recording.calls:
        if call.call_id == entry:  # After a restart, the journal no longer knows a long list of paths.
            call.flight, call.named = call.flight.also_changing(paths), call.named.union(paths)
    recording.end_own(entry, host)
    return frozenset()
