"""The host that a URL leads to."""

import re
from urllib.parse import unquote

from hookd.model.effects import HOLE

MAX_HOST_CHARACTERS = 1024

_SCHEME = re.compile(rf"(?:[a-z{HOLE}][a-z\d+.{HOLE}-]*:(?=/)|https?:)?/*", re.IGNORECASE)
_AUTHORITY = re.compile(r"[^/?#]*")
_LOOPBACK = re.compile(
    r"(?:.+\.)?localhost(?:\.localstack\.cloud)?|127(?:\.\d+){1,3}|0\.0\.0\.0|::1?|host\.docker\.internal"
)
_BLANKS = dict.fromkeys(map(ord, "\t\n\r"))


def host_of(url: str, *, as_browser: bool = True) -> str:
    """The URL's host, in the form of `plain_host`.

    A browser takes a backslash for a slash; curl lets one stand in a user's name.
    """
    url = url.translate(_BLANKS).strip()
    if as_browser:
        url = url.replace("\\", "/")
    authority = _AUTHORITY.findall(_SCHEME.sub("", url, count=1))[0].rpartition("@")[2]
    host = authority[1:].partition("]")[0] if authority.startswith("[") else authority.partition(":")[0]
    return plain_host(unquote(host))


def is_loopback(host: str) -> bool:
    """Whether a host, in the form of `plain_host`, is this machine."""
    return bool(_LOOPBACK.fullmatch(host))


def plain_host(host: str) -> str:
    """Lower case, with no final dot, and with international labels in their `xn--` form. A HOLE stays."""
    host = host[-MAX_HOST_CHARACTERS:]
    if not host.replace(HOLE, "").isascii():
        import idna

        try:
            host = HOLE.join(idna.uts46_remap(part, std3_rules=False) for part in host.split(HOLE))
        except idna.IDNAError:
            return ""  # no client accepts it either
    return ".".join(map(_ascii_label, host.lower().rstrip(".").split(".")))


def _ascii_label(label: str) -> str:
    return label if label.isascii() or HOLE in label else "xn--" + label.encode("punycode").decode()
