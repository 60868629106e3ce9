import pytest
from msgspec.structs import asdict

from hookd.analysis.losses import NEW_COMMIT, default_branches, history_of, loss_of, unsaved_in
from hookd.host.git import Git
from hookd.model.effects import Discard, GitStep
from tests.support.lab import UNSAVED_WORK

SETUP = f"""
git switch -qc topic; echo t > draft.md; git add -A; git commit -qm lonely; git switch -q main; git branch merged HEAD~1
git worktree add -q ../side; git worktree add -q ../tidy; echo x > ../side/wip.txt
echo s >> README.md; git stash push -qm old
{UNSAVED_WORK}; echo x >> notes.txt; git add notes.txt
"""
TRACKED = "modified src/app.py; staged notes.txt"
UNTRACKED = "untracked draft.md src/new.py"
IGNORED = "ignored .env build node_modules"
OWN_STASH = "stashes made earlier in this command"
LOSSES = {
    "git reset --hard": TRACKED,
    "git reset --hard topic": f"{TRACKED}; untracked draft.md",
    "git reset --soft HEAD~1": "",
    "git reset --keep HEAD~1": "",
    "git checkout -f": TRACKED,
    "git switch --discard-changes merged": TRACKED,
    "git switch merged": "",
    "git checkout .": "modified src/app.py",
    "git checkout HEAD -- .": TRACKED,
    "git checkout docs": "",
    "git reset -q && git checkout .": "modified notes.txt src/app.py",
    "git restore -SW .": TRACKED,
    "git restore --staged .": "",
    "git -C src restore '*.py'": "modified src/app.py",
    "git rm -rf src": "modified src/app.py",
    "git rm -r src": "",
    "git clean -fd": UNTRACKED,
    "git clean -fdx": f"{UNTRACKED}; {IGNORED}",
    "git clean -fdX": IGNORED,
    "git clean -fd -e '*.py'": "untracked draft.md",
    "git clean -fdn": "",
    "git clean -fd docs": "",
    "cd src; git clean -f": "untracked src/new.py",
    "git stash && git reset --hard": "",
    "git stash; git reset --hard": "",
    "git diff --quiet || git stash; git reset --hard": "",
    "test -f x && git stash; git reset --hard": TRACKED,
    "git -C ../side stash; git reset --hard": TRACKED,
    "git stash push src && git reset --hard": "staged notes.txt",
    "git stash && git clean -fd": UNTRACKED,
    "git stash -u && git clean -fd": "",
    "git stash && git stash drop": OWN_STASH,
    "git stash && git pull && git stash pop": "",
    "git stash && git stash apply && git stash drop": "",
    "git stash && git stash pop && git checkout -f": "modified notes.txt src/app.py",
    "git stash drop": "stashes On main: old",
    "git stash drop stash@{1}": "",
    "git stash clear": "stashes On main: old",
    "git stash pop && git stash clear": "",
    "git stash pop && git restore README.md": "modified README.md",
    "git add -A && git commit -m x && git reset --hard && git clean -fd": "",
    "git add -A && git commit -m x\ngit reset --hard": "",
    "git add -A && git reset --hard": "staged draft.md notes.txt src/app.py src/new.py",
    "git commit -am x && git clean -fd": UNTRACKED,
    "git commit -m x && git reset --hard": "modified src/app.py",
    "git commit -am x && git reset --hard HEAD~1": f"commits {NEW_COMMIT}",
    "git commit -am x && git branch keep && git reset --hard HEAD~1": "",
    "git branch -D topic": "commits lonely",
    "git branch --delete --force topic": "commits lonely",
    "git branch -d topic": "",
    "git branch -D merged": "",
    "git merge topic && git branch -D topic": "",
    "git merge --squash topic && git branch -D topic": "commits lonely",
    "git tag keep topic && git branch -D topic": "",
    "git branch -f topic main": "commits lonely",
    "git branch -f merged topic": "",
    "git branch -M merged topic": "commits lonely",
    "git branch -M trunk": "",
    "git checkout -B topic": "commits lonely",
    "git checkout -B fresh": "",
    "git update-ref -d refs/heads/topic": "commits lonely",
    "git stash && git switch topic && git reset --hard main": "commits lonely",
    "git worktree remove --force ../side": "untracked ../side/wip.txt",
    "git worktree remove -f side": "untracked ../side/wip.txt",
    "git worktree remove ../side": "",
    "git worktree remove --force ../tidy": "",
    "git reflog expire --expire=now --all": "stashes On main: old",
    "git reflog": "",
    "git gc --prune=now": "",
    "git push -f": "remote_branches main",
    "git switch topic && git push -f": "remote_branches topic",
    "git push --force origin HEAD": "remote_branches main",
    "git push origin +topic:refs/heads/main merged": "remote_branches main",
    "git push origin :topic": "remote_branches topic",
    "git push origin --delete main": "remote_branches main",
    "git push --mirror": "remote_branches main merged side tidy topic",
    "git push -f origin refs/tags/v1": "",
    "git push -fn origin main": "",
    "git push origin main": "",
    "git init fresh && cd fresh && git reset --hard && git clean -fd": "",
    'git branch -D "$(mystery)"': "unknown",
    'cd "$(mystery)" && git reset --hard': "unknown",
}


def describe(lab, loss):
    if loss is None:
        return "unknown"
    parts = []
    for field, items in asdict(loss).items():
        names = [item.partition(" ")[2] if field == "commits" and item != NEW_COMMIT else item for item in items]
        names = [lab.short(name).replace(str(lab.project.parent), "..") for name in names]
        parts += [" ".join([field, *names])] if names else []
    return "; ".join(parts)


def discards(lab, command):
    return [effect for effect in lab.effects(command) if isinstance(effect, Discard)]


def lost(lab, command):
    return "; ".join(filter(None, (describe(lab, loss_of(lab.host(), each)) for each in discards(lab, command))))


def test_losses(lab):
    lab.bash(SETUP)
    assert {command: lost(lab, command) for command in LOSSES} == LOSSES


@pytest.mark.parametrize(
    ("setup", "command", "loss"),
    [
        ("", "git reset --hard; git checkout .; git clean -fd; git stash; git stash drop; git stash clear", ""),
        ("rm notes.txt", "git reset --hard", ""),
        ("", "git reset --hard HEAD~1", "commits resize docs"),
        ("git update-ref refs/remotes/origin/main HEAD", "git reset --hard HEAD~1", ""),
        ("git reset -q --hard HEAD~1", "git reflog expire --expire=now --all", "commits resize docs"),
        ("git reset -q --hard HEAD~1; git reflog expire --expire=now --all", "git prune", "commits resize docs"),
        ("git init -q nested; echo x > nested/a", "git clean -fd", ""),
        ("git init -q nested; echo x > nested/a", "git clean -ffd", "untracked nested"),
        ("echo x > new; git add new", "git checkout HEAD .", ""),
        ("echo x > new; git add new", "git restore -SW .", "staged new"),
        ("git config push.default upstream; git config branch.main.merge x", "git push -f", "remote_branches x"),
        (
            "git switch -qc b HEAD~1; echo b >> docs/config.txt; git commit -qam b; git merge -q main || true",
            "git checkout --theirs docs",
            "conflicted docs/config.txt",
        ),
    ],
)
def test_losses_in_other_states(lab, setup, command, loss):
    lab.bash(setup)
    assert lost(lab, command) == loss


def test_a_lease_is_marked_unless_force_overrides_it(lab):
    command = "git push --force-with-lease origin main; git push --force-with-lease -f origin main"
    assert [discard.leased for discard in discards(lab, command)] == [True, False]


def test_default_branch(lab):
    (push,) = discards(lab, "git push -f origin x")
    assert default_branches(lab.host(), push) == {"main", "master"}
    lab.bash("git update-ref refs/remotes/origin/dev HEAD")
    lab.bash("git symbolic-ref refs/remotes/origin/HEAD refs/remotes/origin/dev")
    assert default_branches(lab.host(), push) == {"dev"}


def test_unsaved_files_cost_one_status(lab, monkeypatch):
    lab.bash(UNSAVED_WORK)
    host, asked, run = lab.host(), [], Git._run
    monkeypatch.setattr(
        Git, "_run", lambda git, folder, name, *rest: asked.append(name) or run(git, folder, name, *rest)
    )
    assert describe(lab, unsaved_in(host, str(lab.project))) == f"modified src/app.py; {UNTRACKED}; {IGNORED}"
    steps = [effect.operation for effect in lab.effects("git stash -u") if isinstance(effect, GitStep)]
    assert describe(lab, unsaved_in(host, str(lab.project), steps)) == IGNORED
    assert asked.count("status") == 1


def test_history_that_only_the_git_folder_holds(lab):
    lab.bash("git update-ref refs/remotes/origin/main HEAD~1; echo x >> notes.txt; git stash push -qm wip")
    assert describe(lab, history_of(lab.host(), str(lab.project))) == "stashes On main: wip; commits resize docs"
    lab.bash("git update-ref refs/remotes/origin/main HEAD; git stash drop -q")
    assert describe(lab, history_of(lab.host(), str(lab.project))) == ""
