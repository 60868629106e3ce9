import pytest

from tests.support.outputs import assert_prints_as_real


@pytest.mark.parametrize(
    "command",
    [
        "ls",
        "ls -A",
        "ls -R docs src",
        "ls -ar docs",
        "ls -p src",
        "ls -d */",
        "ls src notes.txt docs",
        "ls -S scripts",
        "ls -t */*.txt",
    ],
)
def test_prints_what_ls_does(lab, command):
    assert_prints_as_real(lab, command)


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        ("ls docs | xargs -I{} rm -f docs/{}", {"docs/config.txt"}),
        ("ls -l docs | xargs rm", {"*"}),
        ("tree -L 2 -o notes.txt docs", {"notes.txt"}),
        ("tree -L 2 docs; du -sh docs", set()),
        ("fd -e css -x rm", {"src/styles/site.css", "src/styles/tokens.css"}),
        ("fd -e css -E 'tokens*' -X rm {}", {"src/styles/site.css"}),
        ("fd -0 -tf API docs | xargs -0 rm", set()),
        ("fd -0 -tf api docs | xargs -0 rm", {"docs/gen/api.json"}),
        ("fd -g '*.txt' docs -x cp {} {.}.md", {"docs/config.md"}),
        ("fd -d1 txt -x rm", {"notes.txt"}),
        ("fd out.js -x rm", set()),
        ("fd out.js -Ix rm", {"build/out.js"}),
        ("fd -e css -x cat", set()),
    ],
)
def test_changed(lab, command, changed):
    assert lab.changed(command) == changed
