"""A planned change to one file, which can be shown before it is made."""

import difflib
import errno
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from hookd import clients
from hookd.analysis.redaction.text import redact
from hookd.host.saving import write_atomically


@dataclass(frozen=True)
class Change:
    """One file's content before and after. None stands for no file."""

    path: Path
    before: bytes | None
    after: bytes | None

    @property
    def is_read_only(self) -> bool:
        """Whether the file or its folder lacks write permission. The file's permission counts even for root."""
        target = self.path.resolve()
        folder = next(folder for folder in target.parents if folder.exists())
        if target.exists() and not (target.stat().st_mode & 0o222 and os.access(target, os.W_OK)):
            return True
        return not os.access(folder, os.W_OK)

    def apply(self, *, private: bool = False) -> None:
        if self.after is None:
            self.path.unlink(missing_ok=True)
            return
        try:
            write_atomically(self.path, self.after, 0o600 if private else None)
        except OSError as error:
            if error.errno != errno.EBUSY:
                raise
            # A file that is mounted by itself, as into a container, cannot be replaced.
            if private:
                self.path.chmod(0o600)
            self.path.write_bytes(self.after)

    def diff(self) -> str:
        def lines(content: bytes | None) -> list[str]:
            return [line.decode(errors="replace") for line in (content or b"").splitlines()]

        old, new = ("/dev/null" if content is None else str(self.path) for content in (self.before, self.after))
        return redact("\n".join(difflib.unified_diff(lines(self.before), lines(self.after), old, new, lineterm="")))


def changes_to(contents: Mapping[Path, bytes | None]) -> list[Change]:
    """What it takes to give each file its content. A file that has it already needs no change."""
    planned = (Change(path, path.read_bytes() if path.exists() else None, after) for path, after in contents.items())
    return [change for change in planned if change.before != change.after]


def side_effects(change: Change, client: str) -> list[str]:
    """Of a change to one of that client's files, on other people's hooks."""
    old, new = ((content or b"").decode(errors="replace") for content in (change.before, change.after))
    return clients.installer_of(client).notes_on(change.path, old, new)
