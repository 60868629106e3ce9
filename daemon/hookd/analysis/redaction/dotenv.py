"""Which values in the text of a `.env` file are secrets."""

import json
import re
from collections.abc import Iterator
from urllib.parse import quote, unquote

from hookd.analysis.redaction.formats import PRIVATE_KEY, find_candidates
from hookd.analysis.redaction.values import has_random_run, is_path, is_secret_name, is_word

MIN_SECRET_LENGTH = 8
MAX_SECRET_LENGTH = 4096
MIN_UNNAMED_LENGTH = 20  # of a value that only its looks give away

# A line that is commented out counts, since it often holds the key for production.
_ASSIGNMENT = re.compile(
    r"""^[ \t\ufeff]*+(?:(\#)[ \t#]*+)?(?:export[ \t]++)?([A-Za-z_][\w.-]*+)[ \t]*+(?:=|:[ ])[ \t]*+
    (?:"((?:\\.|[^"\\]|(?(1)(?!)|\\\n))*+)"|'([^']*+)'|`([^`]*+)`|(.*+))""",
    re.MULTILINE | re.VERBOSE,
)
_COMMENT = re.compile(r"(?:^|\s)#.*")
_URL_PASSWORD = re.compile(r"://[^\s:/@]*+:(\S+)@")
_PARAMETER = re.compile(r"(?:^|[?&; ])(\w++)=([^&;\s=][^&;\s]*+)")
_RUN = re.compile(r"[\w+=-]++")
_REFERENCE = re.compile(r"\$[A-Z_][A-Z\d_]*+|.*\$[{(].*")
_NAMES_A_SETTING = re.compile(
    r"(?i)(?:^|[_.-])(?:id|user|email|host|domain|issuer|audience|region|bucket|ttl|timeout|expir\w+|lifetime|length"
    r"|type|mode|method|provider|algorithm|header|prefix|scopes?|version|sha|commit|digest|tag|image|arn|model|public_key)$"
)


def secret_values(text: str) -> dict[str, str]:
    """Each secret, in the spellings that programs print it in, with the name of its variable."""
    found: dict[str, str] = {}
    for assignment in _ASSIGNMENT.finditer(text):
        is_comment, name, double, single, backtick, bare = assignment.groups()
        value = double or single or backtick or _COMMENT.sub("", bare or "").strip()
        if is_comment and bare and " " in value:
            continue  # prose
        for secret in filter(_is_worth_masking, _secrets_in(name, value)):
            spellings = (secret, unquote(secret), quote(secret, safe="", errors="replace"), json.dumps(secret)[1:-1])
            unescaped = re.sub(r"""\\(["\\$])""", r"\1", secret)
            found |= dict.fromkeys(filter(_is_worth_masking, (*spellings, unescaped)), name)
    return found


def _secrets_in(name: str, value: str) -> Iterator[str]:
    if any(kind == PRIVATE_KEY for kind, _, _ in find_candidates(value)):
        yield from re.findall(r"[A-Za-z0-9+/=]{40,}+", value.replace("\\n", "\n"))
    elif "://" in value or len(_PARAMETER.findall(value)) > 1:  # a connection string, of which the rest stays
        yield from _URL_PASSWORD.findall(value)
        yield from (inner for key, inner in _PARAMETER.findall(value) if is_secret_name(key))
        if is_secret_name(name) or re.search("(?i)hook|dsn", name):
            yield from (run for run in _RUN.findall(value.partition("?")[0]) if _looks_like_key(run))
    elif _NAMES_A_SETTING.search(name) or (is_path(value) and ("." in value or not has_random_run(value))):
        return
    elif is_secret_name(name) or re.search("(?i)salt|pepper|mnemonic", name) or _looks_like_key(value):
        yield from value.splitlines()


def _looks_like_key(value: str) -> bool:
    return len(value) >= MIN_UNNAMED_LENGTH and not re.search(r"[^\w+/=-]", value) and has_random_run(value)


def _is_worth_masking(value: str) -> bool:
    is_plain = is_word(value) or _REFERENCE.fullmatch(value)
    return MIN_SECRET_LENGTH <= len(value) <= MAX_SECRET_LENGTH and not is_plain
