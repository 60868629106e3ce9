"""The secrets in a project's `.env` files. Every call's output needs them, so the search is bounded and cached."""

import os
from collections.abc import Iterable
from contextlib import suppress
from itertools import islice
from time import monotonic

from msgspec import Struct

from hookd.analysis.redaction.dotenv import secret_values
from hookd.analysis.secret_files import MAX_BYTES_SEARCHED, Secret, secret_kind
from hookd.host import Host
from hookd.host.stamps import Stamp, is_settled, stamp_of
from hookd.model.caching import BoundedDict
from hookd.model.file_names import THIRD_PARTY_FOLDERS
from hookd.model.paths import child, is_within, upwards

MAX_FOLDERS = 300
MAX_ENTRIES_A_FOLDER = 1000
SEARCH_INTERVAL_SECONDS = 30


class _Listing(Struct, frozen=True):
    env_files: list[str]
    folders: list[str]


_listings = BoundedDict[str, tuple[Stamp, _Listing]](16 * MAX_FOLDERS)
_searches = BoundedDict[str, tuple[float, list[str]]](64)
_values = BoundedDict[str, tuple[Stamp, dict[str, str]]](1024)


def env_secrets(host: Host, touched: Iterable[str] = ()) -> dict[str, str]:
    """Each secret value with its variable's name. The `.env` files among `touched` count wherever they are."""
    project = host.project_of(host.cwd)
    near = [folder for folder in upwards(host.cwd) if is_within(folder, project)]
    paths = [path for folder in {*near, host.main_checkout(project)} for path in _listing(folder, host).env_files]
    paths += [*_search(project, host), *filter(_is_env_file, touched)]
    return {value: name for path in sorted(set(paths)) for value, name in _secrets_of(path, host).items()}


def secrets_of_projects(roots: Iterable[str], host: Host) -> set[str]:
    return {value for root in roots for value in env_secrets(host.at(root, host.budget))}


def _is_env_file(path: str) -> bool:
    return secret_kind(path, bytes) is Secret.SETTINGS


def _search(project: str, host: Host) -> list[str]:
    """The `.env` files in the folders that are nearest to the project's top."""
    expiry, found = _searches.get(project, (0.0, []))
    if monotonic() >= expiry:
        folders, found = [project], []
        for folder in islice(folders, MAX_FOLDERS):
            listing = _listing(folder, host)
            folders += listing.folders
            found += listing.env_files
        _searches[project] = (monotonic() + SEARCH_INTERVAL_SECONDS, found)
    return found


def _listing(folder: str, host: Host) -> _Listing:
    status = host.files.status(folder)
    if (cached := _listings.get(folder)) and cached[0] == stamp_of(status):
        return cached[1]
    may_cache, entries = is_settled(status), []
    with suppress(OSError), os.scandir(folder) as scan:
        entries = list(islice(scan, MAX_ENTRIES_A_FOLDER))
    folders = {entry.name for entry in entries if entry.is_dir(follow_symlinks=False)}
    names = {entry.name for entry in entries if "env" in entry.name or entry.name.startswith(".")}
    if len(entries) == MAX_ENTRIES_A_FOLDER:
        names |= {".env", ".env.local"}
    listing = _Listing(
        [child(folder, name) for name in names - folders if _is_env_file(f"/{name}")],
        [child(folder, name) for name in sorted(folders - THIRD_PARTY_FOLDERS)],
    )
    if may_cache:
        _listings[folder] = (stamp_of(status), listing)
    return listing


def _secrets_of(path: str, host: Host) -> dict[str, str]:
    path = host.files.resolve(path)
    status = host.files.status(path)
    if (cached := _values.get(path)) and cached[0] == stamp_of(status):
        return cached[1]
    may_cache = is_settled(status)
    content = host.files.read_start(path, MAX_BYTES_SEARCHED) or b""
    host.budget.before_processing(len(content))
    values = secret_values(content.decode(errors="replace"))
    if may_cache:
        _values[path] = (stamp_of(status), values)
    return values
