"""Where objects cannot be linked, packs of those that no remote has. Each round adds only what is new."""

import os
import shutil
import tempfile

from hookd.host.saving import write_atomically
from hookd.journal.mirrors.git_folder import alternates_naming, content_of, entries_of
from hookd.journal.mirrors.reader import lines_from

RECORD = "objects/info/copied"  # the commits, tags and staged files that the packs hold
_UNPUSHED = ("--all", "--reflog", "--not", "--remotes")
_OBJECTS = ("rev-list", "--objects", "--no-object-names", "--missing=allow-any")


class NoRoom(OSError):
    """The copy would go past the budget."""


def copy_unpushed(source: str, target: str, room: float) -> None:
    """From one git folder to another. Raises `OSError`."""
    record = f"{target}/{RECORD}"
    copied = set(content_of(record).decode(errors="replace").split())
    family = (line.split() for line in lines_from(source, "rev-list", "--parents", *_UNPUSHED))
    commits = {commit: parents for commit, *parents in family if commit not in copied}
    loose = {*_tags(source), *_staged(source)} - copied
    wanted = loose | (_objects_of(commits, source) - copied)
    if wanted:
        _pack(wanted, source, f"{target}/objects", room)
        os.makedirs(os.path.dirname(record), exist_ok=True)
        with open(record, "a") as file:
            file.writelines(f"{id_}\n" for id_ in (*commits, *loose))


def has_remote_refs(source: str) -> bool:
    return bool(lines_from(source, "for-each-ref", "--count=1", "refs/remotes"))


def _tags(source: str) -> list[str]:
    refs = (line.split() for line in lines_from(source, "for-each-ref", "--format=%(objecttype) %(objectname)"))
    return [id_ for kind, id_ in refs if kind == "tag"]


def _staged(source: str) -> list[str]:
    return lines_from(source, *_OBJECTS, "--ignore-missing", "--indexed-objects", "^HEAD^{tree}")


def _objects_of(commits: dict[str, list[str]], source: str) -> set[str]:
    """What these commits add to their parents."""
    known = {f"^{parent}" for parents in commits.values() for parent in parents if parent not in commits}
    return set(lines_from(source, *_OBJECTS, "--stdin", stdin=[*commits, *known])) if commits else set()


def _pack(ids: set[str], source: str, objects: str, room: float) -> None:
    sizes = lines_from(source, "cat-file", "--batch-check=%(objectsize:disk)", "--buffer", stdin=ids)
    if sum(int(size) for size in sizes if size.isdigit()) > room:
        raise NoRoom
    os.makedirs(f"{objects}/pack", exist_ok=True)
    for entry in entries_of(objects):
        if entry.name.startswith("tmp_"):  # left by a daemon that was killed
            shutil.rmtree(entry.path, ignore_errors=True)
    with tempfile.TemporaryDirectory(dir=objects, prefix="tmp_") as draft:
        # Git drafts a pack among the objects that it reads, so it gets a folder of its own that borrows them.
        write_atomically(f"{draft}/info/alternates", alternates_naming([f"{source}/objects"]))
        options = ("--quiet", "--threads=1", "--window=0")
        lines_from(source, "pack-objects", *options, f"{draft}/pack", stdin=ids, objects=draft)
        files = [entry for entry in entries_of(draft) if entry.name.endswith((".pack", ".idx"))]
        if sum(entry.stat().st_size for entry in files) > room:
            raise NoRoom
        for entry in sorted(files, key=lambda entry: entry.name.endswith(".idx")):
            os.replace(entry.path, f"{objects}/pack/{entry.name}")
