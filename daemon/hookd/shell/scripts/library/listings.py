"""Lists of files. They stay unknown, apart from their folder, until a change turns out to depend on one."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from hookd.host.files import Kind
from hookd.model.effects import HOLE, Action
from hookd.model.paths import relative
from hookd.shell import globs
from hookd.shell.scripts.library import LibraryCall, function
from hookd.shell.scripts.values import MAX_ITEMS, Some, Value, loosely, text, words
from hookd.shell.values import swept

_WILDCARD = re.compile(rf"[*?\[{{{HOLE}]")


def _folder(call: LibraryCall, spelled: str) -> str | None:
    return call.run.path(spelled) if call.run.shell.wants_lists() else None


def _swept(call: LibraryCall, paths: list[str]) -> list[Value]:
    return [swept(path, call.name.lstrip(".")) for path in paths]


@function("os.listdir os.scandir .iterdir fs.readdir Deno.readDir")
def list_folder(call: LibraryCall) -> Value:
    spelled = call.path(default=".")
    call.run.read(spelled, Action.LIST)
    gives_names = call.name in ("os.listdir", "fs.readdir") and not call.may("withFileTypes")
    is_bare = gives_names or (call.name == ".iterdir" and spelled == ".")
    prefix = "" if is_bare else f"{spelled}/"
    if folder := _folder(call, spelled):
        found = call.run.files.walk(folder, enter=lambda _: call.may("recursive"))
        names = [relative(path, folder) for path, _ in islice(found, MAX_ITEMS)]
        if len(names) < MAX_ITEMS:
            return loosely(_swept(call, [prefix + name for name in names]))
    return [Some(prefix + HOLE)]


@function("os.walk .walk")
def walk(call: LibraryCall) -> Iterator[Value]:
    """Lazy, since a loop prunes the walk by changing the list of folders."""
    pending, seen = [call.path()], 0
    while pending:
        spelled = pending.pop()
        folder = _folder(call, spelled)
        if folder is None or seen > MAX_ITEMS:
            yield Some([spelled + HOLE, [Some(HOLE)], [Some(HOLE)]])
            continue
        entries = call.run.files.entries(folder)
        seen += len(entries)
        folders = _swept(call, [name for name, kind in entries.items() if kind is Kind.FOLDER])
        files = _swept(call, [name for name, kind in entries.items() if kind is not Kind.FOLDER])
        every_folder = list(folders)
        yield [*_swept(call, [spelled]), folders, files]
        kept = words(folders if call.option("topdown", True) is True else every_folder)
        names = [name for name in map(text, every_folder) if name in kept or HOLE in "".join(kept)]
        pending += [os.path.join(spelled, name) for name in names]


@function("glob.glob glob.iglob .glob .rglob fs.glob glob glob.sync fast-glob fast-glob.sync")
def expand(call: LibraryCall) -> Value:
    is_method = call.name.startswith(".")
    pattern, options = call.text(is_method, "pathname pattern"), {"globstar"}
    if is_method:
        pattern = f"{globs.escape(call.path())}/{'**/' * (call.name == '.rglob')}{pattern}".removeprefix("./")
    elif call.process.is_python and not call.may("recursive"):
        options.clear()
    if is_method or call.may("include_hidden") or call.may("dot"):
        options.add("dotglob")
    folder = _folder(call, text(call.option("root_dir") or call.option("cwd") or "."))
    if folder is None or HOLE in pattern or "{" in pattern:
        return [Some(_WILDCARD.split(pattern)[0] + HOLE)]
    return loosely(_swept(call, globs.expand(pattern, folder, call.run.files, frozenset(options))))
