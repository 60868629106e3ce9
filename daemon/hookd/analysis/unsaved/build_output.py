"""Tell what a build, an install or a test run makes again from what is the user's. The evidence is in `signs`.

Nothing here asks git. The caller says whether git ignores a path, and does not ask about a folder that holds
tracked files, which is never build output.
"""

import math
import re
from collections import deque
from collections.abc import Callable, Iterator
from fnmatch import translate
from functools import cache, lru_cache

from msgspec import Struct

from hookd.analysis.unsaved import signs
from hookd.analysis.unsaved.signs import Sign
from hookd.host.files import MAX_READ_BYTES, Files, Kind
from hookd.model.paths import child, is_within, name_of, parent, relative, upwards

MAX_ENTRIES_SEARCHED = 200_000
SAMPLE_BYTES = 8 << 10
HEADER_BYTES = 300

_OWN_COMMIT = re.compile(r"\t(?:commit|cherry-pick|revert|rebase|merge|am)\b")


class _FolderTraits(Struct, frozen=True):
    """What is known of a folder in build output, from itself and the folders above it."""

    packages: str | None = None  # the outermost folder of packages or cache that it lies in
    levels_left: float = math.inf  # how far down a checkout of the user's can still be
    holds_data: bool = False  # uploads, or the files of a database server


class BuildOutput:
    """Classifies paths. It caches what it sees, so it is valid only as long as its `files` is."""

    def __init__(self, files: Files) -> None:
        self._files = files
        self._traits: dict[tuple[str, str], _FolderTraits] = {}

    def is_output_folder(self, folder: str, *, is_ignored: bool) -> bool:
        """Whether a tool makes this folder, whatever the folders above it are."""
        return any(self._fits(sign, folder, is_ignored) for sign in _signs_named(name_of(folder)))

    def is_output_file(self, path: str, *, is_ignored: bool) -> bool:
        """Whether a tool makes this file, wherever it lies."""
        return _is_generated(name_of(path), lambda: self._start_of(path), is_ignored=is_ignored)

    def is_users(self, path: str, output: str) -> bool:
        """Whether a file below the output folder is the user's all the same."""
        folders = (folder for folder in upwards(parent(path)) if is_within(folder, output))
        return any(map(self.is_users_checkout, folders)) or self._is_users_file(path, output)

    def users_paths(self, output: str, start: str | None = None) -> Iterator[str]:
        """The user's files and checkouts in the output folder, or in its subfolder `start`. The nearest come first."""
        files, searched = self._files, 0
        pending = deque([start or output])
        while pending and searched < MAX_ENTRIES_SEARCHED:
            files.budget.check()
            folder = pending.popleft()
            if self.is_users_checkout(folder):
                yield folder
                continue
            traits = self._traits_of(folder, output)
            if traits.levels_left <= 0:
                continue
            entries = files.entries(folder)
            searched += len(entries)
            for name, kind in entries.items():
                files.budget.check()
                if kind is Kind.FOLDER:
                    pending.append(child(folder, name))
                elif (traits.holds_data or _has_users_name(name)) and self._is_users_file(child(folder, name), output):
                    yield child(folder, name)

    def may_hold_users(self, folder: str, output: str) -> bool:
        """False for the inside of an installed package, or of a cache."""
        return self._traits_of(folder, output).levels_left > 0

    def is_users_checkout(self, folder: str) -> bool:
        """Whether a folder in build output is a checkout that the user works in.

        A tool pins its own clones to a revision, and makes no commits in them.
        """
        dot_git = child(folder, ".git")
        if not self._files.status(dot_git):
            return False
        if not self._files.is_folder(dot_git):
            return True
        head, reflog = (self._files.read_text(child(dot_git, name)) or "" for name in ("HEAD", "logs/HEAD"))
        return head.startswith("ref:") or _OWN_COMMIT.search(reflog) is not None

    def _fits(self, sign: Sign, folder: str, is_ignored: bool) -> bool:
        return (
            (is_ignored or not sign.if_ignored)
            and (not sign.beside or self._has_entry(parent(folder), sign.beside))
            and (not sign.inside or self._has_entry(folder, sign.inside))
            and (not sign.only or self._holds_only(folder, sign.only, is_ignored))
        )

    def _has_entry(self, folder: str, patterns: str) -> bool:
        if "*" in patterns:
            return any(_matches(patterns, name) for name in self._files.entries(folder))
        return any(self._files.status(child(folder, name)) for name in patterns.split())

    def _holds_only(self, folder: str, patterns: str, is_ignored: bool) -> bool:
        has_files = False
        for path, kind in self._files.walk(folder):
            if kind is Kind.FILE and name_of(path) not in signs.PLACEHOLDERS:
                if not (_matches(patterns, name_of(path)) or self.is_output_file(path, is_ignored=is_ignored)):
                    return False
                has_files = True
        return has_files

    def _traits_of(self, folder: str, output: str) -> _FolderTraits:
        uncached = []
        while (folder, output) not in self._traits and is_within(folder, output):
            uncached.append(folder)
            folder = parent(folder)
        traits = self._traits.get((folder, output), _FolderTraits())
        for below in reversed(uncached):
            traits = self._traits[below, output] = self._enter(below, traits)
        return traits

    def _enter(self, folder: str, above: _FolderTraits) -> _FolderTraits:
        name = name_of(folder)
        if above.packages:
            is_npm_scope = name.startswith("@")
            return _FolderTraits(above.packages, above.levels_left if is_npm_scope else above.levels_left - 1)
        for sign in _signs_named(name):
            if sign.checkout_depth is not None and self._fits(sign, folder, is_ignored=True):
                return _FolderTraits(folder, sign.checkout_depth)
        is_database = any(marker in self._files.entries(folder) for marker in signs.DATABASE_MARKERS)
        return _FolderTraits(holds_data=above.holds_data or is_database or _matches(signs.USERS_FOLDERS, name))

    def _is_users_file(self, path: str, output: str) -> bool:
        folder, name = parent(path), name_of(path)
        traits = self._traits_of(folder, output)
        if traits.packages not in (None, folder) or _matches(signs.NEVER_USERS, name):
            return False
        if not (traits.holds_data or _has_users_name(name)) or not self._files.is_file(path):
            return False
        start = self._start_of(path)
        is_public = (b"BEGIN CERTIFICATE" in start or b"BEGIN PUBLIC KEY" in start) and b"PRIVATE KEY" not in start
        return not (is_public and name.endswith((".pem", ".key"))) and not self._is_copy(path, output)

    def _is_copy(self, path: str, output: str) -> bool:
        """Whether the build took it from the sources, as Maven takes `src/main/resources/a` to `target/classes/a`."""
        files, parts = self._files, relative(path, output).split("/")
        tails = ["/".join(parts[skipped:]) for skipped in range(len(parts))]
        for source in signs.SOURCE_FOLDERS:
            folder = files.resolve(source, parent(output))
            for original in (child(folder, tail) for tail in tails if files.is_folder(folder)):
                if self._is_alike(original, path) and not is_within(files.resolve(original), output):
                    return True
        return False

    def _is_alike(self, one: str, other: str) -> bool:
        """Whether two files have the same content. Very large ones are compared by their size and their start."""
        files = self._files
        first, second = files.status(one), files.status(other)
        if first is None or second is None or first.st_size != second.st_size:
            return False
        start = files.read_start(one, MAX_READ_BYTES)
        return start is not None and start == files.read_start(other, MAX_READ_BYTES)

    def _start_of(self, path: str) -> bytes:
        return self._files.read_start(path, SAMPLE_BYTES) or b""


def was_scratch(path: str, start: bytes, *, is_ignored: bool) -> bool:
    """Whether a file that is gone was a tool's. `path` starts at the project's top, and `start` is its first bytes."""
    *folders, name = path.split("/")
    if _has_users_name(name) or any(_matches(signs.USERS_FOLDERS, folder) for folder in folders):
        return False
    is_marked = any(mark in start[:HEADER_BYTES] for mark in signs.GENERATED_MARKS)
    if is_marked or start.startswith(signs.EXECUTABLE_MAGIC_BYTES):
        return True
    places = signs.SCRATCH_FOLDERS + (f" {signs.CODE_FOLDERS}" if _matches(signs.NEVER_USERS, name) else "")
    is_in_scratch_folder = is_ignored and any(_matches(places, folder) for folder in folders)
    return is_in_scratch_folder or _is_generated(name, lambda: start, is_ignored=is_ignored)


def _is_generated(name: str, start: Callable[[], bytes], *, is_ignored: bool) -> bool:
    if _has_users_name(name):
        return False
    if _matches(signs.GENERATED_FILES, name) or (is_ignored and _matches(signs.GENERATED_IF_IGNORED, name)):
        return True
    if _matches(signs.GENERATED_IF_BINARY, name):
        return b"\0" in start()
    return is_ignored and start().startswith(signs.EXECUTABLE_MAGIC_BYTES)


def _has_users_name(name: str) -> bool:
    return _matches(signs.USERS_FILES, name) and not _matches(signs.NEVER_USERS, name)


@lru_cache(maxsize=4096)
def _signs_named(name: str) -> tuple[Sign, ...]:
    return tuple(sign for sign in signs.FOLDERS if _matches(sign.names, name))


def _matches(patterns: str, name: str) -> bool:
    names, endings, others = _compiled(patterns)
    return name in names or name.endswith(endings) or (others is not None and others.match(name) is not None)


@cache
def _compiled(patterns: str) -> tuple[frozenset[str], tuple[str, ...], re.Pattern[str] | None]:
    """The patterns as plain names, endings, and one regex for the rest. Names and endings cost far less."""
    names, endings, others = set(), [], []
    for pattern in patterns.split():
        if any(wildcard in pattern.removeprefix("*") for wildcard in "*?["):
            others.append(translate(pattern))
        elif pattern.startswith("*"):
            endings.append(pattern[1:])
        else:
            names.add(pattern)
    return frozenset(names), tuple(endings), re.compile("|".join(others)) if others else None
