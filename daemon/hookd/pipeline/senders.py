"""Which client sent an event. Some also run the entries of another, with payloads of their own."""

import codecs

import msgspec

from hookd import clients
from hookd.model.caching import BoundedDict
from hookd.model.client import Client
from hookd.model.events import Event
from hookd.store.sessions import MAX_IN_MEMORY
from hookd_shim.dialects import sender_of

_top_level = msgspec.json.Decoder(dict[str, msgspec.Raw])


def sender(entries: Client, body: bytes) -> Client:
    """Of an event that came through the entries of this client."""
    dialects = clients.dialects()
    marks = (dialect.has_key for dialect in dialects.values() if dialect.runs_entries_of == entries.name)
    if not any(f'"{mark}"'.encode() in body for mark in marks):
        return entries
    try:
        keys = _top_level.decode(body.removeprefix(codecs.BOM_UTF8))
    except (ValueError, RecursionError):
        return entries
    return clients.client(sender_of(keys, entries.name, dialects))


class Echoes:
    """A client with entries of its own sends each event twice. Until those have been heard from, neither is dropped."""

    def __init__(self) -> None:
        self._direct = BoundedDict[str, None](MAX_IN_MEMORY)  # sessions

    def is_echo(self, event: Event, client: Client, entries: Client) -> bool:
        if client is entries and client.dialect.runs_entries_of:
            self._direct[event.session] = None
        return client is not entries and event.session in self._direct
