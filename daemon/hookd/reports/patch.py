"""Changes in git's patch format. What `git apply` could not take is in lines that start with `#`, which it skips."""

import base64
import os
import stat
import string
import zlib
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto

from msgspec.structs import replace

from hookd.analysis.redaction.formats import find_secrets
from hookd.analysis.redaction.passwords import passwords_in
from hookd.journal.states import State
from hookd.model.paths import is_within, relative
from hookd.model.text import printable
from hookd.reports.changes import FileChange, name_in
from hookd.reports.comparing import Comparison, compare, describe_modes
from hookd.reports.hunks import Hunk

MAX_BYTES = 128 << 20
BINARY_LINE_BYTES = 52
NO_BLOB = "0" * 40
SHORT_ID_DIGITS = 12

_LINE_LENGTHS = " " + string.ascii_uppercase + string.ascii_lowercase


class Part(Enum):
    """What a line is, which decides its colour."""

    NOTE = auto()
    HEADER = auto()
    HUNK = auto()
    CONTEXT = auto()
    ADDED = auto()
    REMOVED = auto()


Line = tuple[Part, bytes]  # without its newline

_PARTS = {" ": Part.CONTEXT, "+": Part.ADDED, "-": Part.REMOVED}


def note(text: str) -> Line:
    return Part.NOTE, f"# {printable(text)}".encode()


class Patch:
    """Its paths are relative to `root`. `secrets` are values that count as credentials, whatever they look like."""

    def __init__(self, root: str, secrets: Collection[str], *, has_binary_data: bool) -> None:
        self.left_out: list[str] = []  # the files so far that it names, but would not change
        self._root = root
        self._secrets = secrets
        self._has_binary_data = has_binary_data

    def lines(self, changes: Iterable[FileChange]) -> Iterator[Line]:
        for comparison in compare(changes, MAX_BYTES):
            yield from self._file(comparison)

    def _file(self, comparison: Comparison) -> Iterator[Line]:
        change, hunks = comparison.change, comparison.hunks()
        name = name_in(self._root, change.path)
        reason = comparison.withheld.reason if comparison.withheld else None
        if not reason and _reveals_credential(comparison, hunks, self._secrets):
            reason = "it held a credential that is no longer in it"
        if reason:
            self.left_out.append(name)
            yield note(f"{name} was {change.kind}. Its content is not shown, since {reason}.")
            return
        if change.follows_gap:
            yield note(f"Something else changed {name} before this.")
        if is_within(change.path, self._root) and ".git" not in name.lower().split("/"):
            yield from self._sections(relative(change.path, self._root), comparison, hunks)
        else:
            self.left_out.append(name)
            yield note(f"{name} is outside the project's files, where `git apply` does not write:")
            yield from ((part, b"# " + text) for part, text in self._sections(name.lstrip("/"), comparison, hunks))

    def _sections(self, name: str, comparison: Comparison, hunks: list[Hunk]) -> Iterator[Line]:
        change = comparison.change
        before, after = change.before, change.after
        if before and after and stat.S_IFMT(before.mode) != stat.S_IFMT(after.mode):
            deleted = Comparison(replace(change, after=None), before=comparison.before)
            created = Comparison(replace(change, before=None), after=comparison.after)
            for half in (deleted, created):
                yield from self._section(name, half, half.hunks())
            return
        if before and after and before.mode != after.mode and _git_mode(before) == _git_mode(after):
            yield note(f"{name} went from {describe_modes(change)}, which a patch cannot say.")
            if before.content == after.content:
                return
        yield from self._section(name, comparison, hunks)

    def _section(self, name: str, comparison: Comparison, hunks: list[Hunk]) -> Iterator[Line]:
        before, after = comparison.change.before, comparison.change.after
        old, new = _quoted(f"a/{name}"), _quoted(f"b/{name}")
        header = [f"diff --git {old} {new}", *_modes_and_ids(before, after, is_binary=comparison.is_binary)]
        old, new = old if before else "/dev/null", new if after else "/dev/null"
        if hunks:  # The tab marks the end of a name that has spaces.
            header += [f"{sign} {side}" + "\t" * (" " in side) for sign, side in (("---", old), ("+++", new))]
        yield from ((Part.HEADER, line.encode()) for line in header)

        if comparison.is_binary and self._has_binary_data:
            data = ["GIT binary patch", *_literal(comparison.after), *_literal(comparison.before)]
            yield from ((Part.CONTEXT, line.encode()) for line in data)
        elif comparison.is_binary:
            yield Part.CONTEXT, f"Binary files {old} and {new} differ".encode()
        for hunk in hunks:
            yield Part.HUNK, hunk.header.encode()
            for sign, line in hunk.lines:
                yield _PARTS[sign], sign.encode() + line.removesuffix(b"\n")
                if not line.endswith(b"\n"):
                    yield Part.CONTEXT, rb"\ No newline at end of file"


def _git_mode(state: State) -> str:
    return "120000" if stat.S_ISLNK(state.mode) else "100755" if state.mode & stat.S_IXUSR else "100644"


def _modes_and_ids(before: State | None, after: State | None, *, is_binary: bool) -> list[str]:
    digits = None if is_binary else SHORT_ID_DIGITS  # git applies binary data only to a blob that is named in full
    old_mode, new_mode = (state and _git_mode(state) for state in (before, after))
    old_id, new_id = (state.content.hex() if state else NO_BLOB for state in (before, after))
    index = f"index {old_id[:digits]}..{new_id[:digits]}"
    if not before:
        return [f"new file mode {new_mode}", index]
    if not after:
        return [f"deleted file mode {old_mode}", index]
    if old_mode == new_mode:
        return [f"{index} {new_mode}"]
    modes = [f"old mode {old_mode}", f"new mode {new_mode}"]
    return modes if old_id == new_id else [*modes, index]


def _quoted(name: str) -> str:
    """As git writes a name that is not plain text: in quotes, with octal escapes."""
    escaped = "".join(map(_escaped, name))
    return name if escaped == name else f'"{escaped}"'


def _escaped(character: str) -> str:
    if character in '"\\':
        return f"\\{character}"
    return character if character.isprintable() else "".join(f"\\{byte:03o}" for byte in os.fsencode(character))


def _literal(content: bytes) -> Iterator[str]:
    yield f"literal {len(content)}"
    packed = zlib.compress(content)
    for start in range(0, len(packed), BINARY_LINE_BYTES):
        chunk = packed[start : start + BINARY_LINE_BYTES]
        yield _LINE_LENGTHS[len(chunk)] + base64.b85encode(chunk, pad=True).decode()
    yield ""


def _reveals_credential(comparison: Comparison, hunks: list[Hunk], secrets: Collection[str]) -> bool:
    """Whether the patch would show a secret that reading the file does not. A masked patch would apply wrongly."""
    path, versions = comparison.change.path, [comparison.before, comparison.after]
    shown = versions if comparison.is_binary else [line for hunk in hunks for _, line in hunk.lines]
    found = _credentials_in(b"\n".join(shown), path, secrets)
    if found and os.path.isfile(path):
        with suppress(OSError), open(path, "rb") as file:
            found -= _credentials_in(file.read(MAX_BYTES), path, secrets)
    return bool(found)


def _credentials_in(content: bytes, path: str, secrets: Collection[str]) -> set[str]:
    """A file with a whole private key is withheld before this, so that header alone is no secret."""
    text = content.decode("latin-1").replace("-----BEGIN ", "")
    tokens = {text[start:end] for _, start, end in find_secrets(text)}
    passwords = set() if "\0" in text else passwords_in(text, path)
    return tokens | passwords | {secret for secret in secrets if secret.encode() in content}
