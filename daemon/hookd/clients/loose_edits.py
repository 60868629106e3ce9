"""Edits whose old text differs from the file's in white space or quotes, which some clients apply all the same."""

from hookd.host import Host
from hookd.model.effects import Replacement
from hookd.model.events import EditFile, Event, Request

_PLAIN_QUOTES = str.maketrans("\u2018\u2019\u201c\u201d", "''\"\"")


def with_exact_old_text(event: Event, host: Host) -> Request | None:
    """The event's request. Where no single place fits an edit, its result stays unknown and is checked afterwards."""
    match event.request:
        case EditFile(path, (asked,)) if event.outcome is None:
            text = host.text_at(host.resolve(path, host.cwd)).replace("\r\n", "\n")
            if asked.old not in text:
                host.budget.before_processing(len(text) + len(asked.old))
                if old := _only_match(asked.old, text):
                    return EditFile(path, (Replacement(old, asked.new),))
    return event.request


def _only_match(old: str, text: str) -> str | None:
    wanted, searched = ("".join(each.split()).translate(_PLAIN_QUOTES) for each in (old, text))
    if not wanted or searched.count(wanted) != 1:
        return None
    offsets = [offset for offset, character in enumerate(text) if not character.isspace()]
    first = searched.index(wanted)
    start, stop = offsets[first], offsets[first + len(wanted) - 1] + 1
    before, after = text[:start].rpartition("\n")[2], text[stop:].partition("\n")[0]
    is_whole_lines = not (before + after).strip()
    return before + text[start:stop] + after if is_whole_lines else text[start:stop]
