"""Undo brings back the git folder of a linked worktree or a submodule."""

import pytest

STATE = "git -C side status --short --branch; git -C side log --oneline"
REMOVE = "git worktree remove --force side"
WORK = "cd side; git commit -q --allow-empty -m mine; echo staged > new; git add new; echo more >> notes.txt"


def undo(live):
    return live.run("undo", "--session", "night", check=False)


@pytest.mark.parametrize("later", ["true", "git commit -q --allow-empty -m later"])
def test_a_worktree_comes_back_with_its_index(live, later):
    live.bash(f"git worktree add -q side; {WORK}")
    before = live.bash(STATE)
    live.call("./tool", REMOVE, session_id="night")
    live.call("./tool", later)
    live.call("./tool", "true")
    refs = live.bash("git for-each-ref")
    assert undo(live).returncode == 0
    assert (live.bash(STATE), live.bash("git for-each-ref")) == (before, refs)


@pytest.mark.parametrize(
    ("later", "told"),
    [
        ("git branch -qD side", "has moved or is gone"),
        ("git branch -qf side main", "has moved or is gone"),
        ("git worktree add -q --detach ../side", "now belongs to"),
    ],
)
def test_a_worktree_that_is_not_as_it_was_is_named(live, later, told):
    live.bash(f"git worktree add -q side; {WORK}")
    live.call("./tool", REMOVE, session_id="night")
    live.bash(later)
    refs, done = live.bash("git for-each-ref"), undo(live)
    assert (done.returncode, live.bash("git for-each-ref")) == (1, refs)
    assert told in done.stdout + done.stderr


def test_a_submodule_comes_back_with_its_commits(live):
    live.bash("git clone -q . ../lib; git -c protocol.file.allow=always submodule -q add ../lib side")
    live.bash(f"git -C side config user.name a; git -C side config user.email a@example.com; {WORK}")
    before = live.bash(STATE)
    live.call("./tool", "rm -rf side .git/modules/side", session_id="night")
    live.call("./tool", "git commit -q --allow-empty -m later")
    assert undo(live).returncode == 0
    assert live.bash(STATE) == before
