import pytest

from hookd.shell import listing
from tests.support.outputs import assert_changes_as_real, assert_prints_as_real
from tests.support.programs import require

GREP = r"""
grep -rl colour --exclude-dir=.git
grep -rlZ -e blue -e sky --include='*.txt' --include='*.css' .
grep -rl colour --exclude='*.txt' docs src/
grep -rl colour --include='*.txt' --exclude='config*' .
grep -rlI blue assets
grep -rl blue assets
grep -rL blue docs protected
grep -Rl blue shortcuts
grep -rl blue shortcuts
grep -rliw COLOUR docs src
grep -rlx 'size=1' docs src
grep -rlv colour docs src
grep -rl 'blue\|re\{1,2\}d$' docs protected
egrep -rl '(blue|red)$' docs protected
fgrep -rl 'var(--' src
grep -rlP 'size=\d' docs src
grep -rn colour docs
grep -h colour docs/config.txt notes.txt
grep -c colour docs/config.txt README.md
grep -o '[[:alpha:]]*_[a-z]*' docs/config.txt
grep -m1 . docs/config.txt
grep -l colour docs notes.txt
ls | grep -v '^s'
echo sky | grep -lf - notes.txt README.md
"""
RIPGREP = """
rg -l .
rg -l0 colour docs ./src
rg -l built build
rg -l built --no-ignore
rg -luu API_TOKEN -g '!.git'
rg -l --hidden API_TOKEN -g '!.git'
rg -l colour -g '*.{txt,css}' -g '!protected'
rg -l colour -g '!protected/**'
rg -l colour -g 'src/*/*.css'
rg -l colour -tpy -tcss
rg -l colour -Tpy
rg -lS COLOUR
rg -lL blue
rg -la blue
rg --files-without-match colour
rg --files
rg --files --max-depth 1 . docs
rg -c colour docs scripts
ls | rg '^s'
"""


@pytest.mark.parametrize("command", GREP.strip().splitlines())
def test_prints_what_grep_does(lab, command):
    assert_prints_as_real(lab, command, ordered=False)


@pytest.mark.parametrize("command", RIPGREP.strip().splitlines())
def test_prints_what_ripgrep_does(lab, command):
    require("rg")
    assert_prints_as_real(lab, command, ordered=False)


@pytest.mark.parametrize("command", ["rg --files", "rg --files src/styles", "rg --files docs"])
def test_nested_ignore_files(lab, command):
    require("rg")
    lab.write(".gitignore", "*.css\n/docs/gen/\n**/gen/*.json\n!.env\n")
    lab.write("src/.gitignore", "!site.css\n")
    lab.write("docs/.ignore", "!gen\n")
    assert_prints_as_real(lab, command, ordered=False)


@pytest.mark.parametrize(
    "command",
    [
        "grep -rn blue docs src | cut -d: -f1 | sort -u | xargs rm",
        "grep -rl theme_colour docs protected | grep -v ^protected | xargs rm",
        'for f in */config.txt; do grep -q red "$f" && rm "$f"; done',
        'for f in */config.txt; do if echo "$f" | grep -q protected; then continue; fi; rm "$f"; done',
        'for f in */config.txt; do grep red "$f" > /dev/null || rm "$f"; done',
    ],
)
def test_changes_that_depend_on_a_search(lab, command):
    assert_changes_as_real(lab, command)


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        (r"grep -rl '\(a\)\1' docs | xargs rm", {"docs/*"}),
        ("rg -lU 'a.b' docs | xargs rm", {"docs/*"}),
        ("rg --pre rm x notes.txt", {"notes.txt"}),
        ("ag -l blue protected src | xargs rm", {"protected/config.txt", "src/styles/tokens.css"}),
        ("ack -l red docs protected | xargs rm", {"docs/config.txt"}),
        ("grep -q nothing notes.txt && rm README.md", {"README.md"}),
    ],
)
def test_changed(lab, command, changed):
    assert lab.changed(command) == changed


def test_past_the_time_limit_it_is_something_below_the_folder(lab, monkeypatch):
    monkeypatch.setattr(listing, "MAX_SECONDS", -1)
    assert lab.changed("grep -rl x docs | xargs rm; rg --files src | xargs rm") == {"docs/*", "src/*"}
