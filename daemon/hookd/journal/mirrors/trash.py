"""Freeing thousands of files can take many seconds. They are moved aside instead, and a thread removes them."""

import os
import secrets
import shutil
import threading
from contextlib import suppress

from hookd.journal.mirrors.git_folder import entries_of
from hookd.model.paths import child


class Trash:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._batch: str | None = None  # the folder that is being filled

    def add(self, path: str) -> None:
        """A file or a folder. A full disk may have no room for the move, and then it is removed at once."""
        try:
            if self._batch is None:
                self._batch = child(self._folder, secrets.token_hex(6))
                os.makedirs(self._batch)
            os.rename(path, child(self._batch, secrets.token_hex(8)))
        except OSError:
            shutil.rmtree(path, ignore_errors=True)
            with suppress(OSError):
                os.unlink(path)

    def empty(self) -> None:
        """What an earlier daemon left goes too."""
        self._batch = None
        if batches := [entry.path for entry in entries_of(self._folder)]:
            threading.Thread(target=_remove, args=(batches,), name="trash", daemon=True).start()


def _remove(folders: list[str]) -> None:
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)
