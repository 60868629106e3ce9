import pytest

from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ("chmod -w notes.txt", "notes.txt"),
    ("chmod -R go-r docs", "docs/config.txt docs/gen/api.json"),
    ("chmod 600 shortcuts/free.txt", "docs/config.txt"),
    ("chmod --reference=scripts/count.sh notes.txt", "notes.txt"),
    ("chmod --help 600 notes.txt", ""),
]
CHANGES = [
    ("chown -R me:us docs", ["change-mode docs/"]),
    ("chgrp -h us shortcuts/free.txt", ["change-mode shortcuts/free.txt"]),
    ("chattr +i notes.txt", ["change-mode notes.txt"]),
    ("setfacl -m u:me:r notes.txt", ["change-mode notes.txt"]),
    ("setfacl --test -m u:me:r notes.txt", []),
    ("xattr -w key value notes.txt", ["change-mode notes.txt"]),
    ("xattr -p key notes.txt", []),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "chmod")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected
