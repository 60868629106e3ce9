"""Credentials that can be told by their own format, in any text. Nothing here knows of commands."""

import re
from collections.abc import Iterator

# Quantifiers are possessive or bounded, so that time stays linear.
FORMATS = {
    "private-key": r"-----BEGIN [A-Z ]{0,30}PRIVATE KEY(?s:.*?)(?:-----END [A-Z ]{0,40}-----|\Z)",
    "github-token": r"\b(?:gh[pousr]_|github_pat_)[\w-]{16,}+",
    "gitlab-token": r"\bglpat-[\w-]{16,}+",
    "slack-token": r"\bxox[a-z]-[\w-]{16,}+",
    "api-key": r"\b[sr]k[-_][\w-]{16,}+",
    "registry-token": r"\b(?:npm_|pypi-|hf_)[\w-]{16,}+",
    "google-key": r"\b(?:AIza|ya29\.)[\w-]{16,}+",
    "aws-key-id": r"\b(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    "jwt": r"(?<![\w-])eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]*+",
}
_ANY_FORMAT = re.compile("|".join(f"({pattern})" for pattern in FORMATS.values()))
_KINDS = dict(enumerate(FORMATS, start=1))


def find_secrets(text: str) -> Iterator[tuple[str, int, int]]:
    """The kind, start and end of each credential in the text, in order."""
    for found in _ANY_FORMAT.finditer(text):
        yield _KINDS[found.lastindex or 1], found.start(), found.end()
