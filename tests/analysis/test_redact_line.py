import re

import pytest

from hookd.analysis.redaction.formats import FORMATS
from hookd.analysis.redaction.lines import redact_line
from hookd.analysis.redaction.text import is_plain_word


@pytest.mark.parametrize(
    "line",
    [
        'PASSWORD: str = "hunterxyz"',
        'password := "hunterxyz"',
        'db_password     = "hunterxyz"',
        "db.password   = hunterxyz",
        "'secret' => 'hunterxyz',",
        '  "apiKey" : "hunterxyz",',
        "define('DB_PASSWORD', 'hunterxyz');",
        "<password>hunterxyz</password>",
        "  pass: hunterxyz",
        "run: DB_PW=hunterxyz ./deploy",
        "CREATE USER app IDENTIFIED BY 'hunterxyz';",
        "url = postgres://app:hunterxyz@db/app",
        'get("https://example.org/a?sig=hunterxyz")',
        'token = os.environ.get("T", "hunterxyz")',
    ],
)
def test_a_credential_is_masked(line):
    assert "hunterxyz" not in redact_line(line, 400)


@pytest.mark.parametrize(
    "line", ['print("hello there")', "for key in keys:", "def check_password(user):", "see https://example.org/docs"]
)
def test_other_code_stays(line):
    assert redact_line(line, 400) == line


def test_a_script_is_read_as_commands():
    assert redact_line("zip -P hunterxyz a.zip notes", 400, is_command=True) == "zip -P [redacted] a.zip notes"
    assert redact_line('if [ -f "$x" ]; then', 400, is_command=True) == 'if [ -f "$x" ]; then'


@pytest.mark.parametrize("pattern", FORMATS.values(), ids=FORMATS)
def test_no_known_format_is_as_short_as_a_plain_word(pattern):
    shortest, _ = re._parser.parse(pattern).getwidth()
    assert not is_plain_word("a" * shortest)
