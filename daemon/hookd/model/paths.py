"""Arithmetic on absolute, normalised paths. Nothing here touches the disk."""

from collections.abc import Iterable, Iterator

MAX_PATH_CHARACTERS = 4096


def is_within(path: str, folder: str) -> bool:
    """Whether `path` is `folder` or lies below it."""
    return path.startswith(folder) and (len(path) == len(folder) or path[len(folder)] == "/" or folder == "/")


def child(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder != "/" else f"/{name}"


def parent(path: str) -> str:
    return path.rpartition("/")[0] or "/"


def name_of(path: str) -> str:
    return path.rstrip("/").rpartition("/")[2]


def relative(path: str, folder: str) -> str:
    """The part of `path` below `folder`, which must hold it."""
    return path[len(folder) :].lstrip("/")


def moved(path: str, old: str, new: str) -> str:
    """Where `path` would be if `old`, which holds it, were at `new`."""
    return new if path == old else child(new, relative(path, old))


def upwards(path: str) -> Iterator[str]:
    """`path` and every folder above it, ending with the root."""
    while path != "/":
        yield path
        path = path.rpartition("/")[0] or "/"
    yield path


def all_upwards(paths: Iterable[str]) -> set[str]:
    """`upwards` of each path. The folders that they share are visited once."""
    found: set[str] = set()
    for path in paths:
        while path not in found:
            found.add(path)
            path = parent(path)
    return found
