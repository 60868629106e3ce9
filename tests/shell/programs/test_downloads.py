import pytest

from hookd.model.effects import Fetch
from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ('curl -so README.md "file://$PWD/notes.txt"', "README.md"),
    ('curl -s "file://$PWD/notes.txt" -o -', ""),
    ('curl -sO --output-dir docs "file://$PWD/notes.txt"', "docs/notes.txt"),
    ('curl -sT notes.txt "file://$PWD/README.md"', "README.md"),
]
CHANGES = [
    ("curl -X POST -d @notes.txt https://example.invalid", []),
    ("curl -D head -c jar https://example.invalid", ["create head", "create jar"]),
    ("curl -LO 'https://example.invalid/notes.txt?v=1'", ["overwrite notes.txt"]),
    ("wget https://example.invalid/notes.txt", ["create notes.txt.1"]),
    ("wget -N https://example.invalid/notes.txt", ["overwrite notes.txt"]),
    ("wget -nc https://example.invalid/notes.txt", []),
    ("wget -qO- https://example.invalid/notes.txt", []),
    ("wget -O notes.txt -o log https://example.invalid", ["create log", "overwrite notes.txt"]),
    ("wget -P docs https://example.invalid", ["create docs/index.html"]),
    ("wget --spider https://example.invalid/a", []),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "curl")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected


@pytest.mark.parametrize(
    "program", ["curl -H 'A: b' -m 5 --cert-type PEM --crlf", "wget --header 'A: b' -T 5 --connect-timeout 5"]
)
def test_fetches_each_url_and_no_option_value(lab, program):
    urls = ["https://example.invalid/a", "https://example.invalid/b"]
    assert [effect.url for effect in lab.effects(f"{program} {' '.join(urls)}") if isinstance(effect, Fetch)] == urls
