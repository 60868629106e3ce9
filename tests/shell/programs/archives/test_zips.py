import shutil

import pytest

from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ("zip -q /tmp/a.zip README.md -T -TT 'rm notes.txt; true'", "notes.txt"),
    ("zip -r out protected", "out.zip"),
    ("zip -qm /tmp/a.zip notes.txt", "notes.txt"),
    ("zip -rm /tmp/a.zip docs -x '*.json'", "docs/config.txt"),
    ("zip -r /tmp/a.zip docs; unzip -o /tmp/a.zip", "docs/config.txt docs/gen/api.json"),
    ("zip -r /tmp/a.zip docs; unzip /tmp/a.zip", ""),
    ("zip -r /tmp/a.zip docs; unzip -n /tmp/a.zip", ""),
    ("zip -r /tmp/a.zip docs; unzip -l /tmp/a.zip", ""),
    ("zip -r /tmp/a.zip docs; unzip -oj /tmp/a -x '*.json' -d protected", "protected/config.txt"),
    ("zip -j /tmp/a.zip docs/config.txt; unzip -o /tmp/a.zip -d protected", "protected/config.txt"),
]
CHANGES = [
    ("7z x a.7z -odocs", ["unknown overwrite docs/*"]),
    ("7z l a.7z", []),
    ("7z a a.7z notes.txt -sdel", ["create a.7z", "delete notes.txt"]),
    ("cpio -id < a.cpio", ["unknown overwrite *"]),
    ("cpio -it < a.cpio", []),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "zip", "unzip")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected


def test_lists_a_zip_on_disk(lab):
    shutil.make_archive(lab.project / "a", "zip", lab.project, "docs")
    check_against_bash(lab, "unzip -o a.zip 'docs/gen/*'", "docs/gen/api.json", "unzip")
