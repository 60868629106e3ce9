import pytest

from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ("rm notes.txt docs", "notes.txt"),
    ("rm -d docs", ""),
    ("rm -rf docs", "docs/config.txt docs/gen/api.json"),
    ("rm shortcuts/free.txt", "shortcuts/free.txt"),
    ("rm --help notes.txt", ""),
    ("rm -i notes.txt", ""),
    ("echo y | rm -i notes.txt", "notes.txt"),
    ("rmdir docs notes.txt", ""),
    ("touch -c absent notes.txt", "notes.txt"),
    ("touch -r notes.txt new", "new"),
    ("touch -a notes.txt", ""),
    ("touch -h shortcuts/free.txt", "shortcuts/free.txt"),
    ("echo x | tee -a shortcuts/free.txt new", "docs/config.txt new"),
    ("sort notes.txt | sponge notes.txt", "notes.txt"),
    ("truncate -r notes.txt README.md", "README.md"),
    ("truncate -cs0 absent", ""),
    ("dd if=README.md of=notes.txt conv=notrunc", "notes.txt"),
    ("dd if=notes.txt", ""),
    ("shred -n 1 -u notes.txt", "notes.txt"),
    ("fallocate -l 4096 notes.txt", "notes.txt"),
    ("split -l 1 notes.txt docs/part", "docs/partaa"),
    ("split -d -a1 --additional-suffix=.txt notes.txt", "x0.txt"),
    ("split -n 1/2 notes.txt", ""),
    ("csplit -z -f docs/p notes.txt 1", "docs/p00"),
]
CHANGES = [
    ("truncate -s 0 notes.txt", ["overwrite notes.txt"]),
    ("echo x | dd of=notes.txt oflag=append conv=notrunc", ["append notes.txt"]),
    ("trash docs", ["delete docs/"]),
    ("mkfifo notes.txt pipe", ["create pipe"]),
    ("mkdir -p a/b; rmdir -p a/b", ["create a/", "create a/b/", "delete a/b", "delete a"]),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "rm", "sponge", "fallocate")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected
