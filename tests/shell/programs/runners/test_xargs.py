import pytest

from tests.support.outputs import assert_prints_as_real

OUTPUTS = r"""
echo "a 'b c' d\\ e" | xargs -n1
printf 'a b\n\n c\nd\n' | xargs -L2 echo x
printf ' a b\nc\n' | xargs -I% echo %-%
printf 'a\nb\n' | xargs -i echo {}.x
printf 'a b\0c\0' | xargs -0n1
printf 'a b\nc\n' | xargs -d '\n' -n 1
true | xargs echo ran
true | xargs -r echo ran
xargs -a notes.txt -n3
"""


@pytest.mark.parametrize("command", OUTPUTS.strip().splitlines())
def test_xargs_builds_the_real_commands(lab, command):
    assert_prints_as_real(lab, command)


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        ("parallel rm ::: notes.txt README.md", {"notes.txt", "README.md"}),
        ("ls docs/*.txt | parallel -j2 cp {} {.}.md", {"docs/config.md"}),
        ("parallel 'echo x > {//}/{/.}.new' ::: docs/config.txt", {"docs/config.new"}),
        ("parallel cp {1} {2} ::: notes.txt ::: docs/config.txt README.md", {"docs/config.txt", "README.md"}),
        ("parallel ::: 'rm notes.txt'", {"notes.txt"}),
        ("parallel -- 'rm notes.txt' 'ls README.md'", {"notes.txt"}),
        ("parallel -i cp notes.txt {} -- README.md", {"README.md"}),
        ("parallel --dry-run rm ::: notes.txt", set()),
    ],
)
def test_parallel(lab, command, changed):
    assert lab.changed(command) == changed


@pytest.mark.parametrize(
    ("command", "changes"),
    [
        ("echo notes.txt | xargs -J % cp % README.md", ["overwrite README.md"]),
        ("unheard-of | xargs rm", ["unknown delete *"]),
        ("unheard-of | xargs -I{} rm docs/{}", ["unknown delete docs/*"]),
        ("unheard-of | xargs cat", []),
    ],
)
def test_changes(lab, command, changes):
    assert lab.changes(command) == changes


@pytest.mark.parametrize(("feed", "sweep"), [("echo docs/config.txt", None), ("find docs -name '*.txt'", "find")])
def test_items_of_a_generated_list_are_swept(lab, feed, sweep):
    assert lab.effects(f"{feed} | xargs rm")[-1].sweep == sweep
