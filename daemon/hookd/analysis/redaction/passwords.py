"""Passwords that a file spells out. They can look like any word, so only their place gives them away.

A patch leaves out a file for one of these, so code that merely handles a password must not count.
"""

import re
from collections.abc import Iterator

from hookd.analysis.redaction.values import has_random_run, is_path
from hookd.analysis.source_names import has_source_name
from hookd.model.text import words_of

MIN_LENGTH = 4
MAX_LENGTH = 200

# In other source files, a value without quotes is an expression or a type.
_BARE_VALUES = (".yaml", ".yml", ".ini", ".cfg", ".txt", ".md", ".sh", ".bash", ".zsh", ".mk", "Dockerfile", "Makefile")
_TRANSLATIONS = re.compile(r"/(?:locales?|i18n|l10n|lang|translations)/")

_MENTION = re.compile(r"(?i)pass|pwd|secret|token|key|identified|://")
_SECRET_NAME = re.compile(
    r"(?i)(?:passw(?:or)?d|passphrase|passcode|secret|requirepass|pgpass|(?<![a-z])pass|[_.-]pwd"
    r"|(?:api|access|secret|private|signing|encryption)[_.-]?key|(?:api|access|auth|refresh|bot)[_.-]?token)\d*\Z"
)
_ABOUT_A_SECRET = frozenset({"is", "has", "use", "show", "ask", "require", "forgot", "reset", "change", "existing"})
_NAME = r"(?<![\w.-])(?P<name>[\w.-]{1,80}+)"
_STRING = r"""(?P<quote>["'`])(?P<value>(?:\\.|(?!(?P=quote))[^\\]){1,200}+)(?P=quote)"""
_QUOTED = (
    re.compile(rf"""{_NAME}["']?\]?(?:: ?[\w&]{{1,20}}+(?= ?=)| string)?\s*+(?::=|=>|[=:])\s*+b?{_STRING}"""),
    re.compile(rf"""\b(?:define|[sS]etenv|getenv|get|fetch|setdefault)\(["']{_NAME}["'], ?{_STRING}"""),
    re.compile(rf"(?i)(?P<name>\bpassword|\bidentified by) {_STRING}"),
    re.compile(r"<(?P<name>[\w.-]{1,80}+)>(?P<value>[^<>]{1,200}+)</"),
)
_BARE = (
    re.compile(rf"""^[\s#;-]*+{_NAME}(?:\s*+:=?|\s++\??=)\s*+(?P<value>[^\s"'`]\S*+(?: [^\s#;]\S*+)*+)"""),
    re.compile(rf"""{_NAME}=(?P<value>[^\s"'`;&]++)"""),
    re.compile(rf"""^\s*+(?:ENV )?{_NAME}\s++(?P<value>[^\s"'`=:]++)\s*+$"""),
)
_IN_URL = re.compile(r"://[^\s:/@]{0,100}+:([^\s/@]{1,200}+)@")
# A keyword, a type, a placeholder, a reference to a value elsewhere, or a label such as "Enter your password".
_NO_VALUE = re.compile(
    r"(?i)(?:true|false|null|none|nil|undefined|required|optional|str|string|boolean|[x*.]+|pass|passw(?:or)?d|secret)\Z"
    r"|\w+://|[$%<{\[(!*&|>]|.*(?:[$#]\{|\{\{|\$\(|\w\(.*\))|(?=.*\s).*(?:pass|secret|token|key)"
)
_VARIABLE_NAME = re.compile(r"[A-Z]+(?:_[A-Z]+)+")


def passwords_in(text: str, path: str) -> set[str]:
    """Such as `sunshine`, in `password: sunshine` or `DB_PASSWORD = "sunshine"`. `text` is from the file at `path`."""
    if _TRANSLATIONS.search(path):
        return set()
    takes_bare_values = path.endswith(_BARE_VALUES) or not has_source_name(path)
    lines = filter(_MENTION.search, text.splitlines())
    return {value for line in lines for value in _values_in(line, takes_bare_values) if _is_literal(value)}


def _values_in(line: str, takes_bare_values: bool) -> Iterator[str]:
    yield from _IN_URL.findall(line)
    for pattern in (*_QUOTED, *_BARE) if takes_bare_values else _QUOTED:
        for found in pattern.finditer(line):
            if _names_secret(found["name"], found["value"]):
                yield found["value"]


def _names_secret(name: str, value: str) -> bool:
    """`token` alone is as often a parser's, so its value has to look generated."""
    if value.replace("-", "_").lower() == name.lower():  # a constant
        return False
    if name.lower().endswith("token") and has_random_run(value):
        return True
    is_secret = _SECRET_NAME.search(name) or name.lower() == "identified by"
    return bool(is_secret) and _ABOUT_A_SECRET.isdisjoint(words_of(name)[:1])


def _is_literal(value: str) -> bool:
    if not MIN_LENGTH <= len(value) <= MAX_LENGTH:
        return False
    return not (_NO_VALUE.match(value) or _VARIABLE_NAME.fullmatch(value) or is_path(value))
