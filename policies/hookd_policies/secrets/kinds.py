"""Which files on the disk hold secrets."""

from hookd.analysis.secret_files import MAX_BYTES_SEARCHED, Secret, secret_kind
from hookd.api import Call


def secret_in(path: str, alias: str | None, call: Call) -> Secret | None:
    for name in filter(None, (path, alias)):
        if secret := secret_kind(name, lambda: _start_of(path, call)):
            return None if secret is Secret.SETTINGS and call.host.files.is_folder(path) else secret
    return None


def is_copy_store(path: str, call: Call) -> bool:
    """Whether the path is in hookd's store of copies, where `.env` files and keys have other names."""
    if "/hookd" not in path:
        return False
    state = call.host.resolve(call.host.places.state, "/")
    return path == state or f"{path}/".startswith((f"{state}/copies/", f"{state}/journal/"))


def _start_of(path: str, call: Call) -> bytes:
    return call.host.files.read_start(path, MAX_BYTES_SEARCHED) or b""
