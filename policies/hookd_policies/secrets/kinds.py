"""Which files on the disk hold secrets."""

import re

from hookd.analysis.secret_files import MAX_BYTES_SEARCHED, TOKEN, Secret, secret_kind
from hookd.api import Call

_KEY_OR_LOGIN = re.compile(rb"""_(?:KEY|PASS|PWD) ?= ?["']?[^\s"'$]{8}|://[^\s:/@]+:[^\s@$]{8,200}@""")


def secret_in(path: str, alias: str | None, call: Call) -> Secret | None:
    for name in filter(None, (path, alias)):
        if secret := secret_kind(name, lambda: _start_of(path, call)):
            return None if secret is Secret.SETTINGS and call.host.files.is_folder(path) else secret
    return None


def holds_live_secret(path: str, call: Call) -> bool:
    """Like `secret_in`, but a `.env` file counts only if something in it looks like a token or a password."""
    secret = secret_in(path, None, call)
    if secret is not Secret.SETTINGS:
        return secret is not None
    content = _start_of(path, call)
    return bool(TOKEN.search(content) or _KEY_OR_LOGIN.search(content))


def is_protected(path: str, call: Call) -> bool:
    return call.covers(path) and not call.was_created(path) and not call.zones.is_disposable(path)


def has_content(path: str, call: Call) -> bool:
    return call.host.files.read_start(path, 1) not in (b"", None)


def is_copy_store(path: str, call: Call) -> bool:
    """Whether the path is in hookd's store of copies, where `.env` files and keys have other names."""
    if "/hookd" not in path:
        return False
    state = call.host.resolve(call.host.places.state, "/")
    return path == state or f"{path}/".startswith((f"{state}/copies/", f"{state}/journal/"))


def _start_of(path: str, call: Call) -> bytes:
    return call.host.files.read_start(path, MAX_BYTES_SEARCHED) or b""
