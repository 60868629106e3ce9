"""Programs that manage files, and how any model finds, names and writes one."""

import os
import re
from collections.abc import Callable

from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.model.paths import relative
from hookd.shell import globs
from hookd.shell.invocation import Invocation
from hookd.shell.recorder import MAX_LISTED_MEMBERS
from hookd.shell.values import sweep_of, swept

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")


def derived(text: str, *words: str) -> str:
    """A path made from other words, which is part of a sweep if one of them is."""
    return swept(text, sweep_of(words))


def path_in(folder: str, name: str) -> str:
    """An absolute `name` stands for itself."""
    return derived(os.path.join(folder, name), name, folder)


def exists(run: Invocation, spelled: str) -> bool:
    return run.kind(spelled, follow=False) is not None


def enter(run: Invocation, folder: str | None) -> None:
    """Follow an option such as `-C`."""
    if folder:
        run.cwd = run.path(folder) or HOLE


def save(run: Invocation, spelled: str, *, append: bool = False) -> None:
    """Change a file in place, or else create it."""
    if append or not exists(run, spelled):
        run.write(spelled, append=append)
    else:
        run.edit(spelled)


def write_unseen(run: Invocation, spelled: str) -> None:
    """What arrives may be a file or a folder, so it is taken to be of the kind that is there already."""
    if run.is_folder(spelled):
        run.change_below(spelled)
    else:
        run.write(spelled)


def is_declined(run: Invocation) -> bool:
    """Whether a question on standard input certainly gets no yes."""
    answers = run.stdin.plain_text()
    return answers is not None and "y" not in answers.lower()


def is_remote(word: str) -> bool:
    """`host:path` or a URL."""
    return ":" in word.partition("/")[0]


def status_on_disk(run: Invocation, path: str | None) -> os.stat_result | None:
    """Of a real path that the command has left alone so far."""
    return run.files.status(path) if path and run.files.is_as_on_disk(path) else None


def is_up_to_date(run: Invocation, source: str, destination: str) -> bool:
    old, new = status_on_disk(run, run.path(destination)), status_on_disk(run, run.path(source))
    return old is not None and new is not None and old.st_mtime_ns >= new.st_mtime_ns


def members(
    run: Invocation, folder: str, keep: Callable[[str, bool], bool] = lambda _name, _is_folder: True
) -> dict[str, Kind] | None:
    """The relative names below a folder, parents first, or None if there are too many. `keep` also prunes."""
    root = run.path(folder)
    if root is None:
        return None
    walk = run.files.walk(root, lambda path: keep(relative(path, root), True))
    found = {}
    for path, kind in walk:
        name = swept(relative(path, root), folder)
        if keep(name, kind is Kind.FOLDER):
            found[name] = kind
        if len(found) >= MAX_LISTED_MEMBERS:
            return None
    return found


def text_of(run: Invocation, spelled: str) -> str:
    """Read a file, or standard input for `-`, without showing it."""
    return run.inputs([spelled], shown=False)[0].text()


def listed_in(run: Invocation, spelled: str) -> list[str]:
    """The names in a file or on standard input, one a line or ended by NULs."""
    text = text_of(run, spelled)
    return [swept(name, run.label) for name in text.split("\0" if "\0" in text else "\n") if name]


def output_to(run: Invocation, spelled: str, *, append: bool = False) -> None:
    """Write to a file that an option names, where `-` is standard output."""
    if spelled == "-":
        run.print(HOLE)
    else:
        run.write(spelled, append=append)


def expand_pattern(run: Invocation, pattern: str) -> list[str]:
    """A glob that a program expands itself, with `**` and braces. Any other word stands for itself."""
    if HOLE in pattern or not ("{" in pattern or globs.has_wildcard(pattern)) or run.kind(pattern):
        return [pattern]
    if HOLE in run.cwd:
        return [HOLE]
    paths: dict[str, None] = {}
    pending = [pattern]
    while pending:
        run.shell.budget.check()
        current = pending.pop()
        if found := _ALTERNATIVES.search(current):
            pending += [current[: found.start()] + choice + current[found.end() :] for choice in found[1].split(",")]
        else:
            paths |= dict.fromkeys(globs.expand(current, run.cwd, run.files, frozenset({"globstar"})))
    return [swept(path, pattern) for path in sorted(paths)]
