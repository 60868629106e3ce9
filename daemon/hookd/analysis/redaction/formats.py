"""Credentials that can be told by their own format, in any text. Nothing here knows of commands."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import re2

PRIVATE_KEY = "private-key"
KNOWN_VALUE = "known-value"

# Both `re` and RE2 take these. RE2 reads a text once, however many patterns there are.
FORMATS = {
    PRIVATE_KEY: r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY",
    "github-token": r"(?:gh[pousr]_|github_pat_)[\w-]{16,}",
    "gitlab-token": r"gl(?:pat|rt|dt|ptt)-[\w-]{16,}",
    "slack-token": r"(?:xox[a-z]|xapp)-[\w-]{16,}|hooks\.slack\.com/services/[\w/]{32,}",
    "api-key": r"(?:[sr]k[-_]|whsec_|gsk_|xai-|pplx-|lin_api_|ntn_|shp(?:at|ss|ca)_|sntry[su]_|PMAK-)[\w-]{16,}",
    "registry-token": r"(?:npm_|pypi-|hf_|rubygems_|dckr_pat_)[\w-]{16,}",
    "google-key": r"(?:AIza|ya29\.(?:c\.)?|GOCSPX-)[\w-]{16,}",
    "cloud-token": r"(?:do[opr]_v1_|sbp_|sb_secret_|pscale_(?:tkn|pw)_|nfp_|glsa_|tskey-|hv[sb]\.)[\w-]{20,}",
    "sendgrid-key": r"SG\.[\w-]{20,}\.[\w-]{20,}",
    "age-key": r"AGE-SECRET-KEY-1[A-Z0-9]{20,}",
    "aws-key-id": r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "jwt": r"eyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*",
}
_KINDS = dict(enumerate(FORMATS, start=1))
# A token starts a word, or follows an escape that ends like one: `\n`, a terminal's colour or `%3D`.
_ESCAPE = r"\\[nrt]|\x1b\[[\d;]*[mK]|%[0-9A-F]{2}"
_ONE_FORMAT = re.compile(f"(?:{_ESCAPE})?(?:{'|'.join(f'({pattern})' for pattern in FORMATS.values())})")
_KEY_END = re.compile(r"-----END [A-Z0-9 ]{0,40}-----|\Z")


def find_secrets(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of whatever may be a credential, in order. A key with no last line takes the rest."""
    position = 0
    for kind, start, end in find_candidates(text):
        if start >= position:
            last_line = _KEY_END.search(text, end) if kind == PRIVATE_KEY else None
            position = last_line.end() if last_line else end
            yield kind, start, position


def find_candidates(text: str, values: frozenset[str] = frozenset()) -> Iterator[tuple[str, int, int]]:
    """The same for tokens, the headers of private keys, and `values`."""
    for found in _scanner(values).finditer(_one_byte_each(text)):
        start, end = found.span()
        token = _ONE_FORMAT.fullmatch(text, start, end)
        if token and token.lastindex and text[start:end] not in values:
            yield _KINDS[token.lastindex], token.start(token.lastindex), end
        else:
            yield KNOWN_VALUE, start, end


@lru_cache(maxsize=16)
def _scanner(values: frozenset[str]) -> Any:
    """It has no groups, which would slow RE2 down at each match."""
    header, *tokens = FORMATS.values()
    formats = rf"{header}|(?:\b|{_ESCAPE})(?:{'|'.join(tokens)})".encode()
    pattern = b"|".join([formats, *(re2.escape(_one_byte_each(value)) for value in values)])
    options = re2.Options()
    options.longest_match = True
    options.log_errors = False  # its messages quote the pattern
    return re2.compile(pattern, options)


def _one_byte_each(text: str) -> bytes:
    """So that a match's offsets hold for the text too."""
    return text.encode("ascii", errors="replace")
