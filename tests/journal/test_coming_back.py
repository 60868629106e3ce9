"""Unsaved work that an opaque program destroys comes back with one undo, wherever it was."""

import pytest

COMMIT = "git -c user.name=a -c user.email=a@example.invalid commit -qm mine"

# Each has a setup, what the program does, and a check that fails in between.
CASES = {
    "a nested repository": (
        f"git init -q n; cd n; echo mine > f; git add f; {COMMIT}; git gc -q",
        "rm -rf n",
        "git -C n show HEAD:f | grep mine",
    ),
    "a bare repository": ("git clone -q --bare . b.git", "rm -rf b.git", "git --git-dir b.git fsck"),
    "a worktree": ("git worktree add -q w; echo mine > w/idea", "rm -rf w", "git -C w status -s | grep idea"),
    "a checkout among packages": (
        "git init -q node_modules/m; echo mine > node_modules/m/f.js",
        "rm -rf node_modules",
        "grep mine node_modules/m/f.js",
    ),
    "a database in build output": ("echo mine > build/app.db", "rm -r build", "grep mine build/app.db"),
    "a stash that is pruned": (
        "echo mine > notes.txt",
        "git stash -q; git stash clear; git gc -q --prune=now",
        "grep mine notes.txt",
    ),
    "a folder that becomes a link": ("mkdir d; echo mine > d/app.py", "rm -r d; ln -s src d", "grep mine d/app.py"),
    "odd names": (
        r"mkdir d; echo mine | tee d/$'a\nb' d/$'\xff' 'd/-rf *'",
        "rm -r d",
        "cat d/* | grep -c mine | grep 3",
    ),
    "outside git": ("rm -rf .git; echo mine > src/new.py", "rm -r src", "grep mine src/new.py"),
}


@pytest.mark.parametrize(("setup", "does", "check"), CASES.values(), ids=CASES)
def test_it_comes_back(live, setup, does, check):
    live.bash(f"git rm -q .hookd.toml; git commit -qm defaults; {setup}")
    live.call("make", does, session_id="one")
    live.bash(f"! ({check})")
    live.run("undo", "--session", "one")
    live.bash(check)
