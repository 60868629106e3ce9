"""What the models of programs that write files have in common."""

import os
import re
from collections.abc import Callable
from itertools import islice

from hookd.common.paths import relative
from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.shell import globs
from hookd.shell.invocation import Invocation
from hookd.shell.options import Options, Parsed
from hookd.shell.programs import program
from hookd.shell.recorder import MAX_LISTED_MEMBERS
from hookd.shell.values import sweep_of, swept

_ALTERNATIVES = re.compile(r"\{([^{}]*)\}")

ParsedModel = Callable[[Invocation, Parsed], None]


def writer(*names: str, takes: str = "", silent: bool = True) -> Callable[[ParsedModel], ParsedModel]:
    """Register a model that is handed its parsed options, unless they only ask for help."""
    parser = Options(takes)

    def register(model: ParsedModel) -> ParsedModel:
        @program(*names)
        def parse_first(run: Invocation) -> None:
            options = parser.parse(run.args)
            if not options.has("help", "version"):
                run.has_printed = silent and not options.has("v", "verbose")
                model(run, options)

        return model

    return register


def derived(text: str, *words: str) -> str:
    """A path made from other words, which is part of a sweep if one of them is."""
    return swept(text, sweep_of(words))


def joined(folder: str, name: str) -> str:
    return derived(os.path.join(folder, name), name, folder)


def exists(run: Invocation, spelled: str) -> bool:
    return run.kind(spelled, follow=False) is not None


def is_declined(run: Invocation) -> bool:
    """Whether a question on standard input certainly gets no yes."""
    answers = run.stdin.plain_text()
    return answers is not None and "y" not in answers.lower()


def is_remote(word: str) -> bool:
    """`host:path` or a URL."""
    return ":" in word.partition("/")[0]


def disk_status(run: Invocation, spelled: str) -> os.stat_result | None:
    """Of a file that the command has left alone so far."""
    path = run.path(spelled)
    return run.files.status(path) if path and run.files.is_as_on_disk(path) else None


def is_up_to_date(run: Invocation, source: str, destination: str) -> bool:
    old, new = disk_status(run, destination), disk_status(run, source)
    return old is not None and new is not None and old.st_mtime_ns >= new.st_mtime_ns


def members(
    run: Invocation, folder: str, keep: Callable[[str, bool], bool] = lambda _name, _is_folder: True
) -> dict[str, Kind] | None:
    """The relative names below a folder, parents first, or None if there are too many. `keep` also prunes."""
    root = run.path(folder)
    if root is None:
        return None
    walk = run.files.walk(root, lambda path: keep(relative(path, root), True))
    named = ((swept(relative(path, root), folder), kind) for path, kind in walk)
    found = dict(islice(((name, kind) for name, kind in named if keep(name, kind is Kind.FOLDER)), MAX_LISTED_MEMBERS))
    return found if len(found) < MAX_LISTED_MEMBERS else None


def listed_in(run: Invocation, spelled: str) -> list[str]:
    """The names in a file or on standard input, one a line or ended by NULs."""
    text = run.inputs([spelled], shown=False)[0].text()
    return [swept(name, run.label) for name in text.split("\0" if "\0" in text else "\n") if name]


def output_to(run: Invocation, spelled: str, *, append: bool = False) -> None:
    """Write to a file that an option names, where `-` is standard output."""
    if spelled == "-":
        run.print(HOLE)
    else:
        run.write(spelled, append=append)


def expand_pattern(run: Invocation, pattern: str) -> list[str]:
    """The paths that match `**`, braces and the shell's wildcards. Any other word stands for itself."""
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
