import pytest

from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ("rsync -aI docs/ protected", "protected/config.txt protected/gen/api.json"),
    ("rsync -a docs/gen src", "src/gen/api.json"),
    ("rsync docs/ src", ""),
    ("rsync -an docs/ src", ""),
    ("rsync -a --ignore-existing docs/ protected", ""),
    ("rsync -a --existing docs/ src", ""),
    ("rsync -a --exclude gen/ docs/ src", "src/config.txt"),
    ("rsync -a --include='*/' --include='*.json' --exclude='*' docs/ src", "src/gen/api.json"),
    ("rsync -a --delete src/styles/ docs", "docs/site.css docs/tokens.css docs/config.txt docs/gen/api.json"),
    ("rsync -a --delete --exclude=/gen src/styles/ docs", "docs/site.css docs/tokens.css docs/config.txt"),
    ("mkdir /tmp/empty; rsync -a --delete /tmp/empty/ docs/", "docs/config.txt docs/gen/api.json"),
    ("rsync -R src/./styles/site.css docs", "docs/styles/site.css"),
    ("rsync --remove-source-files notes.txt /tmp/", "notes.txt"),
    ("rsync -b notes.txt README.md", "README.md README.md~"),
    ("rsync --log-file=log notes.txt /tmp/", "log"),
    ("echo gen/api.json | rsync -a --files-from=- docs src", "src/gen/api.json"),
    ("rsync -a --stop-after 5 --only-write-batch /tmp/batch docs/ src", ""),
    ("rsync notes.txt README.md --stop-after 5", "README.md"),
    ("rsync -e 'rm notes.txt' README.md /tmp/", ""),
]
CHANGES = [
    ("rsync -a docs/ host:docs", []),
    ("rsync -a host:docs/ docs", ["unknown overwrite docs/*"]),
    ("rsync host:config.txt docs/", ["overwrite docs/config.txt"]),
    ("rsync -e 'rm notes.txt' README.md host:", ["delete notes.txt"]),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "rsync")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected
