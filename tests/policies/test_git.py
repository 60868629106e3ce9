"""Each command is judged, and then run by real git, which has to bear the decision out."""

import pytest

from hookd.config.compare import loosenings
from hookd.config.document import read_document
from hookd.model.findings import strictest
from tests.support.lab import Lab

BRANCHES = '[git]\nprotected-branches = ["main", "release/*"]\n'
HOOKS = "[git]\nkeep-hooks = true\n"
# Every branch is ahead of the remote's, `topic` is checked out, and a change is staged.
SETUP = """
git add -A; git commit -qm profile; git init -q --bare .git/remote; git remote add origin .git/remote
git branch release/1; git branch topic; git push -qu origin main release/1 topic; git tag release/tag
for b in release/1 main topic; do git switch -q $b; echo x > ${b#*/}.txt; git add -A; git commit -qm $b; done
git config alias.ci commit; git config alias.up '!git push origin'; git config pull.rebase false
for h in pre-commit pre-push pre-merge-commit; do
  printf '#!/bin/sh\\necho $0 >> .git/ran\\n' > .git/hooks/$h; chmod +x .git/hooks/$h
done
echo more >> notes.txt; git add notes.txt
"""
PROTECTED = "for d in .git .git/remote; do git --git-dir $d for-each-ref refs/heads/main refs/heads/release; done"
MAIN = "git reset -q --hard; git switch -q main"
UPSTREAM = "git config push.default upstream"


@pytest.fixture(scope="module")
def template(tmp_path_factory, lab_template):
    lab = Lab(tmp_path_factory.mktemp("git"), lab_template)
    lab.write(".hookd.toml", BRANCHES)
    lab.bash(SETUP)
    return lab.project


@pytest.fixture
def repo(tmp_path, template):
    return Lab(tmp_path, template)


def decide(lab, command, profile=None):
    if profile:
        lab.write(".hookd.toml", profile)
    return strictest(one for one in lab.findings("Bash", {"command": command}) if one.rule == "git") or "pass"


@pytest.mark.parametrize(
    ("setup", "stopped", "passed"),
    [
        ("git switch -q main", "git commit -m x", "git commit --dry-run -m x"),
        ("git switch -q main", "git -C src ci --amend -m x", "git checkout -b new && git commit -m x"),
        ("git switch -q main", "git commit -m x && git switch -c new", "git switch - && git commit -m x"),
        ("", "git switch release/1 && git commit -m x", "git checkout main -- src && git commit -m x"),
        ("", "git checkout - && git commit -m x", "git switch main && git switch - && git commit -m x"),
        ("", "git switch -c release/2; git commit -m x", "git switch --detach main; git commit -m x"),
        ("", "git symbolic-ref HEAD refs/heads/main; git ci -m x", "git checkout origin/main; git ci -m x"),
        ("", "git worktree add w main && git -C w commit --allow-empty -nm x", "git init n; git -C n status"),
        ("", "git config alias.p push; git p origin main", "git push -n origin main"),
        (MAIN, "git merge --no-edit topic", "git merge origin/main; git pull; git pull origin main"),
        (MAIN, "git cherry-pick topic", "git cherry-pick -n topic"),
        (MAIN, "git revert --no-edit HEAD", "git merge --squash topic"),
        (MAIN, "git pull --no-edit . topic", "git rebase origin/main"),
        (MAIN, "git rebase topic", "git rebase main topic"),
        (MAIN, "git push", "git push origin topic"),
        (MAIN, "git push -u origin HEAD", "git push --tags"),
        (MAIN, "git push origin @", "git push origin main:other"),
        (MAIN, "git push origin $(git branch --show-current)", "git -c push.default=nothing push"),
        ("", "git push origin topic:main", "git push; git push origin HEAD"),
        ("", "git push origin +HEAD:refs/heads/main", "git push origin HEAD:refs/for/main"),
        ("", "git up heads/main", "git push origin release/tag; git push origin tag release/tag"),
        ("", "git push origin :release/1", "git push origin :topic"),
        ("", "git push --del origin release/1", "git push -o main origin topic"),
        ("", "git push --all", "git push origin 'refs/heads/*:refs/heads/backup/*'"),
        ("", "git push --mirror", "git push origin 'refs/heads/t*'"),
        ("", "git push origin :", "git push origin 'refs/tags/*'"),
        ("", "git push origin 'refs/heads/*'", "git push origin 'refs/heads/*' ^refs/heads/main '^refs/heads/r*'"),
        ("", "git -c push.default=matching push", "git -c push.default=current push"),
        ("", "git config remote.origin.mirror true; git push", "git config push.default; git push"),
        ("git branch -qu origin/main", "git -c push.default=upstream push", "git push"),
        (f"{UPSTREAM}; git branch -qu origin/main", "git push origin topic", "git push origin HEAD"),
        (UPSTREAM, "git branch -u origin/main && git push", "git push"),
        (UPSTREAM, "git switch -c n origin/main && git ci -m x && git push", "git switch -c n && git push origin n"),
        ("git config remote.origin.push refs/heads/topic:refs/heads/main", "git push origin topic", "git up topic:a"),
        ("git config remote.origin.push main; git config --add remote.origin.push topic", "git push", "git up topic"),
    ],
)
def test_protected_branches(tmp_path, template, setup, stopped, passed):
    for command, expected in ((stopped, "deny"), (passed, "pass")):
        lab = Lab(tmp_path / expected, template)
        lab.bash(setup)
        assert decide(lab, command) == expected, command
        before = lab.bash(PROTECTED)
        after = lab.bash(f"({command}) >&2 || true; {PROTECTED}")
        assert (after != before) == (expected == "deny"), command


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git push origin $(mytool)", "ask"),
        ("git push origin HEAD:fix/$(mytool)", "pass"),
        ("git push origin HEAD:release/$(mytool)", "ask"),
        ("git switch $(mytool) && git commit -m x", "ask"),
        ("mytool && git switch main; git commit -m x", "ask"),
        ("git switch main; git checkout -b topic; git commit -m x", "ask"),
        ("git switch main; git switch new || git switch -c new; git commit -m x", "pass"),
        ("git switch main && git pull && git switch -c new && git add -A && git commit -m x && git push", "pass"),
        ("git init -b main new && cd new && git commit -m x", "pass"),
        ("git commit -n -m x", "pass"),
    ],
)
def test_what_is_not_known(repo, command, expected):
    assert decide(repo, command) == expected


def test_it_governs_the_repository_wherever_the_call_comes_from(repo):
    repo.bash("git worktree add -q ../tree main; git init -qb main ../other")
    assert [decide(repo, f"git -C ../{name} commit -m x") for name in ("tree", "other")] == ["deny", "pass"]
    command = {"command": f"git -C {repo.project} push origin main"}
    assert [one.rule for one in repo.findings("Bash", command, cwd=str(repo.path / "other"))] == ["git"]


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("git commit --no-verify -m x", "deny"),
        ("git commit --no-verif -m x", "deny"),
        ("git ci -anm x", "deny"),
        ("git commit -m x -n", "deny"),
        ("git push --no-veri", "deny"),
        ("git reset -q --hard; git merge --no-verify --no-edit main", "deny"),
        ("git -c core.hookspath=/dev/null commit -m x", "deny"),
        ("git -c Core.HooksPath=/dev/null up topic", "deny"),
        ("git -c alias.c='-c core.hooksPath=no commit' c -m x", "deny"),
        ("P=no git --config-env core.hooksPath=P commit -m x", "deny"),
        ("GIT_CONFIG_COUNT=1 GIT_CONFIG_KEY_0=core.hooksPath GIT_CONFIG_VALUE_0=no git commit -m x", "deny"),
        ("GIT_CONFIG_PARAMETERS=\"'core.hooksPath=no'\" git commit -m x", "deny"),
        ("git config --local core.hooksPath /dev/null; git commit -m x", "deny"),
        ("git commit -m -n", "pass"),
        ("git commit -mn", "pass"),
        ("git commit -uno -m 'Drop --no-verify'", "pass"),
        ("git commit --mess --no-verify", "pass"),
        ("git commit -n --verify -m x", "pass"),
        ("git push -n", "pass"),
        ("git reset -q --hard; git merge -n --no-edit main", "pass"),
        ("git config --get core.hooksPath x; git config core.hooksPath; git commit -m x", "pass"),
        ("git -c core.hooksPath=no status; git commit -m x", "pass"),
    ],
)
def test_keep_hooks(repo, command, expected):
    assert decide(repo, command, HOOKS) == expected
    repo.bash(f"set +e; {command}")
    assert (repo.project / ".git/ran").exists() == (expected == "pass")


def test_hook_managers_and_setup_scripts(repo):
    repo.bash("git config core.hooksPath .githooks")
    repo.write("setup.sh", "git config core.hooksPath scripts\n")
    repo.write("off.sh", "git config core.hooksPath /dev/null\n")
    expected = {
        "HUSKY=0 git commit": "deny",
        "export LEFTHOOK=false; git push": "deny",
        "env SKIP=ruff sh -c 'git commit'": "deny",
        "LEFTHOOK_EXCLUDE=lint git rebase main": "deny",
        "git config unset core.hooksPath": "deny",
        "git config --global --unset core.hooksPath": "deny",
        "sh off.sh": "deny",
        "HUSKY=$(mytool) git commit": "ask",
        "HUSKY=1 SKIP= git commit": "pass",
        "HUSKY=0; git commit": "pass",
        "HUSKY=0 npm ci && git commit": "pass",
        "git config core.hooksPath .githooks": "pass",
        "git config core.hooksPath scripts": "deny",
        "sh setup.sh": "pass",
    }
    assert {command: decide(repo, command, HOOKS) for command in expected} == expected


def document(text):
    return read_document(text.encode(), is_user=False)


def test_loosenings_and_faults():
    both = BRANCHES + "keep-hooks = true"
    for looser in (BRANCHES, HOOKS, both.replace('"main", ', "")):
        assert loosenings(document(both), document(looser))
        assert not loosenings(document(looser), document(both))
    (fault,) = document('[git]\nprotected-branches = ["main, dev"]').faults
    assert (fault.line, "one name or glob an entry" in fault.cause) == (2, True)
