"""What the content checks and `fetch` cannot see."""

import pytest

from tests.support.content import after_write, before_write


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.rb", "# another language\n"),
        ("a.py", "# in a very large file\n" + "x\n" * (256 << 10)),
        ("a.sh", "a=$(fi)\n# after a syntax error\n"),
        ("a.sh", "a=`b # inside backticks\n`\n"),
        ("a.vue", '<a @click="b /* in an attribute */" />'),
        ("a.py", "x = 1  # noqa and then prose\n"),
    ],
    ids=lambda value: value[:25],
)
def test_unseen_comments(lab, name, text):
    lab.write(".hookd.toml", "[comments]\n")
    assert not before_write(lab, "comments", name, None, text)


def test_a_file_over_4_mib_is_not_read(lab):
    lab.write(".hookd.toml", "[file-size]\n")
    assert not after_write(lab, "file-size", "a.py", None, "x = 123\n" * ((1 << 19) + 1))


def test_go_is_read_without_its_types(lab):
    lab.write(".hookd.toml", "[silent-errors]\n")
    assert not after_write(lab, "silent-errors", "a.go", None, "package a\nfunc f() { os.Remove(p) }")
    assert after_write(lab, "silent-errors", "a.go", None, "package a\nfunc f() { v, _ := other.Lookup(k) }")


def test_a_file_that_an_unknown_program_writes_is_not_checked(live):
    live.write(".hookd.toml", "[comments]\n")
    assert live.call("./generate", does="echo '# new' >> src/app.py")[1].outcome == "pass"


def test_unseen_requests(lab):
    lab.write(".hookd.toml", '[[fetch.entries]]\nhosts = ["x.com"]\n')
    for command in ['curl "$(date)"', "curl -L short.example/to-x", "curl 'https://{x,y}.com'", "lynx https://x.com"]:
        assert lab.decide(command) == "pass", command
