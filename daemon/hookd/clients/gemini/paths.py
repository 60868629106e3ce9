"""The file that a tool will act on. A hook gets the path as the model spelled it, and the client works on it later."""

import glob
import os
import re
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote

from hookd.host import Host
from hookd.host.files import Kind
from hookd.model.paths import child, name_of

MAX_SEARCHED_FOLDERS = 50  # as in the client

_STRAY_PERCENT = re.compile("%(?![0-9A-Fa-f]{2})|%00")


def file_at(path: str, host: Host) -> str:
    """Where a file tool looks."""
    return folder_at(_without_at(path, host), host)


def folder_at(path: str, host: Host) -> str:
    """Where a search looks."""
    return _decoded(_absolute(path, host))


def decoded_again(path: str, host: Host) -> str:
    """Where the client writes, once it has settled on `path`: it follows the links, and decodes what they lead to."""
    real = host.files.resolve(path)
    return path if _decoded(real) == real else _decoded(real)


def files_to_edit(path: str, host: Host) -> list[str]:
    """`replace` searches the workspace for a file that is not where a relative path says. All that it may find."""
    direct = file_at(path, host)
    if path.startswith("/"):
        return [direct]
    if _exists(direct, host):
        return [decoded_again(direct, host)]
    ending = _without_at(path, host)
    roots = (host.cwd, *host.client.added_folders(host))
    found = {file for root in roots for file in _files_named(name_of(ending), root, host) if _ends_with(file, ending)}
    return list(map(_decoded, sorted(found))) or [direct]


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


def _files_named(name: str, root: str, host: Host) -> Iterator[str]:
    """The client looks in the nearest folders only. It gets further where it passes over those that git ignores."""
    folders = deque([root])
    for _ in range(MAX_SEARCHED_FOLDERS):
        if not folders:
            return
        folder = folders.popleft()
        entries = host.files.entries(folder)
        folders += (child(folder, each) for each in sorted(entries) if entries[each] is Kind.FOLDER and each != ".git")
        if entries.get(name) is Kind.FILE:
            yield child(folder, name)
    names = host.git.names(root, "ls-files", "-co", "--exclude-standard", "--", f":(glob)**/{glob.escape(name)}")
    yield from (child(root, each) for each in names or ())


def _ends_with(file: str, ending: str) -> bool:
    return file.replace("\\", "/").endswith(ending.replace("\\", "/"))


def _exists(path: str, host: Host) -> bool:
    return host.files.exists(host.files.resolve(path))
