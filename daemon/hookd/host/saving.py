"""Writing files so that no reader sees half of one."""

import os
import tempfile
from pathlib import Path


def make_private_folder(path: str) -> None:
    os.makedirs(path, mode=0o700, exist_ok=True)
    os.chmod(path, 0o700)


def write_atomically(path: str | Path, content: bytes, mode: int | None = None) -> None:
    """Replace the file behind `path`. Without `mode` it keeps its own, and a new file is private."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    if mode is None:
        mode = target.stat().st_mode & 0o7777 if target.exists() else 0o600
    descriptor, draft = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with open(descriptor, "wb") as file:
            file.write(content)
            os.fchmod(descriptor, mode)
        os.replace(draft, target)
    except BaseException:
        os.unlink(draft)
        raise
