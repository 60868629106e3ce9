import pytest

from hookd.model.session import Fact, Remember


def asks(lab, command, **fields):
    return any(finding.rule == "delete-scope" for finding in lab.findings("Bash", {"command": command}, **fields))


@pytest.mark.parametrize(
    ("outside", "inside"),
    [
        ("rm ~/.zshrc", "rm .zshrc"),
        ("rm -rf ../project-old", "rm -rf ../project/old"),
        ('rm -rf "$UNSET/output"', 'rm -rf "${UNSET:-.}/output"'),
        ("unlink /etc/no-such-file", "unlink /var/tmp/no-such-file"),
        ("rm -rf /tmp/../opt/x", "rm -rf /opt/../tmp/x"),
        ("rm -rf /var/folders/ab/cd/C/x", "rm -rf /var/folders/ab/cd/T/x"),
        ("shred -u ~/missing", "touch ~/missing && rm ~/missing"),
        ("rm -rf ~/Documents/$(mystery)", "rm -rf /tmp/$(mystery)"),
        ("ln -s ~ home && rm home/a.txt", "ln -s ~ home && rm home"),
        ("python3 -c \"import os; os.remove('../a')\"", "python3 -c \"import os; os.remove('a')\""),
        ("rsync -a --delete docs/ ~/Documents/", "rsync -a docs/ ~/Documents/"),
        ("find ~/Documents -type f -delete", "mkdir ~/new && find ~/new -type f -delete"),
        ("cd ~ && rm a.txt", "docker run alpine rm /opt/a.txt"),
    ],
)
def test_deletion_stays_inside(lab, outside, inside):
    assert asks(lab, outside)
    assert not asks(lab, inside)


def test_worktrees_belong_to_the_project(lab):
    lab.bash("git worktree add -q ../tree && git clone -q . ../clone")
    assert not asks(lab, "rm ../tree/notes.txt")
    assert not asks(lab, "rm ../project/notes.txt", cwd=str(lab.path / "tree"))
    assert asks(lab, "rm ../clone/notes.txt")


def test_the_session_keeps_its_project_in_another_folder(lab):
    elsewhere = str(lab.write("../other/a.txt").parent)
    assert asks(lab, "rm ../project/notes.txt", cwd=elsewhere)
    lab.session.summary.project = str(lab.project)
    assert not asks(lab, "rm ../project/notes.txt a.txt", cwd=elsewhere)


def test_what_the_session_made_may_go(lab):
    lab.session.facts.add(Remember(Fact.CREATED, str(lab.write("../made.txt").resolve())))
    assert not asks(lab, "rm ~/made.txt")


@pytest.mark.parametrize("key", ['extra = ["~/cache"]', 'extra = ["../cache"]', 'exclude = ["~/cache/"]'])
def test_the_user_can_add_folders(lab, key):
    lab.write("../.config/hookd/config.toml", f"[delete-scope]\n{key}\n")
    assert not asks(lab, "rm ~/cache/a")
    assert asks(lab, "rm ~/cache2/a")


def test_an_untrusted_profile_cannot(lab):
    lab.write(".hookd.toml", '[delete-scope]\nextra = ["~/cache"]\n')
    assert asks(lab, "rm ~/cache/a")


def test_it_does_not_repeat_what_destructive_says(lab):
    def rules():
        return [finding.rule for finding in lab.findings("Bash", {"command": "rm -rf ~/loose"})]

    lab.write("../loose/a.txt", "x")
    assert rules() == ["destructive"]
    lab.write("../.config/hookd/config.toml", '[destructive]\naction = "off"\n')
    assert rules() == ["delete-scope"]
