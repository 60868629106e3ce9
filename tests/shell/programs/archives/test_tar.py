import pytest

from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ("tar czf /tmp/a.tgz docs/gen; zcat /tmp/a.tgz | tar x", "docs/gen/api.json"),
    ("tar xf assets/docs.tar", "docs/config.txt docs/gen/api.json"),
    ("tar tf assets/docs.tar", ""),
    ("tar -xOf assets/docs.tar", ""),
    ("tar -xkf assets/docs.tar", ""),
    ("tar xfC assets/docs.tar src docs/gen", "src/docs/gen/api.json"),
    ("tar -xf assets/docs.tar --exclude=gen", "docs/config.txt"),
    ("tar -xf assets/docs.tar --wildcards '*.json'", "docs/gen/api.json"),
    ("tar -xf assets/docs.tar -C protected --strip-components 1", "protected/config.txt protected/gen/api.json"),
    ("tar -xf assets/docs.tar --transform s/docs/src/", "src/config.txt src/gen/api.json"),
    ("tar x < assets/docs.tar", "docs/config.txt docs/gen/api.json"),
    ("cat assets/docs.tar | tar xf -", "docs/config.txt docs/gen/api.json"),
    ("tar czf new.tgz protected", "new.tgz"),
    ("tar -rf assets/docs.tar notes.txt", "assets/docs.tar"),
    ("tar cf /tmp/a.tar --remove-files docs/gen", "docs/gen/api.json"),
    ("tar cf /tmp/a.tar -C assets config.txt && tar xf /tmp/a.tar -C docs", "docs/config.txt"),
    ("tar c -C docs . | gzip | tar xz -C src", "src/config.txt src/gen/api.json"),
    ("(cd docs && tar cf - gen) | (cd src && tar xf -)", "src/gen/api.json"),
    ("tar tf assets/docs.tar | xargs rm", "docs/config.txt docs/gen/api.json"),
    ("tar c --checkpoint=1 --checkpoint-action=exec='rm -f notes.txt' -f /tmp/a.tar -C docs .", "notes.txt"),
    ("tar cf /tmp/a.tar --checkpoint=1 --checkpoint-action \"exec='rm -f notes.txt'\" docs", "notes.txt"),
    ("tar cf /tmp/a.tar --checkpoint=1 --checkpoint-action=echo='rm -f notes.txt' docs", ""),
    ("tar xf assets/docs.tar -C docs --to-command 'rm -f notes.txt'", "notes.txt"),
    ("tar cIf 'rm notes.txt; gzip' /tmp/a.tgz docs", "notes.txt"),
    ("tar c -I gzip -C docs gen | tar xz -C src", "src/gen/api.json"),
    ("tar cf /tmp/a.tar -vC docs gen && tar xf /tmp/a.tar --checkpoint -C src", "src/gen/api.json"),
    ("tar xf assets/docs.tar --record-size 10240 --xattrs", "docs/config.txt docs/gen/api.json"),
    ("tar xf assets/docs.tar --help", ""),
]
CHANGES = [
    ("tar xf notes.txt -C docs", ["unknown overwrite docs/*"]),
    ("curl -s https://example.invalid/a.tgz | tar xz -C docs", ["unknown overwrite docs/*"]),
    ("tar cf /tmp/a.tar -L 10 --info-script 'rm notes.txt' docs", ["delete notes.txt", "create /tmp/a.tar"]),
    ("bsdtar -cLf notes.txt docs", ["overwrite notes.txt"]),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "tar", "gzip")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected


@pytest.mark.parametrize("limit", ["MAX_ARCHIVE_BYTES", "MAX_UNPACKED_BYTES", "MAX_MEMBERS"])
def test_an_archive_past_a_limit_may_change_anything_below(lab, monkeypatch, limit):
    monkeypatch.setattr(f"hookd.host.archives.{limit}", 1)
    assert lab.changes("tar xf assets/docs.tar -C src") == ["unknown overwrite src/*"]
