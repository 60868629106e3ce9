"""Which files an agent has seen."""

import os
import re
from collections import Counter
from collections.abc import Iterator, Sequence

from hookd.catalogue.names import program_of
from hookd.engine.lowering import effects_of
from hookd.host import Host
from hookd.model.effects import HOLE, Action, Effect, FileEffect, Run
from hookd.model.events import Event, Moment, RunShell
from hookd.model.paths import is_within, name_of, parent
from hookd.model.session import Fact, Session
from hookd.shell.programs.git import GLOBAL
from hookd.shell.programs.text.printing import decode_escapes

MAX_MATCHED_FILES = 200

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_PATCHED_FILE = re.compile(r"^\+\+\+ ([^\t\n]{1,4096})\t?\n@@.*\n[-+ ]", re.MULTILINE)
_PATCH_COMMANDS = frozenset({"diff", "show", "log"})


def files_seen(event: Event, effects: Sequence[Effect], host: Host) -> Iterator[str]:
    """The files whose text this event put in front of the model."""
    if event.moment is Moment.INSTRUCTIONS_LOADED and event.settings_file:
        yield host.resolve(event.settings_file, host.cwd)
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
    yield from _files_in_patches(effects, outcome.output, host)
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


def _files_in_patches(effects: Sequence[Effect], output: str, host: Host) -> Iterator[str]:
    """The files of which git printed a hunk. `--stat` shows none, and neither does the diff of an unchanged file."""
    if "+++ " not in output:
        return
    host.budget.before_processing(len(output))
    names = list(dict.fromkeys(_PATCHED_FILE.findall(_COLOUR.sub("", output))))[:MAX_MATCHED_FILES]
    for folder in set(_patch_folders(effects, host)):
        for name in map(_unquoted, names):
            # The name starts with `b/` or the like, unless the call or git's settings leave that out.
            paths = (host.files.resolve(spelled, folder) for spelled in (name.partition("/")[2], name))
            if path := next(filter(host.files.is_file, paths), None):
                yield path


def _patch_folders(effects: Sequence[Effect], host: Host) -> Iterator[str]:
    """The folders that the names in git's patches start from."""
    for run in (effect for effect in effects if isinstance(effect, Run) and program_of(effect) == "git"):
        options = GLOBAL.parse(run.arguments[1:])
        folder = os.path.join(run.folder, *options.values("C"))
        if HOLE not in folder and _PATCH_COMMANDS.intersection(options.operands[:1]):
            folder = host.files.resolve(folder)
            yield folder if "--relative" in run.arguments else host.checkout_of(folder) or folder


def _unquoted(name: str) -> str:
    """Git writes an unusual name as a C string."""
    return decode_escapes(name[1:-1]) if name.startswith('"') else name


def has_read(event: Event, session: Session, host: Host, path: str) -> bool:
    """The transcript tells of reads from before hookd joined, and of files that compaction kept."""
    if session.knows(Fact.READ, path, event.agent):
        return True
    if path in host.client.instruction_files(host.start_folder or session.summary.project or host.cwd, host):
        return True
    for past in host.client.past_events(name_of(path), event, session.summary, host):
        then = host.at(past.cwd, host.budget)
        if path in files_seen(past, effects_of(past, then), then):
            return True
    return False
