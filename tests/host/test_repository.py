"""Asking git runs nothing that a repository or a command names, and changes nothing."""

import os
import shutil
import subprocess

import pytest

from hookd.analysis.losses import default_branches, history_of, loss_of, unsaved_in
from hookd.host import git as host_git
from hookd.host.git import Git
from hookd.host.trees import changed_paths
from hookd.model.effects import Discard, TreeChange
from tests.support.lab import UNSAVED_WORK

# Each trap is a script that leaves a file of its own name in ~/marks.
TRAPS = rf"""
mkdir ~/marks ~/traps
for name in fsmonitor pager external driver textconv clean process included gpg ssh alias hook submodule git; do
  printf '#!/bin/sh\n: > %s/marks/%s\nexit 1\n' ~ $name > ~/traps/$name; chmod +x ~/traps/$name
done
git -c protocol.file.allow=always submodule -q add ./ vendor; git commit -qm vendor
git cat-file commit HEAD | sed '/^committer/a\
gpgsig -----BEGIN PGP SIGNATURE-----\
\ -----END PGP SIGNATURE-----' | git hash-object -wt commit --stdin | xargs git update-ref HEAD
git branch topic HEAD~2; echo s >> README.md; echo s > s.txt; git stash -qu; git worktree add -q --detach ../side
echo absent > absent.dat; git add absent.dat; git commit -qm absent; git branch partial; git reset -q --hard HEAD~1
rm -f .git/objects/$(git rev-parse partial:absent.dat | sed 's,..,&/,')
{UNSAVED_WORK}; echo x >> notes.txt; echo x >> docs/gen/api.json; echo x >> vendor/notes.txt
touch -t 200101010000 README.md src/styles/site.css docs/config.txt vendor/README.md
printf '%s\n' '*.md filter=a.b' '*.css filter=long' 'config.txt filter=inc' '*.py diff=text' '*.json diff=ext' \
  > .gitattributes
printf '[filter "inc"]\nclean = %s\n' ~/traps/included > .git/more; git config include.path more
for pair in core.fsmonitor=fsmonitor core.pager=pager diff.external=external diff.ext.command=driver \
  diff.text.textconv=textconv filter.a.b.clean=clean filter.long.process=process gpg.program=gpg core.sshCommand=ssh; do
  git config ${{pair%=*}} ~/traps/${{pair#*=}}
done
git config alias.st "!$HOME/traps/alias"; git config log.showSignature true; git config format.pretty '%G? %s'
git config remote.origin.url host.invalid:x; git config remote.origin.promisor true
git config diff.submodule diff; git config submodule.recurse true; git config status.submoduleSummary true
git -C vendor config core.fsmonitor ~/traps/submodule
cp ~/traps/hook .git/hooks/post-index-change; cp ~/traps/git git
"""
LISTS = """
ls-files -m -o
ls-files -d --exclude-standard
ls-tree -r --name-only HEAD
status --porcelain
diff --name-only
diff --name-only HEAD partial
diff --cached --name-only
grep -l colour
grep -l --cached colour
show --name-only --format= HEAD
"""
COMMANDS = """
git diff | git apply -R; git diff HEAD~2 | patch -p1; git show | git apply; git show partial | git apply
git show partial:absent.dat | git apply; git st; git submodule foreach true; git rm -r docs; git checkout docs
git restore -s HEAD~2 protected; git checkout partial -- absent.dat; git checkout-index -a --prefix=out/
git reset --hard topic; git switch partial; git merge topic; git rebase topic; git cherry-pick topic; git revert HEAD
git stash -a; git stash drop; git clean -fx; git clean -fx src
git stash pop; git branch -D topic; git worktree remove -f ../side; git reflog expire --expire=now; git gc --prune=now
git push -f; git push --mirror; git --git-dir=.git --work-tree=docs checkout -f
"""
PLAIN_GIT = """
git -c filter.long.process= status; git -c core.fsmonitor=false diff notes.txt
git diff docs; git diff --no-ext-diff src/app.py
git hash-object README.md docs/config.txt; git hash-object src/styles/site.css; git log -1; git st
git cat-file -p partial:absent.dat; git -c filter.long.process= add notes.txt; PATH=.:$PATH git
"""


def ask_everything(lab, commands):
    host = lab.host()
    for command in commands:
        for effect in lab.effects(command):
            if isinstance(effect, TreeChange):
                changed_paths(host, effect)
            elif isinstance(effect, Discard):
                loss_of(host, effect)
                default_branches(host, effect)
    return unsaved_in(host, str(lab.project)), history_of(host, str(lab.project))


def everything_in(folder):
    return {path: (path.lstat().st_mtime_ns, path.lstat().st_ino) for path in folder.rglob("*")}


@pytest.fixture
def questions(monkeypatch):
    asked, run = [], Git._run

    def record(git, folder, command, arguments, stdin):
        answer = run(git, folder, command, arguments, stdin)
        asked.append((command, arguments, answer is not None))
        return answer

    monkeypatch.setattr(Git, "_run", record)
    return asked


def test_no_trap_springs_for_hookd_and_all_do_for_plain_git(lab, questions, monkeypatch):
    lab.bash(TRAPS)
    home = lab.project.parent
    monkeypatch.chdir(lab.project)
    monkeypatch.setenv("PATH", f".:{os.environ['PATH']}")
    monkeypatch.setenv("GIT_EXTERNAL_DIFF", f"{home}/traps/external")
    host_git.git_program.cache_clear()
    before = everything_in(lab.project)

    lists = [f"PATH=.:$PATH; git -c core.pager=./git {row} | xargs rm" for row in LISTS.strip().split("\n")]
    unsaved, _ = ask_everything(lab, lists + COMMANDS.replace("\n", ";").split(";"))
    assert lab.host().git.ask(str(lab.project), "check-ignore", "-v", "-n", "--", "README.md", "build/out.js")

    assert os.listdir(home / "marks") == []
    assert everything_in(lab.project) == before
    assert f"{lab.project}/src/app.py" in unsaved.modified
    answered = {command for command, _, has_answer in questions if has_answer}
    assert answered >= {"branch", "config", "diff", "for-each-ref", "grep", "log", "ls-files", "ls-tree", "merge-base"}
    assert {command for command, *_ in questions} - answered <= {"cat-file", "fsck"}  # they miss the absent object

    subprocess.run(["bash", "-c", PLAIN_GIT], cwd=lab.project, env=lab.env, capture_output=True, timeout=20)
    needs_a_terminal = {"pager"}
    assert set(os.listdir(home / "marks")) == set(os.listdir(home / "traps")) - needs_a_terminal


@pytest.mark.parametrize("word", ["--output=EVIL", "-OEVIL", "--open-files-in-pager=EVIL", "EVIL"])
def test_no_word_of_a_command_reaches_git_as_an_option(lab, questions, word):
    lab.bash(UNSAVED_WORK)
    templates = [f"git {row} @ | xargs rm" for row in LISTS.strip().split("\n")] + [
        "git grep -l -e @ | xargs rm",
        "git diff --name-only --diff-filter=@ | xargs rm",
        "git status --porcelain=@ | xargs rm",
        "git diff @ | git apply",
        "git restore -s @ docs",
        "git restore -- @",
        "git reset --hard -- @",
        "git cherry-pick -- @",
        "git merge -- @",
        "git rebase --onto @ HEAD",
        "git branch -f -- main @",
        "git tag -- keep @; git branch -D main",
        "git clean -f -e @",
        "git add -- @; git reset --hard",
        "git rm -- @ '*'",
        "git push -f --repo @",
    ]
    ask_everything(lab, [template.replace("@", word) for template in templates])
    assert any(word in arguments for _, arguments, _ in questions)
    for command, arguments, _ in questions:
        ends = [number for number, argument in enumerate(arguments) if argument in ("--", "--end-of-options")]
        assert "EVIL" not in " ".join(arguments[: min(ends, default=None)]), (command, arguments)
    assert not (lab.project / "EVIL").exists()


def test_no_trap_springs_with_a_git_that_ignores_settings_in_the_environment(lab, monkeypatch):
    """As every git before 2.31 does."""
    lab.bash(TRAPS)
    old = lab.write("../old-git", f'#!/bin/sh\nunset GIT_CONFIG_COUNT\nexec {shutil.which("git")} "$@"\n')
    old.chmod(0o755)
    monkeypatch.setattr(host_git, "git_program", lambda: str(old))
    assert f"{lab.project}/src/app.py" in unsaved_in(lab.host(), str(lab.project)).modified
    assert os.listdir(lab.path / "marks") == []


def test_a_filter_that_cannot_be_switched_off_keeps_git_from_running(lab):
    lab.bash("echo '* filter=a=b' > .gitattributes; git config filter.a=b.clean 'touch ~/ran'; touch -t 200101010000 *")
    assert lab.host().git.ask(str(lab.project), "status") is None
    assert not (lab.path / "ran").exists()


@pytest.mark.parametrize("make", ["mkdir", "touch"])
def test_an_empty_dot_git_is_no_checkout(lab, make):
    lab.bash(f"mkdir ../plain && {make} ../.git src/.git && echo x >> notes.txt")
    host = lab.host()
    assert [host.checkout_of(f"{lab.path}/{name}") for name in ("plain", "project/src")] == [None, str(lab.project)]
    assert lab.decide("cd src && git reset --hard") == "ask"
