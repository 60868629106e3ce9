"""Take credentials out of one line of a file, which may be code, settings or a shell script."""

import re

from hookd.analysis.redaction.quotes import shape_of
from hookd.analysis.redaction.text import LOOKAHEAD, MASK, redact_start
from hookd.analysis.redaction.values import Masker, is_harmless, is_secret_name

_SCRIPT_NAME = re.compile(r"(?:\.(?:sh|bash|zsh|mk)|/(?:Makefile|[Jj]ustfile|\.(?:bashrc|zshrc|profile)))$")
_SHEBANG = re.compile(rb"#![^\n]{0,80}\b(?:ba|da|z)?sh\b")
_URL = re.compile(r"\w{2,10}://[^\s\"'`]++")
_VARIABLE = re.compile(r"\b([A-Z][A-Z\d_]*+)=[^\s\"'`$\[(][^\s\"'`]{3,}+")
_SQL_PASSWORD = re.compile(r"(?i)(\b(?:identified by|password) ++')[^']++")
_NAME = re.compile(r"[A-Za-z_][\w-]*+")
_LITERAL = re.compile(r"""(["'`>])((?<=>)[^<>\s]++(?=</)|(?<!>)(?:\\.|(?!\1)[^\\])*+)(\1|</)""")
# A whole line of settings, as in `db.password   = hunter2`.
_SETTING = re.compile(r"([\s#;-]*+(?:(?:export|ENV|ARG|set) )?([\w.-]++)\s*+[:?]?[=:]\s*+)([^\s\"'`(){}\[\]]++)\s*+")


def holds_commands(path: str, content: bytes) -> bool:
    return bool(_SCRIPT_NAME.search(path) or _SHEBANG.match(content))


def redact_line(line: str, limit: int, *, is_command: bool = False) -> str:
    """Its start, of about `limit` characters. Beyond `redact`, strings after a name such as `password` are masked."""
    if is_command:
        shape = shape_of(line := line[: limit + LOOKAHEAD + 1])
        speaks_of_secrets = any(map(is_secret_name, _NAME.findall(line)))
        secrets = shape.secrets | shape.uncertain_values if speaks_of_secrets else shape.secrets
        for secret in sorted(secrets, key=len, reverse=True):
            line = line if is_harmless(secret) else line.replace(secret, MASK)
    line = _URL.sub(lambda url: Masker().text(url[0]), redact_start(line, limit))
    line = _VARIABLE.sub(lambda pair: f"{pair[1]}={MASK}" if is_secret_name(pair[1]) else pair[0], line)
    line = _SQL_PASSWORD.sub(rf"\1{MASK}", line)
    label = next((name for name in _NAME.finditer(line) if is_secret_name(name[0])), None)
    if label is None:
        return line
    if (setting := _SETTING.fullmatch(line)) and is_secret_name(setting[2]) and not is_harmless(setting[3]):
        return setting[1] + MASK

    def masked(literal: re.Match[str]) -> str:
        is_value = literal.start() >= label.end() and not line.startswith(":", literal.end())
        return f"{literal[1]}{MASK}{literal[3]}" if is_value and not is_harmless(literal[2]) else literal[0]

    return _LITERAL.sub(masked, line)
