"""Filters, encodings and the programs that print a value."""

import pytest

from tests.support.outputs import assert_changes_as_real, assert_prints_as_real, printed
from tests.support.programs import require

OUTPUTS = r"""
seq 12 | head; seq 5 | head -2; seq 5 | head -n -2; seq 3 | head -n0
seq 12 | tail; seq 5 | tail -2; seq 5 | tail -n +4; seq 3 | tail -n0
printf 'b\na\nb\n' | sort -ru; printf 'b\0a\0' | sort -z
printf 'a\na\nb\n' | uniq; printf 'a\na\nb\n' | uniq -d; printf 'a\na\nb\n' | uniq -u
seq 2 2 8 | tac; seq 3 | wc -l; expr 2 '*' 21
echo a:b:c:d | cut -d: -f1,3-; echo abcdef | cut -c-2,4; printf 'a\nb c\n' | cut -sd' ' -f2
echo Abc | tr a-z A-Z; echo 'a  b' | tr -s ' ' '\n'; echo a1b | tr -d '[:digit:]'; echo abc | tr a-c x
echo cebgrpgrq | tr 'A-Za-z' 'N-ZA-Mn-za-m' | rev
echo docs | base64; echo ZG9jcwo= | base64 --decode; echo docs | base32 | base32 -d
dirname a/b/ a /a / a//b; basename a/b.txt .txt; basename -s .c a/x.c y.c; basename /; basename .c .c
realpath shortcuts/free.txt; realpath -s shortcuts/free.txt; realpath --relative-to=src docs
readlink shortcuts/free.txt notes.txt; readlink -f docs/../shortcuts/free.txt
A=1 printenv A
printf '\303\251 \x41 %c %03d\n' xyz 7
"""
WRITES = """
sort -o notes.txt notes.txt
sort README.md --output=notes.txt
sort -c notes.txt
uniq README.md notes.txt
uniq -f 1 notes.txt
shuf -n1 README.md -o notes.txt
iconv -f utf8 -t ascii -o notes.txt README.md
echo README.md | sort -o list; xargs rm < list
"""


@pytest.mark.parametrize("command", OUTPUTS.strip().splitlines())
def test_prints_what_the_programs_do(lab, command):
    require("rev")
    assert_prints_as_real(lab, command)


@pytest.mark.parametrize("command", WRITES.strip().splitlines())
def test_writes_what_the_programs_do(lab, command):
    assert_changes_as_real(lab, command)


def test_xxd(lab):
    require("xxd")
    assert_prints_as_real(lab, "echo 646f6373 | xxd -r -p; echo docs | xxd -p")
    assert_changes_as_real(lab, "xxd -c 8 README.md notes.txt; xxd -l 4 Makefile; echo 41 | xxd -r -p - src/app.py")


def test_jq_paths(lab):
    require("jq")
    lab.write("list.json", '{"files": [{"path": "a"}, {"path": "b"}]}')
    assert_prints_as_real(lab, "jq -r '.files[].path' list.json; jq -r '.files[1].path' list.json")


@pytest.mark.parametrize(
    ("command", "output"),
    [
        ("find docs | sort | head -1 | tr '\\n' ' '", "docs/* "),
        ("find docs | grep -v x | cut -d: -f1", "docs/*\n"),
        ("find docs | cut -d/ -f2", "*\n"),
        ("shuf -n1 -e docs/a docs/b", "docs/*\n"),
        ("printf 'docs/a\\nsrc/b\\n' | sort -R", "*\n"),
        ('dirname "$(find docs)"; dirname "$(find .)"; basename "$(find docs -name \\*.md)"', "docs*\n*\n*.md\n"),
        ("echo '!' | base32 -d", "*"),
        ("seq 1000", "*"),
        ("date", "*"),
    ],
)
def test_unknown_text_keeps_what_is_known(lab, command, output):
    assert printed(lab, command, resolves_lists=False) == output


@pytest.mark.parametrize(
    ("command", "changes"),
    [
        ("mktemp; mktemp -d", ["create /tmp/tmp.XXXXXXXXX1", "create /tmp/tmp.XXXXXXXXX2/"]),
        ("mktemp -p docs a.XXX.md", ["create docs/a.XX1.md"]),
        ("mktemp aXXX", ["create aXX1"]),
        ("TMPDIR=docs mktemp -t a --suffix=.md", ["create docs/a.XXXXXXXXX1.md"]),
        ("mktemp -u", []),
        ("base64 -i README.md -o notes.txt", ["overwrite notes.txt"]),
        ("$(which rm) notes.txt", ["delete notes.txt"]),
    ],
)
def test_changes(lab, command, changes):
    assert lab.changes(command) == changes
