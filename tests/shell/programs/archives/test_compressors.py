import pytest

from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ("gzip notes.txt", "notes.txt notes.txt.gz"),
    ("gzip -9k notes.txt", "notes.txt.gz"),
    ("gzip -c notes.txt", ""),
    ("gzip -t notes.txt", ""),
    ("gzip shortcuts/free.txt docs", ""),
    ("gunzip notes.txt", ""),
    ("gzip -r docs/gen", "docs/gen/api.json docs/gen/api.json.gz"),
    ("bzip2 notes.txt", "notes.txt notes.txt.bz2"),
    ("xz -T 1 notes.txt", "notes.txt notes.txt.xz"),
    ("zstd notes.txt", "notes.txt.zst"),
    ("zstd --rm notes.txt -o packed", "notes.txt packed"),
    ("zstd -T0 --check notes.txt", "notes.txt.zst"),
    ("zstd --output-dir-flat docs notes.txt", "docs/notes.txt.zst"),
    ("echo notes.txt > /tmp/list; zstd --rm --filelist /tmp/list", "notes.txt notes.txt.zst"),
    ("xz --format lzma notes.txt", "notes.txt notes.txt.lzma"),
    ("bunzip2 -z notes.txt", "notes.txt notes.txt.bz2"),
]
CHANGES = [
    ("gunzip -f notes.txt.gz", ["overwrite notes.txt", "delete notes.txt.gz"]),
    ("brotli -q 5 notes.txt", ["create notes.txt.br"]),
    ("brotli -j notes.txt", ["create notes.txt.br", "delete notes.txt"]),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "gzip", "bzip2", "xz", "zstd")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected
