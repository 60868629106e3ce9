"""Asks git for blobs, through an empty repository that borrows the objects of every mirror.

Git never sees a mirrored repository's config here, so it has no program to run and no remote to fetch from.
"""

import math
import os
import subprocess
import threading
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

from hookd.host.budget import Budget
from hookd.host.git import Git
from hookd.host.saving import write_atomically
from hookd.journal.mirrors.git_folder import ALTERNATES, alternates_naming, content_of

MAX_SECONDS = 120.0


class Reader:
    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._alternates = f"{folder}/{ALTERNATES}"

    def borrow(self, object_folders: list[str]) -> None:
        """Raises `OSError`."""
        wanted = alternates_naming(object_folders)
        if wanted != content_of(self._alternates):
            os.makedirs(f"{self._folder}/refs", exist_ok=True)
            write_atomically(f"{self._folder}/HEAD", b"ref: refs/heads/main\n")
            write_atomically(self._alternates, wanted)

    def holding(self, ids: Iterable[bytes]) -> set[bytes]:
        with suppress(OSError):
            if request := self._request(ids):
                lines = lines_from(self._folder, "cat-file", "--batch-check=%(objectname)", "--buffer", stdin=request)
                return {bytes.fromhex(line) for line in lines if not line.endswith(" missing")}
        return set()

    def read(self, ids: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
        request = self._request(ids)
        if not request:
            return
        with suppress(OSError), _start(self._folder, "cat-file", "--batch", "--buffer") as git:
            assert git.stdin and git.stdout
            feeder = threading.Thread(target=_feed, args=(git.stdin, request), daemon=True)
            feeder.start()
            try:
                yield from _blobs(git.stdout)
            finally:
                git.kill()
                feeder.join()

    def _request(self, ids: Iterable[bytes]) -> list[str]:
        # Git would take a shorter id for an abbreviation.
        request = [id_.hex() for id_ in dict.fromkeys(ids) if len(id_) == 20]
        return request if request and content_of(self._alternates) else []


def lines_from(git_folder: str, *arguments: str, stdin: Iterable[str] = (), objects: str | None = None) -> list[str]:
    """Raises `OSError` if git fails."""
    with _start(git_folder, *arguments, objects=objects) as git:
        try:
            output, _ = git.communicate(_joined(stdin), MAX_SECONDS)
        except subprocess.TimeoutExpired:
            git.kill()
            raise OSError(f"git {arguments[0]} took too long") from None
    if git.returncode:
        raise OSError(f"git {arguments[0]} failed")
    return os.fsdecode(output).splitlines()


def _start(git_folder: str, *arguments: str, objects: str | None = None) -> subprocess.Popen[bytes]:
    git = Git(Budget(math.inf), home=os.devnull, config_home=os.devnull)
    return git.paired(git_folder, git_folder).start(git_folder, *arguments, objects=objects)


def _joined(lines: Iterable[str]) -> bytes:
    return "".join(f"{line}\n" for line in lines).encode()


def _feed(pipe: IO[bytes], lines: list[str]) -> None:
    with suppress(OSError), pipe:
        pipe.write(_joined(lines))


def _blobs(output: IO[bytes]) -> Iterator[tuple[bytes, bytes]]:
    while header := output.readline().split():
        if len(header) == 3:  # The other kind of line says "missing".
            id_, _, size = header
            data = output.read(int(size))
            if output.read(1):
                yield bytes.fromhex(id_.decode()), data
