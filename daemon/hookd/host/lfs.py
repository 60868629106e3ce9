"""Files that git-lfs holds. hookd runs git with no filters, so git takes them for modified once they are touched."""

import hashlib
import re
from collections.abc import Mapping

from hookd.host import Host
from hookd.host.repository import Repository

MAX_POINTER_BYTES = 1024
CHUNK_BYTES = 1 << 20

_POINTER = re.compile(r"^(\w+) blob \d+\nversion \S+\noid sha256:([0-9a-f]{64})\nsize (\d+)\n", re.MULTILINE)


def held_by_lfs(repository: Repository, blobs: Mapping[str, str]) -> set[str]:
    """The files whose blob, given by its id, points to a stored object with the file's very content."""
    host, place = repository.host, repository.place
    store = f"{place.git_folder or host.git_folder(host.main_checkout(place.checkout))}/lfs/objects"
    if not blobs or not host.files.is_folder(store):
        return set()
    sizes = host.git.ask(place.folder, "cat-file", "--batch-check", stdin="\n".join(blobs.values())) or ""
    small = [id_ for id_, size in re.findall(r"(\w+) blob (\d+)", sizes) if int(size) < MAX_POINTER_BYTES]
    texts = host.git.ask(place.folder, "cat-file", "--batch", stdin="\n".join(small)) or ""
    pointers = {id_: (digest, int(size)) for id_, digest, size in _POINTER.findall(texts)}
    held = set()
    for path, id_ in blobs.items():
        if id_ in pointers:
            digest, size = pointers[id_]
            statuses = map(host.files.status, (path, f"{store}/{digest[:2]}/{digest[2:4]}/{digest}"))
            if all(status and status.st_size == size for status in statuses) and _digest(path, host) == digest:
                held.add(path)
    return held


def _digest(path: str, host: Host) -> str | None:
    digest = hashlib.sha256()
    try:
        with open(path, "rb") as file:
            while chunk := file.read(CHUNK_BYTES):
                host.budget.check()
                digest.update(chunk)
    except OSError:
        return None
    return digest.hexdigest()
