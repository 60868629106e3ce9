"""Hard links to each repository's files, so that its commits outlast `rm -rf .git` and clean files need no copy."""

from collections.abc import Iterable, Iterator


class Mirrors:
    """Those of one project. Any process may read them, and only the project's lane updates them."""

    def __init__(self, folder: str) -> None:
        self._folder = folder

    def name_of(self, git_folder: str) -> str | None:
        """The mirror of the repository that is there now, whose objects this links. Another repository gets a new one.

        None if the folder is no repository, or only part of one.
        """
        return None

    def update(self, git_folder: str) -> list[str]:
        """Bring the mirror up to date, refs and all. Returns the folders in which a change makes it stale."""
        return []

    def holding(self, ids: Iterable[bytes]) -> set[bytes]:
        """Those of the blobs that a mirror has."""
        return set()

    def read(self, ids: Iterable[bytes]) -> Iterator[tuple[bytes, bytes]]:
        yield from ()
