import pytest

from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ("sed -ni p notes.txt", "notes.txt"),
    ("sed -i.bak -e s/a/b/ notes.txt", "notes.txt notes.txt.bak"),
    ("sed -ie s/a/b/ notes.txt", "notes.txt notes.txte"),
    ("sed --in-place='docs/*' s/a/b/ notes.txt", "notes.txt docs/notes.txt"),
    ("sed s/a/b/ -i shortcuts/free.txt", "shortcuts/free.txt"),
    ("sed -i --follow-symlinks s/a/b/ shortcuts/free.txt", "docs/config.txt"),
    ("sed -n '/sky/w README.md' notes.txt", "README.md"),
    ("sed 's|a|b|gw README.md' notes.txt", "README.md"),
    ("sed -n -e '1{' -e 'W new' -e '}' notes.txt", "new"),
    ("sed 's/w README.md/w/; /w x/d' notes.txt", ""),
    ("sed '1a w README.md' notes.txt", ""),
    ("sed '1e rm README.md' notes.txt", "README.md"),
    ("echo notes.txt | sed 's/^/rm /e'", "notes.txt"),
    ("rm \"$(echo notes.md | sed 's/\\.md$/.txt/')\"", "notes.txt"),
    ("rm $(printf 'a\\nnotes.txt\\nb\\n' | sed -n '2p')", "notes.txt"),
    ("rm $(printf 'README.md\\nnotes.txt\\n' | sed '/READ/d')", "notes.txt"),
    ("rm $(echo txt.notes | sed -E 's/(.*)\\.(.*)/\\2.\\1/')", "notes.txt"),
]
CHANGES = [
    ("sed -i '' s/a/b/ notes.txt", ["edit notes.txt"]),
    ("sed -i .bak -e s/a/b/ notes.txt", ["create notes.txt.bak", "edit notes.txt"]),
    ("sed -i s/a/b/ .env", ["edit .env"]),
    ("rm \"docs/$(echo a | sed 'y/a/b/')\"", ["unknown delete docs/*"]),
    ("sd a b notes.txt", ["edit notes.txt"]),
    ("sd -p a b notes.txt", []),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "sed")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected
