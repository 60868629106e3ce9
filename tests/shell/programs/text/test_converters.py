import pytest

from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ("openssl base64 -in notes.txt -out README.md", "README.md"),
    ("openssl dgst -sha256 notes.txt", ""),
    ("sqlite3 new.db 'create table t(a)'", "new.db"),
    ("sqlite3 notes.txt \"select 'a; drop table t'\" .schema", ""),
    ("sqlite3 :memory: '.output notes.txt' 'select 1'", "notes.txt"),
]
CHANGES = [
    ("sqlite3 notes.txt 'select 1; delete from t'", ["edit notes.txt"]),
    ("sqlite3 -readonly notes.txt 'delete from t'", []),
    ("dos2unix notes.txt", ["edit notes.txt"]),
    ("dos2unix -i notes.txt", []),
    ("unix2dos -n notes.txt new", ["create new"]),
    ("gpg -o notes.txt -d secret.gpg", ["overwrite notes.txt"]),
    ("gpg --verify notes.txt", []),
    ("gpg -ab notes.txt", ["create notes.txt.asc"]),
    ("pandoc -t html README.md -o notes.txt", ["overwrite notes.txt"]),
    ("convert a.png -resize 50% b.png", ["create b.png"]),
    ("mogrify -format png notes.txt", ["create notes.png"]),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "openssl", "sqlite3")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected
