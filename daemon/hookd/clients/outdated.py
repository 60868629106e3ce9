"""How an install's entries differ from those of this version."""

from collections.abc import Iterator
from typing import NamedTuple

from hookd import clients
from hookd.store.installed.record import Record, event_changes


class EventChanges(NamedTuple):
    title: str  # the client's
    added: list[str]
    dropped: list[str]


def outdated_events(installed: Record) -> Iterator[EventChanges]:
    for name in clients.installable():
        if registration := installed.registrations.get(name):
            added, dropped = event_changes(registration.events, clients.installer_of(name).events)
            if added or dropped:
                yield EventChanges(clients.client(name).title, added, dropped)
