"""The file that a tool will act on. A hook gets the path as the model spelled it, and the client works on it later."""

import os
import re
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from urllib.parse import unquote

from msgspec.structs import replace

from hookd.host import Host
from hookd.host.files import Kind
from hookd.model.events import EditFile, ListFiles, ReadFile, Request, SearchFiles, WriteFile
from hookd.model.paths import child, name_of

MAX_SEARCHED_FOLDERS = 50  # as in the client

_STRAY_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})|%00")


def on_real_paths(request: Request | None, host: Host) -> Sequence[Request | None]:
    match request:
        case EditFile(path, (replacement,)) if replacement.old and not path.startswith("/"):
            return [replace(request, path=each) for each in _edited_files(_without_at(path, host), host)]
        case ReadFile(path) | WriteFile(path) | EditFile(path):
            return [replace(request, path=_decoded(_absolute(_without_at(path, host), host)))]
        case SearchFiles(path) | ListFiles(path):
            return [replace(request, path=_decoded(_absolute(path, host)))]
    return [request]


def _absolute(path: str, host: Host) -> str:
    """`~` is a plain name, and `..` is dropped before any link is followed."""
    return os.path.normpath(os.path.join(host.cwd, path))


def _decoded(path: str) -> str:
    """As by `decodeURIComponent`: all of the escapes or, if one is malformed, none."""
    if "%" in path and not _STRAY_PERCENT.search(path):
        with suppress(UnicodeError):
            return os.path.normpath(unquote(path, errors="strict"))
    return path


def _without_at(path: str, host: Host) -> str:
    """A leading `@` is dropped, unless something on disk goes by that name."""
    rest = path[1:].lstrip("/\\")
    if not path.startswith("@") or not rest or _exists(_absolute(path, host), host):
        return path
    first = re.split(r"[/\\]", path)[0]
    return path if first != "@" and _exists(_absolute(first, host), host) else rest


def _edited_files(path: str, host: Host) -> list[str]:
    """`replace` searches the workspace for a file that is not where a relative path says, and decodes twice."""
    direct = _decoded(_absolute(path, host))
    if _exists(direct, host):
        real = host.files.resolve(direct)
        return [_decoded(real) if "%" in real else direct]
    roots = (host.cwd, *host.client.added_folders(host))
    found = {file for root in roots for file in _files_named(name_of(path), root, host)}
    ending = path.replace("\\", "/")
    return [_decoded(file) for file in sorted(found) if file.replace("\\", "/").endswith(ending)] or [direct]


def _files_named(name: str, root: str, host: Host) -> Iterator[str]:
    """All that the client's search may find, whether or not it is set to pass over what git ignores."""
    folders = deque([root])
    for _ in range(MAX_SEARCHED_FOLDERS):
        if not folders:
            return
        folder = folders.popleft()
        entries = host.files.entries(folder)
        folders += (child(folder, each) for each in sorted(entries) if entries[each] is Kind.FOLDER and each != ".git")
        if entries.get(name) is Kind.FILE:
            yield child(folder, name)
    pattern = ":(glob)**/" + re.sub(r"[\\*?\[]", r"\\\g<0>", name)
    names = host.git.names(root, "ls-files", "--cached", "--others", "--exclude-standard", "--", pattern)
    yield from (child(root, each) for each in names or ())


def _exists(path: str, host: Host) -> bool:
    return host.files.exists(host.files.resolve(path))
