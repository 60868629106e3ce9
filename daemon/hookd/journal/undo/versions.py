"""The content that an undo reads: versions from the journals, and the results of merges."""

import subprocess
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from hookd.host.git import git_program
from hookd.journal.contents import Contents
from hookd.journal.states import State, content_id
from hookd.journal.undo.disk import id_of_file

BATCH_BYTES = 16 << 20
MAX_MERGE_BYTES = 32 << 20
MERGE_SECONDS = 60


class Versions:
    def __init__(self, stores: Sequence[Contents], scratch: str) -> None:
        """`scratch` is a private folder that lasts as long as the undo."""
        self._stores = stores
        self._scratch = Path(scratch)
        self._merged: dict[bytes, Path] = {}

    def read(self, states: Iterable[State]) -> Iterator[tuple[bytes, bytes | Path]]:
        """Each id with its content, or with a file that has it. One that is gone or damaged is left out."""
        batch, size = set(), 0
        for state in {state.content: state for state in states if not state.is_unread}.values():
            if file := self._merged.get(state.content) or self._large_copy(state):
                yield state.content, file
                continue
            batch.add(state.content)
            size += state.size
            if size > BATCH_BYTES:
                yield from self._read_stored(batch)
                batch, size = set(), 0
        yield from self._read_stored(batch)

    def intact(self, states: Iterable[State]) -> set[bytes]:
        return {id_ for id_, _ in self.read(states)}

    def merge(self, base: State, ours: State, theirs: State, present: tuple[State, str]) -> State | None:
        """None unless it is clean. `present` is the file on disk, which no journal may have seen yet."""
        sides = (ours, base, theirs)
        if any(side.is_unread or side.size > MAX_MERGE_BYTES for side in sides):
            return None
        found = dict(self.read(side for side in sides if side.content != present[0].content))
        found[present[0].content] = Path(present[1])
        if any(side.content not in found for side in sides):
            return None
        for name, side in zip(("ours", "base", "theirs"), sides, strict=True):
            content = found[side.content]
            (self._scratch / name).write_bytes(content.read_bytes() if isinstance(content, Path) else content)
        if not _merge_file(self._scratch):
            return None
        merged = (self._scratch / "ours").read_bytes()
        id_ = content_id(len(merged), [merged])
        self._merged[id_] = (self._scratch / "ours").replace(self._scratch / id_.hex())
        return State(ours.mode, len(merged), id_)

    def _large_copy(self, state: State) -> Path | None:
        """A reflinked copy may be larger than memory."""
        files = (store.path_of(state.content) for store in self._stores if state.size > BATCH_BYTES)
        return next((Path(file) for file in files if id_of_file(file) == state.content), None)

    def _read_stored(self, ids: set[bytes]) -> Iterator[tuple[bytes, bytes]]:
        for store in self._stores:
            for id_, data in store.read(list(ids)) if ids else ():
                ids.discard(id_)
                yield id_, data


def _merge_file(folder: Path) -> bool:
    """Git sees no repository and no settings there, and leaves the result in `ours`. It refuses binary files."""
    git = git_program()
    if git is None:
        return False
    try:
        done = subprocess.run(
            [git, "merge-file", "--quiet", "ours", "base", "theirs"],
            cwd=folder,
            env={"GIT_CONFIG_NOSYSTEM": "1", "GIT_CEILING_DIRECTORIES": str(folder.parent)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=MERGE_SECONDS,
        )
    except (OSError, subprocess.TimeoutExpired):
        return False
    return done.returncode == 0
