import pytest

from hookd.model.effects import FileEffect
from hookd.shell import listing
from tests.support.outputs import assert_changes_as_real, assert_prints_as_real, printed

LISTS = r"""
find
find docs/ protected -type f
find . -iname 'CONFIG.*' ! -path './docs/*'
find . -path ./protected -prune -o -name '*.txt' -print
find . \( -name .git -o -name node_modules \) -prune -o -type f -print0
find . -depth -path ./protected -prune -o -name '*.txt' -print
find . -mindepth 2 -maxdepth 2 -type d,l
find . -regex '.*/[a-z]+\.\(txt\|css\)'
find . -regextype posix-extended -iregex '.*\.(TXT|json)'
find -L shortcuts -type f
find shortcuts -xtype f -lname '*protected*'
find . -empty
find docs src -type f -size -20c
find docs src -type f -size 1k
find docs -mtime +1 -o -mmin -600 -name '*.json'
find src scripts -type f -perm -u+x
find src scripts -perm 644 -links 1
find docs src -newer notes.txt
find docs -type f -printf '%P %f %h %H\n'
find docs -name gen -print -quit
find docs -name '*.txt' -print , -name '*.json' -print
find docs missing -maxdepth 0
find docs -type f -exec basename {} \;
"""
CHANGES = r"""
find . -name '*.txt' -delete
find docs -delete
find . -name '*.txt' -not -path './protected/*' -type f -exec rm {} +
find . -name api.json -execdir rm {} \;
find . -name api.json -execdir touch made \;
find . -name api.json -execdir rm {} +
find docs -type f -exec mv {} {}.bak \;
find docs src -type f -exec sh -c 'echo x >> "$1"' _ {} \;
find docs src -type f -exec sh -c 'for f; do rm "$f"; done' _ {} +
find docs -type f -exec sh -c 'rm {}' \;
find docs protected -type f -exec grep -q blue {} \; -delete
find docs protected -type f ! -exec grep -q blue {} \; -delete
find . -name nothing -delete
find docs -delete -name nothing
find docs -fprint notes.txt -fprintf README.md %p
find -L shortcuts -name 'free*' -delete
find docs -type f | while read -r f; do rm "$f"; done
for f in $(find src -name '*.css'); do rm "$f"; done
find docs -type f -exec dirname {} \; | xargs -I@ touch @/made
touch docs/a.tmp; find . -name '*.tmp' -exec cp notes.txt {} \;
"""


@pytest.mark.parametrize("command", LISTS.strip().splitlines())
def test_lists_what_find_does(lab, command):
    assert_prints_as_real(lab, command, ordered=False)


@pytest.mark.parametrize("command", CHANGES.strip().splitlines())
def test_changes_what_find_does(lab, command):
    assert_changes_as_real(lab, command)


@pytest.mark.parametrize(
    ("command", "changes"),
    [
        (r"find -E docs -regex '.*\.(txt|md)' -delete", ["delete docs/config.txt"]),
        ("find docs -name '*.txt' -user someone -delete", ["delete docs/config.txt"]),
        ("find docs -name '*.txt' ! -user someone -delete", ["delete docs/config.txt"]),
        ("find docs -user someone -prune -o -name '*.txt' -exec rm {} +", ["delete docs/config.txt"]),
        ("find \"$(unheard-of)\" -name '*.txt' -delete", ["unknown delete *"]),
        ("find -files0-from list -delete", ["unknown delete *"]),
    ],
)
def test_what_cannot_be_ruled_out_counts(lab, command, changes):
    assert lab.changes(command) == changes


def test_a_command_that_only_reads_needs_no_walk(lab):
    assert printed(lab, "find docs -name '*.txt'", resolves_lists=False) == "docs/*.txt\n"
    assert [effect.action for effect in lab.effects("find docs -exec cat {} +") if type(effect) is FileEffect] == [
        "list"
    ]


def test_past_the_time_limit_it_is_something_below_the_folder(lab, monkeypatch):
    monkeypatch.setattr(listing, "MAX_SECONDS", -1)
    assert lab.changes("find docs -name '*.txt' -delete") == ["unknown delete docs/*.txt"]


@pytest.mark.parametrize(("start", "sweep"), [("docs/config.txt", None), ("docs", "find docs")])
def test_only_what_the_walk_finds_is_swept(lab, start, sweep):
    assert lab.effects(f"find {start} -name '*.txt' -delete")[-1].sweep == sweep


@pytest.mark.parametrize("expression", ["-exec rm {}", r"\( -delete", "-name a b -delete", "! " * 200 + "-delete"])
def test_a_faulty_expression_is_unknown(lab, expression):
    assert not lab.is_understood(f"find docs {expression}")
