"""The package as it lies on disk, which may be newer than the code that is running."""

import hashlib
import os
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path

import msgspec

from hookd_shim.dialects import FILE_NAME, Dialect


def folder_of(package: str) -> Path:
    spec = find_spec(package)
    assert spec and spec.origin, f"{package} is part of the distribution"
    return Path(spec.origin).parent


HOOKD = folder_of("hookd")
SHIM = folder_of("hookd_shim")
SOURCE_FOLDERS = (HOOKD, SHIM, folder_of("hookd_policies"))


def version() -> str:
    from importlib import metadata  # slow to import, and most commands only want the paths here

    try:
        return metadata.version("hookd")
    except metadata.PackageNotFoundError:
        return "unknown"


def build() -> str:
    """A name for this copy of the code, which changes with any of its files."""
    digest = hashlib.sha256(version().encode())
    for path in sorted(path for folder in SOURCE_FOLDERS for path in _sources(folder)):
        status = os.stat(path)
        digest.update(b"%b %d %d\n" % (os.fsencode(path), status.st_size, status.st_mtime_ns))
    return digest.hexdigest()[:12]


def _sources(top: Path) -> Iterator[str]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = set(subfolders) - {"__pycache__"}
        yield from (f"{folder}/{name}" for name in names if name.endswith(".py"))


def shim_copy(folder: str, dialects: Mapping[str, Dialect]) -> dict[Path, bytes]:
    """The files that make up a copy of this shim in `folder`."""
    files = {file.name: file.read_bytes() for file in sorted(SHIM.glob("*.py"))}
    files[FILE_NAME] = msgspec.json.format(msgspec.json.encode(dialects)) + b"\n"
    return {Path(folder, SHIM.name, name): content for name, content in files.items()}
