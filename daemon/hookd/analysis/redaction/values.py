"""Masking inside one word, whose quotes are already removed."""

import re

from hookd.analysis.redaction.formats import find_secrets
from hookd.analysis.redaction.programs import table
from hookd.analysis.redaction.text import MASK, is_plain_word
from hookd.model.effects import HOLE

MAX_HARMLESS_LENGTH = 3
MAX_NAME_LENGTH = 80

_SECRET_NAME = re.compile(
    r"secret|token|passw|passphrase|passcode|credential|apikey|auth(?!or(?!iz))|cookie|bearer"
    r"|(?:pass|pwd|keys?|(?<![a-z])(?:pw|pat|pin|otp|psk|sig|creds?))(?![a-z])",
    re.IGNORECASE,
)
_NAMES_A_PLACE = re.compile(r"(?:file|path|dir|stdin|name)$", re.IGNORECASE)
_REFERENCE = rf"\$\w++|\$\{{\w++\}}|\$[?!@#*$]|[$<]\(…\)|{HOLE}|{re.escape(MASK)}"
_ONLY_REFERENCES = re.compile(rf"(?:{_REFERENCE}|%s|\\n|\s)*+")
_NUMBER = re.compile(r"[-+v]?\d{1,5}(?:[.:,-]\d{1,5}){0,5}[a-zA-Z%]{0,3}")
_EXTENSIONS = (
    "txt|md|json|jsonl|ya?ml|toml|ini|cfg|conf|xml|html|css|csv|log|lock|sql|db|sqlite3?|sh|py|go|rs|rb|[cm]?[jt]sx?"
    "|java|jar|c|h|cpp|php|tf|zip|tar|t?gz|7z|png|jpg|svg|pdf|pem|crt|key|env|out|bak|example|com|org|net|io"
)
_PATH = re.compile(
    rf"@?(?:(?:\.{{0,2}}|~|{_REFERENCE})/(?:[\w./*@-]|{_REFERENCE})*+|[\w./*-]+\.(?:{_EXTENSIONS})"
    rf"|[a-z_.][a-z\d_.-]*+/[a-z\d_./*-]*+|\.[a-z.]++|{HOLE})"
)
_NAME = re.compile(r"[\w./@*-]*+(?:,[\w.]++){2,}+|[\w./@*-]++(?::\d{1,5})?")
_PAIR = re.compile(r"([\w.\[\]:/@-]{1,80}?\+?=)(.*)", re.DOTALL)
_HEADER = re.compile(r"([A-Za-z][\w-]{0,60}+: ?)(?!/)(.+)", re.DOTALL)
_HARMLESS_HEADERS = ("accept:", "content-type:", "user-agent:")
_URL_START = re.compile(r"[a-zA-Z][\w+.:-]{0,30}://")
_URL = re.compile(r"(?<=://)[^\s\"'`]++")
_HOST = re.compile(rf"(?:[\w.${{}}{HOLE}…-]*+|\[[\da-f:]++\])(?::(?:\d{{1,5}}|\$\{{?\w++\}}?|{HOLE}))?")
_PARAMETER = re.compile(r"([?&;#](?:[^=?&;#]*+=)?)([^&;#]*+)")
_LONG_RUN = re.compile(r"[A-Za-z0-9]{16,}+")
_RUN = re.compile(r"[A-Za-z0-9]{10,}+")
_WORD = re.compile(r"[A-Za-z][a-z]{1,13}|[A-Z]{2,14}")
_WORDS_IN_A_NAME = re.compile(r"[A-Z]?[a-z]{2,}+")
_VOWEL = re.compile(r"(?i)^(?!.*[^aeiouy]{5}).*[aeiouy]")
_LABELLED = re.compile(r"(?<![\w-])([\w-]++)(\\?[\"']? ?(?::?=|:) ?)(?=[^\s=:])")
_PASSWORD_IN_PROSE = re.compile(r"(?i)(\b(?:pass(?:word|phrase)(?: is| to)?|(?:token|key|secret) is|bearer) )(\S++)")
_PASSWORD_BEFORE_HOST = re.compile(r"(?<![\w.-])([\w.-]++:)([^\s@/]{1,200}+)(?=@\w)")
_LITERAL = re.compile(r"""(['"`]|\$\$)((?:\\.|(?!\1)[^\\])*+)(\1|\\?\Z)(?=(\s?:)?)""", re.DOTALL)
_SQL = re.compile(
    r"\s*+(?:select|insert|update|delete|create|alter|drop|truncate|grant|set|pragma|show|begin)\s+\S", re.IGNORECASE
)
_SQL_PASSWORD = re.compile(r"""(?i)(\b(?:identified by|password)\s++)(?![='"(]|N')([^\s;]++)""")


def is_secret_name(name: str) -> bool:
    """Whether an option, variable or key says that its value is a credential."""
    return bool(_SECRET_NAME.search(name)) and not _NAMES_A_PLACE.search(name)


def is_harmless(value: str) -> bool:
    known = table().words
    if len(value) <= MAX_HARMLESS_LENGTH or value.lower() in known:
        return True
    parts = re.split(r"[-_:, ]", value.lower())  # as in `db:migrate:fresh`
    if any(part in known for part in parts) and all(len(part) <= 2 or part in known for part in parts):
        return not is_secret_name(value)
    return bool(_NUMBER.fullmatch(value) or _ONLY_REFERENCES.fullmatch(value) or is_path(value))


def is_path(value: str) -> bool:
    return bool(_PATH.fullmatch(value))


def is_sql(value: str) -> bool:
    return bool(_SQL.match(value))


def is_word(value: str) -> bool:
    """Whether it reads as one plain word, such as `postgres`."""
    return bool(_WORD.fullmatch(value) and _VOWEL.search(value))


def has_random_run(value: str) -> bool:
    """Whether a part of it looks generated, unlike any part of `npm_package_devDependencies_i18next`."""
    runs = _RUN.findall(value)
    return any(_looks_random(run) and not (run.isalpha() and is_word(run.lower())) for run in runs)


def _looks_random(run: str) -> bool:
    """Whether a run of letters and digits looks like a key or a hash, unlike `TestReadsTwoFiles2`."""
    words = [word for word in _WORDS_IN_A_NAME.findall(run) if _VOWEL.search(word) and len(word) < 16]
    return sum(map(len, words)) < 0.7 * len(run) or sum(map(str.isdigit, run)) > 3


class Masker:
    """Each method returns its text as it may be stored, and notes what it took out."""

    def __init__(self) -> None:
        self.secrets: set[str] = set()  # masked values whose place says that they are credentials
        self.uncertain_values: set[str] = set()  # masked only because they are not known to be harmless

    def secret(self, value: str) -> str:
        if _ONLY_REFERENCES.fullmatch(value):
            return value
        self.secrets.add(value)
        return MASK

    def uncertain(self, value: str) -> str:
        """Mask a value that could be anything. Only the harmless parts of its structure stay."""
        if is_harmless(value) or _URL_START.match(value):
            return self.text(value)
        if is_sql(value) or value.lstrip().startswith(("{", "[")):
            return self.code(value)
        if _PAIR.fullmatch(value) and not value.endswith("="):
            return self.word(value)
        if value.lower().startswith(_HARMLESS_HEADERS):
            return self.text(value)
        if (header := _HEADER.fullmatch(value)) and (" " in header[1] or "-" in header[1]):
            return header[1] + (self.secret if is_secret_name(header[1]) else self.uncertain_whole)(header[2])
        self.uncertain_values.add(value)
        return MASK

    def named(self, name: str, value: str) -> str:
        """Mask the value of a variable, key, header or option, going by its name."""
        is_switch = value.lower() in ("0", "1", "true", "false")
        return self.secret(value) if is_secret_name(name.rstrip("=: ")) and not is_switch else self.uncertain(value)

    def name(self, value: str) -> str:
        """Mask the value of an option that takes a name. A name stays, but `user:password` is not one."""
        return self.text(value) if len(value) <= MAX_NAME_LENGTH and _NAME.fullmatch(value) else self.uncertain(value)

    def word(self, value: str) -> str:
        """Keep a word, but mask the value if it is `key=value`."""
        if "=" not in value or _URL_START.match(value) or not (pair := _PAIR.fullmatch(value)):
            return self.text(value)
        key, rest = pair.groups()
        if "=" in rest and not _URL_START.match(rest) and not is_secret_name(key[:-1]):
            self.uncertain_values.add(rest)  # a form or a connection string
            return self.text(key) + MASK
        return self.text(key) + self.named(key, rest)

    def text(self, value: str) -> str:
        """Keep prose, a pattern or a path, but mask the parts that are recognisably credentials."""
        if len(value) <= MAX_HARMLESS_LENGTH or is_plain_word(value):
            return value
        for _, start, end in reversed(list(find_secrets(value))):
            value = value[:start] + self.secret(value[start:end]) + value[end:]
        value = _PASSWORD_BEFORE_HOST.sub(lambda found: found[1] + self.secret(found[2]), self.urls(value))
        value = _PASSWORD_IN_PROSE.sub(lambda found: found[1] + self.uncertain_whole(found[2]), value)
        value = "\n".join(map(self._after_label, value.split("\n")))
        return _LONG_RUN.sub(self._unless_a_name, value)

    def code(self, source: str) -> str:
        """Mask the string literals in a program, a query or JSON."""
        pieces, position = [], 0
        for literal in _LITERAL.finditer(source):
            opening, value, closing, colon = literal.groups()
            before = source[position : literal.start()]
            if colon and before.rstrip().endswith(("{", ",")) and value.replace("-", "_").isidentifier():
                continue
            is_labelled = is_secret_name(" ".join(re.findall(r"\w+", before[-40:])[-1:]))
            masked = self.secret(value) if is_labelled else self._literal(value)
            pieces += [self._between_literals(before), opening, masked, closing]
            position = literal.end()
        return "".join(pieces) + self._between_literals(source[position:])

    def urls(self, text: str) -> str:
        return _URL.sub(lambda found: self._url(found[0]), text)

    def uncertain_whole(self, value: str) -> str:
        """Mask all of a value unless it is harmless."""
        if is_harmless(value):
            return _LONG_RUN.sub(self._unless_a_name, value)
        self.uncertain_values.add(value)
        return MASK

    def _literal(self, value: str) -> str:
        return self.text(self.uncertain_whole(value) if not _URL_START.match(value) else value)

    def _between_literals(self, code: str) -> str:
        code = _SQL_PASSWORD.sub(lambda found: found[1] + self.uncertain_whole(found[2]), code)
        return "\n".join(map(self.text, code.split("\n"))) if code.strip()[-1:] not in ":=" else self._label(code)

    def _label(self, code: str) -> str:
        """Code that ends by naming the literal that follows it."""
        name = code.rstrip(":= ")
        return self.text(name) + code[len(name) :]

    def _after_label(self, line: str) -> str:
        """Mask what follows a label such as `password:`, up to the end of the line."""
        for label in _LABELLED.finditer(line):
            is_variable = label[1].isupper() and label[2] == "="
            rest = line[label.end() :]
            if not rest.startswith(MASK) and (is_secret_name(label[1]) or is_variable):
                masked = self.uncertain_whole(rest) if not is_secret_name(label[1]) else self.secret(rest)
                if masked != rest:
                    return line[: label.end()] + masked
        return line

    def _url(self, url: str) -> str:
        """Mask what follows `://`. A password may hold `/`, and a URL that was cut short may have lost its `@`."""
        login, at, place = url.rpartition("@")
        authority = re.split(r"[/?#;]", url, maxsplit=1)[0]
        if not at or ("@" not in authority and ":" not in authority):
            login, at, place = "", "", url
        user, colon, password = login.partition(":")
        login = user + colon + self.secret(password) if password else self.uncertain_whole(user) + colon
        host = re.split(r"[/?#;]", place, maxsplit=1)[0]
        if not _HOST.fullmatch(host) and ":" in host:
            user, _, password = place.partition(":")
            return f"{login}{at}{user}:{self.secret(password)}"
        return login + at + _PARAMETER.sub(lambda found: found[1] + self.uncertain_whole(found[2]), place)

    def _unless_a_name(self, run: re.Match[str]) -> str:
        if not _looks_random(run[0]):
            return run[0]
        self.uncertain_values.add(run[0])
        return MASK
