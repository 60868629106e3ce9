"""Which files an agent has seen."""

from collections import Counter
from collections.abc import Iterator, Sequence

from hookd.engine.lowering import effects_of
from hookd.host import Host
from hookd.model.effects import Action, Effect, FileEffect
from hookd.model.events import Event, RunShell
from hookd.model.paths import is_within, name_of, parent
from hookd.model.session import Fact, Session

MAX_MATCHED_FILES = 200


def files_seen(event: Event, effects: Sequence[Effect], host: Host) -> Iterator[str]:
    """The files whose text this event put in front of the model."""
    for mention in event.mentions:
        path = host.resolve(mention, host.cwd)
        if host.files.is_file(path):
            yield path
    outcome, is_shell = event.outcome, isinstance(event.request, RunShell)
    if outcome is None or outcome.in_background or not (outcome.succeeded or is_shell):
        return
    certain = [effect for effect in effects if type(effect) is FileEffect and effect.certain]
    searches = [effect for effect in certain if effect.shown and effect.action is Action.SEARCH]
    if searches and outcome.output.strip():
        yield from _files_matched(searches, outcome.output, host)
    for effect in certain:
        was_read = effect.shown and effect.action is Action.READ
        is_whole = effect.action in (Action.CREATE, Action.OVERWRITE) and not (effect.sweep or effect.scripts)
        was_written = is_whole if is_shell else effect.changes
        if (was_read or was_written) and (not is_shell or host.files.is_file(effect.path)):
            yield effect.path


def _files_matched(searches: list[FileEffect], output: str, host: Host) -> Iterator[str]:
    """A search of several files shows lines only of those that it names."""
    names = list(dict.fromkeys(line.partition(":")[0] for line in output.split("\n") if ":" in line))
    searches_by_step = Counter(search.step.group for search in searches)
    for search in searches:
        is_alone = searches_by_step[search.step.group] == 1
        if is_alone and host.files.is_file(search.path):
            yield search.path
            continue
        for name in names[:MAX_MATCHED_FILES]:
            for folder in (host.cwd, search.path, parent(search.path)):
                path = host.files.resolve(name, folder)
                if is_within(path, search.path) and host.files.is_file(path):
                    yield path
                    break


def has_read(event: Event, session: Session, host: Host, path: str) -> bool:
    """The transcript tells of reads from before hookd joined, and of files that compaction kept."""
    if session.knows(Fact.READ, path, event.agent):
        return True
    for past in host.client.past_events(name_of(path), event, session.summary, host):
        then = host.at(past.cwd, host.budget)
        if path in files_seen(past, effects_of(past, then), then):
            return True
    return False
