"""Take credentials out of free text: known formats, and values that a label gives away.

A shell command needs more than that, and gets it from `hookd.analysis.redaction`.
"""

import re

from hookd.analysis.redaction.formats import find_secrets
from hookd.model.text import shorten

MASK = "[redacted]"
LOOKAHEAD = 1000

_PLAIN_WORD = re.compile(r"[\w./-]{0,12}")
_SECRET_NAME = (
    r"(?:secret|token|passw(?:or)?d|passphrase|[_-]pass\b|[_-]pwd\b|credential|[_-]key|apikey|auth(?!or\b|or_))"
)
_CALL = r"(?<= = )[A-Za-z_][\w.]*+\([\w., ]*+\);?(?!\S)"  # as in `password = read_password()`
_VALUE = rf"(?!{_CALL})" + r"""(?!\\?["']?\[redacted\]|"?\$[({A-Z]|<[<(])(?:"[^"\n]*+"|'[^'\n]*+'|["']?+[^\s"'&;|]++)"""

# Each pattern keeps its first group. Quantifiers are possessive or bounded, so that time stays linear.
_PATTERNS = [
    re.compile(pattern)
    for pattern in (
        r"(?i)((?:authorization|cookie)[\"']?: *+[\"']?+)(?!\$\w++[\"'])[^\"'\n]++",
        r"(?i)(\bbearer ++)[\w.~+/=-]{8,}+",
        r"(://[^\s:/@]{0,200}+:)[^\s/]{1,500}(?=@)",
        r"(https?://)[\w-]{20,200}+(?=@)",
        rf"(?i)({_SECRET_NAME}[\w-]{{0,30}}+\\?[\"']? ?= ?\\?){_VALUE}",
        rf"(?i)((?<![^\s\"'{{,])[\w-]{{0,40}}{_SECRET_NAME}[\w-]{{0,30}}+(?<!secrets)\\?[\"']?: ?\\?){_VALUE}",
        rf"(?i)((?<!\S)-[\w-]{{0,30}}{_SECRET_NAME}[\w-]{{0,10}}+(?<!-stdin)(?<!-file) ++)(?!-){_VALUE}",
        rf"(?i)((?:_secret_access_key|_session_token|_authToken) ++){_VALUE}",
        rf"((?<!\S)(?:-u ?|--user[ =])[\"']?+[^\s:]{{1,200}}+:){_VALUE}",
        rf"(\b(?:mysql\w*+|mariadb|sshpass|login)\b[^\n;|&]{{0,200}}? -p ?){_VALUE}",
        rf"(\bredis-cli\b[^\n;|&]{{0,200}}? -a ){_VALUE}",
        # A long run of both cases and digits is a key of some kind; a hash or a word is not.
        r"()(?<![A-Za-z0-9])(?=[a-zA-Z]*+\d)(?=[a-z\d]*+[A-Z])(?=[A-Z\d]*+[a-z])[A-Za-z0-9]{32,}+",
    )
]


def is_plain_word(text: str) -> bool:
    """Whether it is too short for a known format or a key, and has no room for a label. Most arguments are."""
    return bool(_PLAIN_WORD.fullmatch(text))


def redact(text: str) -> str:
    if is_plain_word(text):
        return text
    pieces, position = [], 0
    for _, start, end in find_secrets(text):
        pieces += [text[position:start], MASK]
        position = end
    text = "".join(pieces) + text[position:]
    for pattern in _PATTERNS:
        text = pattern.sub(_masked, text)
    return text


def _masked(found: re.Match[str]) -> str:
    return found[1] + MASK


def redact_start(text: str, limit: int) -> str:
    """The redacted start of a text, of at most `limit` characters. The rest of the text costs nothing."""
    if len(text) <= limit + LOOKAHEAD:
        return shorten(redact(text), limit)
    # A credential that the cut leaves unrecognisable lies in the part that is looked at and then dropped.
    return shorten(redact(text[: limit + LOOKAHEAD])[:-LOOKAHEAD] + "…", limit)
