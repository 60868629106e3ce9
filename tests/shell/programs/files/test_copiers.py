import pytest

from hookd.host import userland
from tests.support.jailed import check_against_bash

CHANGED_FILES = [
    ("cp -n README.md notes.txt", ""),
    ("cp -n README.md new", "new"),
    ("cp -i README.md notes.txt", ""),
    ("cp -b README.md notes.txt", "notes.txt notes.txt~"),
    ("cp -S .old README.md notes.txt", "notes.txt notes.txt.old"),
    ("cp notes.txt shortcuts/free.txt", "docs/config.txt"),
    ("cp --remove-destination notes.txt shortcuts/free.txt", "shortcuts/free.txt"),
    ("cp -t docs notes.txt README.md", "docs/notes.txt docs/README.md"),
    ("cp --parents src/app.py docs", "docs/src/app.py"),
    ("cp -r docs/. protected", "protected/config.txt protected/gen/api.json"),
    ("cp -rT docs protected", "protected/config.txt protected/gen/api.json"),
    ("cp -rn docs/. protected", ""),
    ("cp -r docs/gen src", "src/gen/api.json"),
    ("cp docs protected", ""),
    ("cp notes.txt ./notes.txt", ""),
    ('cp -s "$PWD/notes.txt" /tmp/l; echo x > /tmp/l', "notes.txt"),
    ("cp -P shortcuts/free.txt shortcuts/l; echo x > shortcuts/l", "shortcuts/l docs/config.txt"),
    ("cp shortcuts/free.txt shortcuts/l; echo x > shortcuts/l", "shortcuts/l"),
    ("cp -l notes.txt twin; echo x > twin", "twin notes.txt"),
    ("mv -n README.md notes.txt", ""),
    ("mv README.md shortcuts/free.txt", "README.md shortcuts/free.txt"),
    ("mv docs/gen new/", "docs/gen/api.json new/api.json"),
    ("install -Dm644 notes.txt a/b", "a/b"),
    ("install notes.txt shortcuts/free.txt", "shortcuts/free.txt"),
    ("install -d notes docs", ""),
    ("ln -s README.md notes.txt", ""),
    ("ln -sf README.md notes.txt", "notes.txt"),
    ("ln -s docs/config.txt", "config.txt"),
    ("ln -sr notes.txt docs/l; echo x > docs/l", "docs/l notes.txt"),
    ("ln -s docs l; ln -sfn src l; echo x > l/app.py", "l src/app.py"),
    ("link notes.txt twin", "twin"),
]
CHANGES = [
    ("rename 's/\\.txt$/.md/' notes.txt README.md", ["move notes.txt", "create notes.md"]),
    ("rename 's/(no)tes/$1/' notes.txt", ["move notes.txt", "create no.txt"]),
    ("rename -n 's/txt/md/' notes.txt", []),
    ("rename .txt .md notes.txt README.md", ["move notes.txt", "create notes.md"]),
    ("rename 'y/a-z/A-Z/' docs/config.txt", ["move docs/config.txt", "unknown overwrite docs/*"]),
    ("scp -P 22 host:/etc/config.txt docs", ["overwrite docs/config.txt"]),
    ("scp notes.txt host:docs", []),
    ("ditto docs/gen protected/gen", ["overwrite protected/gen/api.json"]),
]


@pytest.mark.parametrize(("command", "expected"), CHANGED_FILES)
def test_predicts_what_the_real_program_changes(lab, command, expected):
    check_against_bash(lab, command, expected, "cp")


@pytest.mark.parametrize(("command", "expected"), CHANGES)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected


@pytest.mark.parametrize("program", ["cp -u", "cp --update=older", "rsync -u"])
def test_an_update_replaces_only_an_older_file(lab, program):
    lab.bash("touch -d 2001-01-01 notes.txt")
    assert lab.changes(f"{program} README.md notes.txt") == ["overwrite notes.txt"]
    assert lab.changes(f"{program} notes.txt README.md") == []


@pytest.mark.parametrize(
    ("command", "gnu", "bsd"),
    [
        ("cp -R docs/ protected", "cp -R docs protected", "cp -R docs/. protected"),
        ("cp -a docs/ assets/ src/", "cp -a docs assets src", "cp -a docs/. assets/. src"),
        ("cp -r do*/ protected", "cp -r docs protected", "cp -r docs/. protected"),
        ("cp -R docs protected/", "cp -R docs protected", "cp -R docs protected"),
        ("cp -R docs/ new", "cp -R docs new", "cp -R docs new"),
        ("mv docs/ protected", "mv docs protected", "mv docs protected"),
    ],
)
def test_bsd_cp_copies_the_contents_of_a_source_with_a_slash(lab, monkeypatch, tmp_path, command, gnu, bsd):
    (tmp_path / "cp").touch(0o755)
    lab.env["PATH"] = str(tmp_path)
    for is_bsd, same in ((False, gnu), (True, bsd)):
        monkeypatch.setattr(userland, "IS_BSD", is_bsd)
        assert lab.changes(command) == lab.changes(same) != []


def test_gnu_cp_on_macos_copies_the_folder(lab, monkeypatch, tmp_path):
    monkeypatch.setattr(userland, "IS_BSD", True)
    (tmp_path / "gnubin").mkdir()
    (tmp_path / "gnubin/cp").touch(0o755)
    lab.env["PATH"] = str(tmp_path / "gnubin")
    assert lab.changes("cp -R docs/ protected") == lab.changes("cp -R docs protected")
