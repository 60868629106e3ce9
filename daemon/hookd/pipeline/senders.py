"""Who sent an event. Some clients also run the entries of another, with payloads of their own."""

import codecs

import msgspec
from msgspec.structs import replace

from hookd import clients
from hookd.clients.payloads import without_half_characters
from hookd.model.caching import BoundedDict
from hookd.model.client import Client
from hookd.model.events import Event, Moment, Patch
from hookd.store.fingerprints import fingerprint
from hookd_shim.dialects import sender_of

MAX_REMEMBERED = 4096

_top_level = msgspec.json.Decoder(dict[str, msgspec.Raw])


def sender(entries: Client, body: bytes) -> Client:
    """Of an event that came through the entries of this client."""
    dialects = clients.dialects()
    marks = (dialect.has_key for dialect in dialects.values() if dialect.runs_entries_of == entries.name)
    if not any(f'"{mark}"'.encode() in body for mark in marks):
        return entries
    try:
        keys = _top_level.decode(without_half_characters(body.removeprefix(codecs.BOM_UTF8)))
    except (ValueError, RecursionError):
        return entries
    return clients.client(sender_of(keys, entries.name, dialects))


class Repeats:
    """A client may announce a command, and then the patch that it takes the command for. Both are one call."""

    def __init__(self) -> None:
        self._patches = BoundedDict[tuple[str, str], str](MAX_REMEMBERED)  # fingerprints, by session and call

    def is_repeat(self, event: Event) -> bool:
        if not (event.moment is Moment.BEFORE_CALL and event.has_own_folder and isinstance(event.request, Patch)):
            return False
        key, patch = (event.session, event.call_id), fingerprint(replace(event, cwd=""))
        if event.may_repeat:
            return self._patches.pop(key, None) == patch
        self._patches[key] = patch
        return False


class Echoes:
    """A client that runs its own entries and another's sends each payload through both, one after the other.

    Only the very bytes that have just been judged are passed over, so either set of entries guards by itself.
    """

    def __init__(self) -> None:
        self._came_through = BoundedDict[int, str](MAX_REMEMBERED)  # by a payload's hash

    def is_echo(self, body: bytes, client: Client, entries: Client) -> bool:
        if not client.dialect.runs_entries_of:
            return False
        if self._came_through.pop(hash(body), entries.name) != entries.name:
            return True
        self._came_through[hash(body)] = entries.name
        return False


class Subagents:
    """A subagent's payloads may name only its parent, which can be a subagent too."""

    def __init__(self) -> None:
        self._sessions = BoundedDict[str, str](MAX_REMEMBERED)  # by agent

    def in_own_session(self, event: Event) -> Event:
        if not event.agent:
            return event
        session = self._sessions[event.agent] = self._sessions.get(event.session, event.session)
        return replace(event, session=session)
