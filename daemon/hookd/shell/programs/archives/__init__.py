"""Archivers and compressors: knowing an archive's members, on disk or in a pipe, and unpacking them."""

import os
from collections.abc import Callable, Iterable

from hookd.host.archives import Member, list_members
from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.overlay import Entry
from hookd.shell.programs.files import exists, members, path_in
from hookd.shell.recorder import MAX_LISTED_MEMBERS
from hookd.shell.values import Stream, swept

Listing = list[Member] | None

_PASS_ARCHIVES_ON = frozenset({"cat", "dd", "zcat", "gzcat", "bzcat", "xzcat"})


class Packed:
    """A chunk of a stream that is an archive: its bytes are not known, but its members may be."""

    def __init__(self, listing: Callable[[], Listing]) -> None:
        self.listing = listing

    def __call__(self) -> str:
        return HOLE


def archive_at(run: Invocation, spelled: str) -> Packed:
    """The archive in a file as it is now, or on standard input for `-`. It is opened only if it gets listed."""
    stdin = run.stdin
    if spelled == "-" and len(stdin.reads) == 1 and _PASS_ARCHIVES_ON.issuperset(stdin.producers):
        spelled = stdin.reads[0].path
    entry = Entry(None, stdin) if spelled == "-" else run.files.entry(run.path(spelled) or f"/{HOLE}")
    stream, origin = entry.content, entry.origin
    if stream and len(stream.chunks) == 1 and isinstance(stream.chunks[0], Packed):
        return stream.chunks[0]
    return Packed(lambda: list_members(run.shell.host.files, origin) if origin else None)


def gather(run: Invocation, folder: str, name: str, keep: Callable[[str], bool], *, recursive: bool = True) -> Listing:
    """The members that packing `name`, relative to `folder`, adds."""
    source = path_in(folder, name)
    kind = run.kind(source, follow=False)
    if kind is None:
        return None
    if not keep(name):
        return []
    below = members(run, source, lambda inner, _: keep(path_in(name, inner))) if recursive else {}
    if below is None:
        return None
    return [Member(name, kind), *(Member(path_in(name, inner), kind) for inner, kind in below.items())]


def _combined(listings: Iterable[Listing]) -> Listing:
    found = []
    for listing in listings:
        if listing is None:
            return None
        found += listing
    return found


def remove_packed(run: Invocation, folder: str, name: str, listing: Listing) -> None:
    if listing is None:
        run.delete(path_in(folder, name), recursive=True)
    for member in reversed(listing or []):
        run.delete(path_in(folder, member.name))


def put_archive(run: Invocation, spelled: str, listings: Callable[[], Iterable[Listing]]) -> None:
    """Write an archive to a file, or to standard output for `-`."""
    packed = Packed(lambda: _combined(listings()))
    if spelled == "-":
        run.print(packed)
    else:
        run.write(spelled, Stream(packed))


def print_names(run: Invocation, listing: Callable[[], Listing]) -> None:
    def names() -> str:
        found = listing()
        if found is None:
            return HOLE
        return "".join(f"{member.name.rstrip('/')}{'/' * (member.kind is Kind.FOLDER)}\n" for member in found)

    run.print_list(names)


def unpack(run: Invocation, listing: Listing, folder: str, *, keeps_old: bool = False) -> None:
    """Archivers replace a symlink that stands in a member's place."""
    if listing is None:
        run.change_below(folder)
        return
    run.makes_parents = True
    if len(listing) > MAX_LISTED_MEMBERS:
        tops = {os.path.normpath(member.name).partition("/")[0] for member in listing if "/" in member.name}
        for top in sorted(tops - {"."}):
            run.change_below(path_in(folder, top))
        listing = [member for member in listing if "/" not in os.path.normpath(member.name)]
    for member in listing:
        run.shell.budget.check()
        path = swept(path_in(folder, member.name), "the archive")
        if member.kind is Kind.FOLDER:
            run.make_folder(path)
        elif keeps_old and exists(run, path):
            continue
        elif member.kind is Kind.LINK:
            run.symlink(member.target or HOLE, path)
        else:
            run.write(path, follow=False)
