import pytest

SHOWS = ["cat", "head -n 3", "tail -5", "nl -w 2", "bat -r 1:5", "sort", "cut -d : -f 1", "jq .", "yq e .a", "grep x"]
SHOWS += ["jq --slurp .", "diff --tabsize 4 -"]
HIDES = ["wc -l", "stat -c %s", "sha256sum", "file", "grep -c x", "rg -l x", "jq length", "sort -o x", "sort -c", "ls"]


@pytest.mark.parametrize("command", SHOWS)
def test_shows_the_file(lab, command):
    assert lab.shown(f"{command} notes.txt") == ["notes.txt"]
    assert lab.shown(f"{command} notes.txt | wc -l") == []


@pytest.mark.parametrize("command", HIDES)
def test_does_not_show_the_file(lab, command):
    assert lab.shown(f"{command} notes.txt") == []
    assert lab.is_understood(f"{command} notes.txt")


@pytest.mark.parametrize(
    ("command", "changes"),
    [
        ("yq -i '.a = 1' docs/gen/api.json", ["edit docs/gen/api.json"]),
        ("yq e --inplace . docs/gen/api.json", ["edit docs/gen/api.json"]),
        ("yq -Pi docs/gen/api.json", ["edit docs/gen/api.json"]),
        ("yq ea -i '. as $x' docs/gen/api.json protected/gen/api.json", ["edit docs/gen/api.json"]),
        ("yq -o json '.a = 1' docs/gen/api.json", []),
        ("xmllint --format README.md --output notes.txt", ["overwrite notes.txt"]),
        ("xmllint --noout README.md", []),
        ("sdiff -o notes.txt README.md Makefile", ["overwrite notes.txt"]),
        ("diff -u notes.txt README.md", []),
    ],
)
def test_changes(lab, command, changes):
    assert lab.changes(command) == changes


def test_inert_programs_are_understood(lab):
    assert lab.is_understood("sleep 1; ps aux; kill %1; df protected/; type ls; umask 022; date -r notes.txt")
