"""The file operations that redirections and program models are made of.

Each takes a path as the command spells it, records the effect and updates the overlay. A change to a path with a HOLE
becomes an `Unknown`.
"""

from __future__ import annotations

import os
import re
from itertools import islice, takewhile
from typing import TYPE_CHECKING, Any

from hookd.host.files import Kind
from hookd.model.effects import HOLE, WRITES, Action, Cause, Fetch, FileEffect, Step, Unknown
from hookd.model.hunks import Diff
from hookd.model.paths import MAX_PATH_CHARACTERS, child, parent, relative, upwards
from hookd.shell.overlay import Entry
from hookd.shell.skimming import Look
from hookd.shell.values import Stream, Swept, sweep_of, swept

if TYPE_CHECKING:
    from hookd.shell.interpreter import Shell

MAX_LISTED_MEMBERS = 2000

_ASSIGNMENT = re.compile(r"\w+=")
_NOT_A_FILE = re.compile(r"/dev/(null|zero|full|u?random|tty|std(in|out|err)|(fd|tcp|udp)/.*)|/proc/self/fd/.*")


class Recorder:
    def __init__(self, shell: Shell, cwd: str, label: str, source: str, cause: Cause = Cause.SHELL) -> None:
        self.shell = shell
        self.step = shell.step
        self.cause = cause
        self.name = ""  # of the program, if there is one
        self.files = shell.files
        self.cwd = cwd
        self.label = label  # what messages call the program; a model may sharpen it, as in "sed -i"
        self.source = source
        self.makes_parents = False  # a write creates the folders above its file, and does not fail without them

    @property
    def common(self) -> tuple[Step, Cause, str, str, str, bool, tuple[str, ...]]:
        """The fields that every effect starts with."""
        return self.step, self.cause, self.name, self.label, self.source, not self.shell.doubt, self.shell.scripts

    def path(self, spelled: str, *, follow: bool = True) -> str | None:
        """The real path, if it is known."""
        return self.files.resolve(spelled, self.cwd, follow=follow) if self._is_known(spelled) else None

    def kind(self, spelled: str, *, follow: bool = True) -> Kind | None:
        path = self.path(spelled, follow=follow)
        return self.files.kind(path) if path else None

    def is_folder(self, spelled: str) -> bool:
        return self.kind(spelled) is Kind.FOLDER

    def is_typed(self, spelled: str) -> bool:
        """Whether reading this path gives what is typed at the call's terminal."""
        return spelled == "/dev/tty" or (spelled in ("/dev/stdin", "/dev/fd/0") and self.shell.stdin.is_typed)

    def contents(self, spelled: str) -> Stream:
        path = self.path(spelled)
        return self.files.contents(path) if path else Stream(HOLE)

    def read(self, spelled: str, action: Action = Action.READ) -> FileEffect | None:
        """Read, search or list a path. A folder is read as a subtree."""
        path = self.path(spelled)
        if path is None and self.shell.skimmer.has_skipped:
            effect = FileEffect(*self.common, action, HOLE, sweep=sweep_of([spelled]) or self.shell.sweep)
            effect.certain = False
            self.shell.skimmer.looks.append(Look(effect, self.cwd, spelled))
            return effect
        if path is None or (path.startswith("/dev/") and _NOT_A_FILE.fullmatch(path)):
            return None
        return self._record(action, path, spelled, subtree=self.files.is_folder(path))

    def write(
        self, spelled: str, content: Stream | None = None, *, append: bool = False, follow: bool = True
    ) -> FileEffect | None:
        """Create, overwrite or append to a file. Without `follow`, a symlink is replaced."""
        effect = self._change(Action.APPEND if append else Action.OVERWRITE, spelled, follow=follow)
        if effect:
            content = content or Stream(HOLE)
            effect.content, effect.producers = content.plain_text(), content.producers
            effect.by_append = append and effect.action is Action.CREATE
            if effect.action is Action.APPEND:
                content = Stream(self.files.contents(effect.path).text, content.text)
            self._fill(effect.path, content, follow)
        return effect

    def edit(self, spelled: str, *, follow: bool = True, certain: bool = True, diff: Diff | None = None) -> None:
        """Change a file in place. Programs that write a new file and rename it do not `follow` a symlink."""
        if effect := self._change(Action.EDIT, spelled, follow=follow):
            effect.certain &= certain
            effect.diff = diff if diff and HOLE not in diff.added else None
            self._fill(effect.path, Stream(HOLE), follow)

    def patch(self, spelled: str) -> None:
        """An edit by a diff, which leaves a symlink a symlink."""
        if self.kind(spelled, follow=False) is Kind.LINK:
            self._change(Action.EDIT, spelled, follow=False)
        else:
            self.edit(spelled, follow=False)

    def touch(self, spelled: str, *, follow: bool = True) -> None:
        if self.kind(spelled, follow=follow) is None:
            self.write(spelled, Stream())
        elif self.kind(spelled, follow=follow) is not Kind.FOLDER:
            self._change(Action.CHANGE_MODE, spelled, follow=follow)

    def change_mode(self, spelled: str, *, recursive: bool = False, follow: bool = True) -> None:
        self._change(Action.CHANGE_MODE, spelled, follow=follow, recursive=recursive)

    def delete(self, spelled: str, *, recursive: bool = False) -> None:
        """Delete a path. Without `recursive`, a folder goes only if it is empty."""
        path = self.path(spelled, follow=False)
        if path and not recursive and self.files.is_folder(path) and self.files.entries(path):
            return
        if effect := self._change(Action.DELETE, spelled, follow=False, recursive=recursive):
            self.files.remove(effect.path)

    def make_folder(self, spelled: str) -> None:
        """Make a folder and its parents. Making a folder whose name is unknown harms nothing."""
        path = self.path(spelled)
        missing = [folder for folder in upwards(path) if not self.files.exists(folder)] if path else []
        for folder in reversed(missing):
            self._record(Action.CREATE, folder, spelled, subtree=True)
            self.files.put(folder, Entry(Kind.FOLDER))

    def symlink(self, target: str, spelled: str) -> None:
        if effect := self._change(Action.OVERWRITE, spelled, follow=False):
            self.files.put(effect.path, Entry(Kind.LINK, target=target))

    def hard_link(self, existing: str, spelled: str) -> None:
        if effect := self._change(Action.OVERWRITE, spelled, follow=False):
            self.files.put(effect.path, Entry(Kind.FILE, self.contents(existing), twin=self.path(existing)))

    def move(self, original: str, destination: str) -> None:
        """`destination` is the new name itself, not the folder that gets it."""
        origin, target = self.path(original, follow=False), self.path(destination, follow=False)
        if origin and origin == target:
            return
        effect = self._change(Action.MOVE, original, follow=False, recursive=True)
        self._place(origin, original, destination, follow=False)
        if effect:
            effect.destination = target
            self.files.remove(effect.path)

    def copy(self, original: str, destination: str, *, follow: bool = True, keep_links: bool = False) -> None:
        """A folder is copied whole, and merges into one that exists. `follow` is about the destination."""
        self.read(original)
        self._place(self.path(original, follow=not keep_links), original, destination, follow=follow)

    def change_below(self, folder: str, action: Action = Action.OVERWRITE, ending: str = "") -> None:
        """Files below `folder` change, but which ones is not known."""
        self._unresolved(action, f"{folder}/{HOLE}{ending}", subtree=False)

    def may_create(self, *spelled: str) -> None:
        """Leftovers that a program makes only when something goes wrong."""
        for path in filter(None, map(self.path, spelled)):
            self.shell.effects.append(Unknown(*self.common, "it leaves this file if it fails", (), path, Action.CREATE))

    def fetch(self, url: str) -> None:
        self.shell.effects.append(Fetch(*self.common, url))

    def unknown(self, reason: str, given: list[str] | tuple[str, ...] = ()) -> None:
        """Something that cannot be worked out, and the words that it might take for paths."""
        paths = []
        for word in given:
            self.shell.budget.check()
            self.shell.met_hole |= HOLE in word
            spelled = word.partition("=")[2] if word.startswith("-") or _ASSIGNMENT.match(word) else word
            path = None if "\n" in spelled or "://" in spelled else self.path(spelled)
            if path and ("/" in spelled or "." in spelled or self.files.exists(path)):
                paths.append(path)
        self.shell.effects.append(Unknown(*self.common, reason, tuple(paths)))

    def _is_known(self, spelled: str) -> bool:
        if not 0 < len(spelled) < MAX_PATH_CHARACTERS or HOLE in spelled:
            return False
        return spelled[0] == "/" or HOLE not in self.cwd

    def _record(self, action: Action, path: str, spelled: str, **details: Any) -> FileEffect:
        self.shell.budget.check()
        sweep = spelled.sweep if type(spelled) is Swept else self.shell.sweep
        spelled_out = not sweep and spelled.rstrip("/") == path and spelled not in self.shell.expanded_words
        effect = FileEffect(*self.common, action, path, sweep=sweep, spelled_out=spelled_out, **details)
        self.shell.effects.append(effect)
        return effect

    def _change(self, action: Action, spelled: str, *, follow: bool, recursive: bool = False) -> FileEffect | None:
        if not self._is_known(spelled):
            if 0 < len(spelled) < MAX_PATH_CHARACTERS:
                self._unresolved(action, spelled, subtree=recursive)
            return None
        path, alias = self.files.locate(spelled, self.cwd, follow=follow)
        entry, writes = self.files.entry(path), action in WRITES
        if HOLE in path:
            self._unresolved(action, path, subtree=recursive)
            return None
        if writes and (entry.kind is Kind.FOLDER or _NOT_A_FILE.fullmatch(path)):
            return None
        if entry.twin and follow:
            self._record(action, entry.twin, spelled)
        if entry.kind is None and action in (Action.OVERWRITE, Action.APPEND):
            action = Action.CREATE
        # On another machine, a path that is not known to exist may be a folder.
        is_folder = entry.kind is Kind.FOLDER or (entry.kind is None and bool(self.shell.machine))
        return self._record(action, path, spelled, subtree=recursive and is_folder, alias=alias)

    def _unresolved(self, action: Action, spelled: str, *, subtree: bool) -> None:
        self.shell.met_hole = True
        known, _, rest = (spelled if spelled[0] in ("/", HOLE) else child(self.cwd, spelled)).partition(HOLE)
        folder, slash, start = known.rpartition("/")
        prefix = child(self.files.resolve(folder or "/"), start) if slash and known[0] == "/" else ""
        target = prefix + os.path.normpath(HOLE + rest) if ".." not in rest else HOLE
        reason = "its target cannot be worked out before it runs"
        if self.shell.script_arguments is not None and not prefix:
            # A project's own script may build paths in any way. It is checked after the call instead.
            self.unknown(reason, self.shell.script_arguments)
        else:
            self.shell.effects.append(Unknown(*self.common, reason, (), target, action, subtree))

    def _fill(self, path: str, content: Stream, follow: bool) -> None:
        if self.makes_parents:
            missing = list(takewhile(lambda folder: not self.files.exists(folder), upwards(parent(path))))
            for folder in reversed(missing):
                self.files.put(folder, Entry(Kind.FOLDER))
        self.files.put(path, Entry(Kind.FILE, content, twin=self.files.entry(path).twin if follow else None))

    def _place(self, origin: str | None, original: str, destination: str, *, follow: bool) -> None:
        kind = self.files.kind(origin) if origin else None
        if origin is None or kind is None:
            self.write(destination, follow=follow)
            if origin is None and self.path(destination):  # the original may be a folder
                self.change_below(destination, Action.CREATE)
        elif kind is Kind.FOLDER:
            self._place_folder(origin, original, destination, follow=follow)
        elif effect := self._change(Action.OVERWRITE, destination, follow=follow and kind is Kind.FILE):
            entry = self.files.entry(origin)
            effect.origin, effect.content = entry.origin, entry.content.plain_text() if entry.content else None
            self.files.copy(origin, effect.path)

    def _place_folder(self, origin: str, original: str, destination: str, *, follow: bool) -> None:
        target = self.path(destination)
        if target is None:
            self.change_below(destination)
            return
        members = list(islice(self.files.walk(origin), MAX_LISTED_MEMBERS + 1))
        is_new = not self.files.exists(target)
        self.make_folder(target)
        if len(members) > MAX_LISTED_MEMBERS:
            self.change_below(target, Action.CREATE if is_new else Action.OVERWRITE)
            members = []
        for path, kind in members:
            member = swept(child(target, relative(path, origin)), original)
            if kind is Kind.FOLDER:
                self.make_folder(member)
            else:
                self._place(path, original, member, follow=follow)
        if is_new:
            self.files.copy(origin, target)
