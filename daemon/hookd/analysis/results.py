"""The text that files will hold after a call, where its effects determine it."""

import hashlib
import json
from collections.abc import Sequence

from hookd.analysis.hunks import apply_diff
from hookd.host.files import Files
from hookd.model.caching import cached_property
from hookd.model.effects import REMOVALS, Action, Cause, FileEffect, Replacement
from hookd.model.paths import all_upwards


def with_plain_newlines(text: str | None) -> str | None:
    return None if text is None else text.replace("\r\n", "\n")


def digest_of_change(old: str | None, new: str | None) -> str:
    texts = [with_plain_newlines(old or ""), with_plain_newlines(new)]
    return hashlib.sha256(json.dumps(texts).encode()).hexdigest()


class Results:
    """Applies a call's changes, in order, to the files as they are on disk."""

    def __init__(self, changes: Sequence[FileEffect], files: Files) -> None:
        self._changes = changes
        self._files = files
        self._by_path: dict[str, list[tuple[int, FileEffect]]] = {}
        for order, change in enumerate(changes):
            self._by_path.setdefault(change.path, []).append((order, change))

    def at_or_above(self, *paths: str) -> list[FileEffect]:
        """The changes to these paths and to the folders above them, in order."""
        found = (step for folder in all_upwards(paths) for step in self._by_path.get(folder, ()))
        return [change for _, change in sorted(found)]

    def steps(self, path: str) -> list[FileEffect]:
        """What happens to the file, in order. The removal of a folder above it counts."""
        changes = (change for change in self.at_or_above(path) if change.action is not Action.CHANGE_MODE)
        return [change for change in changes if change.path == path or change.action in REMOVALS]

    def is_gone(self, path: str) -> bool:
        steps = self.steps(path)
        return bool(steps) and steps[-1].action in REMOVALS

    def text(self, path: str) -> str | None:
        """The file's text with plain newlines: empty if the file is gone, None if the text cannot be known."""
        if path in self._written_by_tool:
            return self._written_by_tool[path]
        text = self._read(path)
        for step in self.steps(path):
            self._files.budget.check()
            text = self._after(step, text)
        return text

    @cached_property
    def _written_by_tool(self) -> dict[str, str | None]:
        """One pass over all files, since a patch can move what it has edited. A shell's effects say that themselves."""
        texts: dict[str, str | None] = {}
        arriving: dict[str, str | None] = {}
        for change in (change for change in self._changes if change.cause is Cause.TOOL):
            self._files.budget.check()
            path = change.path
            if path not in texts and (change.replacements or change.diff or change.destination):
                texts[path] = self._read(path)
            if change.destination:
                arriving[change.destination] = texts[path]
            texts[path] = arriving.pop(path) if path in arriving else self._after(change, texts.get(path))
        return texts

    def _read(self, path: str) -> str | None:
        return with_plain_newlines(self._files.read_text(path)) if self._files.exists(path) else ""

    def _after(self, step: FileEffect, text: str | None) -> str | None:
        content = with_plain_newlines(step.content)
        if step.action in REMOVALS:
            return ""
        if step.action is Action.APPEND:
            return None if text is None or content is None else text + content
        if step.replacements:
            return _replaced(text, step.replacements)
        if step.diff:
            text = self._files.read_text(step.path) if step.diff.rules.reads_disk else text
            return None if text is None else with_plain_newlines(apply_diff(text, step.diff, self._files.budget))
        return self._read(step.origin) if step.origin else content


def _replaced(text: str | None, replacements: Sequence[Replacement]) -> str | None:
    for replacement in replacements:
        old, new = (part.replace("\r\n", "\n") for part in (replacement.old, replacement.new))
        if text is None or old not in text:
            return None  # the client matches more loosely than this
        text = text.replace(old, new, -1 if replacement.everywhere and old else 1)
    return text
