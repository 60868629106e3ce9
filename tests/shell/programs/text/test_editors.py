import pytest

from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ("printf '1d\\nw\\nq\\n' | ed -s notes.txt", "notes.txt"),
    ("printf ',p\\nq\\n' | ed -s notes.txt", ""),
    ("printf 'a\\nw\\n.\\nQ\\n' | ed -s notes.txt", ""),
    ("printf '1,$w README.md\\n' | ed notes.txt", "README.md"),
    ("printf 'e README.md\\n1d\\nwq\\n' | ed notes.txt", "README.md"),
    ("ed notes.txt <<< '!rm README.md'", "README.md"),
    ("ex -sc '%s/sky/sea/|x' notes.txt", "notes.txt"),
    ("ex -s -c '%s/a|w/b/' -c 'q!' notes.txt", ""),
    ("ex -s +1d +wq notes.txt", "notes.txt"),
    ("ex -s -c 'w! README.md' -c q notes.txt", "README.md"),
    ("printf '1d\\nwq\\n' | ex -s notes.txt", "notes.txt"),
    ("vim -es -c 'argdo 1d | update' -c q notes.txt README.md", "notes.txt README.md"),
    ("vim -Nu NONE -es '+g/sky/d' '+wq' notes.txt", "notes.txt"),
    ("vim -es -c '%p' -c q notes.txt", ""),
]
CHANGES = [
    ("nano notes.txt", []),
    ("printf 'ddZZ' | vim notes.txt", ["edit notes.txt"]),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "ed", "vim", "ex")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected
