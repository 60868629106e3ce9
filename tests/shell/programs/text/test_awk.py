import pytest

from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ("gawk -i inplace '{print $1}' notes.txt", "notes.txt"),
    ("gawk -i inplace -v inplace::suffix=.bak 1 notes.txt", "notes.txt notes.txt.bak"),
    ("awk '{print > \"README.md\"}' notes.txt", "README.md"),
    ('awk \'{printf("%s", $1) >> "docs/" "config.txt"}\' notes.txt', "docs/config.txt"),
    ("awk 'END {print \"x\" > FILENAME}' notes.txt", "notes.txt"),
    ("awk 'BEGIN {print \"x\" > ARGV[1]}' notes.txt", "notes.txt"),
    ("awk -v out=README.md '{print > out}' notes.txt", "README.md"),
    ("awk 'BEGIN {f = \"README.md\"; print 1 > f}'", "README.md"),
    ("F=README.md awk 'BEGIN {print 1 > ENVIRON[\"F\"]}'", "README.md"),
    ("awk '{print > ($1 \".txt\")}' notes.txt", "The.txt"),
    ("awk '$1 > 100 {print $1}' notes.txt", ""),
    ('awk \'{print ($1 > "README.md"); if ($2 > 1) print "a > b"}\' notes.txt', ""),
    ("awk '/print > \"x\"/ {print $1 / 2}' notes.txt", ""),
    ("awk 'BEGIN {system(\"rm notes.txt\")}'", "notes.txt"),
    ("echo notes.txt | awk '{system(\"rm \" $1)}'", "notes.txt"),
    ('awk \'BEGIN {print "rm notes.txt" | "sh"}\'', "notes.txt"),
    ("awk 'BEGIN {\"rm notes.txt\" | getline}'", "notes.txt"),
    ("rm $(echo a:notes.txt | awk -F: '{print $NF}')", "notes.txt"),
    ("echo notes.txt | awk '/txt/ {print \"rm\", $1}' | sh", "notes.txt"),
]
CHANGES = [
    ("""awk '{f = "a"; sub(/a/, "b", f); print > "docs/" f}' notes.txt""", ["unknown overwrite docs/*"]),
    ("""awk '{sub(/T/, "b"); print > "docs/" $1}' notes.txt""", ["unknown overwrite docs/*"]),
    ("""awk -v n=1 '{n++; print > "docs/" n}' notes.txt""", ["unknown overwrite docs/*"]),
    ("""awk -v n=1 '{m++; print > "docs/" n}' notes.txt""", ["create docs/1"]),
    ("awk '{print > \"docs/\" toupper($1)}' notes.txt", ["unknown overwrite docs/*"]),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "gawk")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected
