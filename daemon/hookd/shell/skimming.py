"""Long loops that only read. One round with a stand-in takes the place of the items that are left.

The stand-in is unknown text, so its round takes every branch. What that round reads is then recorded for each item.
If anything but a read turns out to depend on it, the interpreter starts again and follows every round.
"""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

from msgspec.structs import replace

from hookd.host.files import Kind
from hookd.model.effects import HOLE, Effect, FileEffect, Run
from hookd.model.paths import MAX_PATH_CHARACTERS, child, parent
from hookd.shell.values import sweep_of, swept

if TYPE_CHECKING:
    from hookd.shell.interpreter import Shell

MAX_ROUNDS = 1000  # of all the loops in a command, before any is skimmed
MIN_SKIPPED = 10
CHARACTERS_PER_ROUND = 20_000  # Each program in a loop gets a copy of its unread input, and this much costs a round.

# Whatever else these programs do, their models record it. Rules judge any other by its arguments.
_READERS = """
    : [ awk basename bash break cat cd cksum cmp column comm continue cut diff dirname du echo egrep false fd fgrep file
    find git grep head jq local ls md5sum nl popd printf pushd read readlink realpath rg sed sh sha1sum sha256sum shasum
    sort stat strings tac tail tee test tr true uniq wc xargs yq
"""
READERS = frozenset(_READERS.split())

_STAND_IN = re.compile(f"{HOLE}item[0-9]+{HOLE}")
_PLAIN_WORD = re.compile(r"[\w./@+-]+")
_NOT_LITERAL = re.compile(f"[{HOLE}*?]")


class Look(NamedTuple):
    """A read, search or listing of a path that is not known."""

    effect: FileEffect
    folder: str
    spelled: str

    @property
    def is_computed(self) -> bool:
        """Whether putting an item in the stand-in's place is not enough to get the path."""
        return bool(_NOT_LITERAL.search(self.folder + _STAND_IN.sub("", self.spelled)))


class Skimmer:
    """The skipped rounds of one pass."""

    def __init__(self, *, is_on: bool) -> None:
        self._is_on = is_on
        self._rounds = 0
        self._splices = 0  # how often a stand-in became part of shell code
        self._skipped: dict[str, Sequence[str]] = {}  # by their stand-in
        self.looks: list[Look] = []
        self._guesses: list[tuple[Look, list[str]]] = []  # the paths of the computed looks

    @property
    def has_skipped(self) -> bool:
        return bool(self._skipped)

    def is_due(self, shell: Shell, unread: int = 0) -> bool:
        """Count a round, and say whether the loop may be skimmed from here."""
        self._rounds += 1 + unread // CHARACTERS_PER_ROUND
        return self._is_on and self._rounds > MAX_ROUNDS and not (shell.met_hole or shell.machine)

    def rounds(self, shell: Shell, items: Sequence[str], folder: str) -> Iterator[str]:
        """The items to follow in a loop that runs in `folder`. The caller ends each round before it takes the next."""
        for index, item in enumerate(items):
            if self.is_due(shell) and len(items) - index >= MIN_SKIPPED:
                yield from self.skim(shell, items[index:], folder)
                return
            yield item

    def without_stand_ins(self, code: str) -> str:
        """A stand-in in code counts as a plain word, since items that are none are followed one by one."""
        rest, count = _STAND_IN.subn("", code) if self._skipped else (code, 0)
        self._splices += count
        return rest

    def missed_something(self, shell: Shell) -> bool:
        """Whether more than reads may depend on the skipped items."""
        if not self._skipped:
            return False
        runs = [run for run in shell.effects if type(run) is Run and HOLE in "".join((run.folder, *run.arguments))]
        steps = {run.step for run in runs}
        others = (effect for effect in shell.effects if not isinstance(effect, Run | FileEffect))
        is_read_only = all(run.program_name in READERS for run in runs)
        return shell.met_hole or not is_read_only or any(effect.step in steps for effect in others)

    def skipped_looks(self, shell: Shell) -> Iterator[Effect]:
        """What the skipped rounds may read. Call this once it is known which looks the model sees."""
        files, seen = shell.files, set()
        resolved: dict[str, str] = {}
        for look, spellings in [*self._guesses, *((look, self._spellings(look)) for look in self.looks)]:
            for spelled in spellings:
                shell.budget.check()
                key = (look.effect.step.id, look.effect.shown, spelled)
                if key not in seen and HOLE not in spelled and len(spelled) < MAX_PATH_CHARACTERS:
                    seen.add(key)
                    path = resolved.get(spelled) or resolved.setdefault(spelled, files.resolve(spelled))
                    yield replace(look.effect, path=path, subtree=files.is_folder(path))

    def skim(self, shell: Shell, items: Sequence[str], folder: str) -> Iterator[str]:
        """A stand-in, and then the items that it cannot stand for."""
        stand_in, first_look, splices = f"{HOLE}item{len(self._skipped)}{HOLE}", len(self.looks), self._splices
        self._skipped[stand_in] = items
        yield swept(stand_in, sweep_of(items))
        is_code = self._splices > splices
        computed = [look for look in self.looks[first_look:] if look.is_computed]
        files_by_folder: dict[str, list[str]] = {}
        for item in items:
            shell.budget.check()
            if shell.met_hole:
                return
            if HOLE in item or item.startswith("-") or (is_code and not _PLAIN_WORD.fullmatch(item)):
                yield item
            elif computed:
                # A path such as `$item/*` or `$(dirname $item)/key` takes a round for each folder.
                path = _within(folder, item)
                is_file = HOLE not in path and shell.files.kind(shell.files.resolve(path)) is Kind.FILE
                if not is_file or parent(path) not in files_by_folder:
                    yield item
                if is_file:
                    files_by_folder.setdefault(parent(path), []).append(path)
        self._guesses += [(look, list(_guess(shell, look, files_by_folder))) for look in computed]

    def _spellings(self, look: Look) -> list[str]:
        """The paths of a look that holds a stand-in as it is, one for each item."""
        found = _STAND_IN.search(look.spelled)
        if not found or found[0] not in self._skipped:
            return []
        return [_within(look.folder, look.spelled.replace(found[0], item)) for item in self._skipped[found[0]]]


def _guess(shell: Shell, look: Look, files_by_folder: dict[str, list[str]]) -> Iterator[str]:
    """`${item%.crt}.key` stands for the files beside the items that end so, and an unknown name for the items."""
    ending = look.spelled.rpartition(HOLE)[2]
    for folder, paths in files_by_folder.items():
        if not ending:
            yield from paths
        elif "/" not in ending:
            names = shell.files.entries(shell.files.resolve(folder))
            yield from (child(folder, name) for name in names if name.endswith(ending))


def _within(folder: str, spelled: str) -> str:
    return spelled if spelled.startswith("/") else child(folder, spelled)
