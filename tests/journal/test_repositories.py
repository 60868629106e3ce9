"""Repositories in a project, as a running daemon records them."""

import math
import os
from contextlib import closing

import pytest

from hookd.journal.contents import Contents, read_only
from hookd.journal.layout import folder_of
from hookd.journal.manifest import Manifest
from hookd.journal.mirrors import Mirrors
from hookd.journal.states import state_from

PRUNE = "git reflog expire --expire=now --all; git gc -q --prune=now"


def changes(live, root=None):
    """Each changed path's first state before and last state after, with the content of the first."""
    folder, found = folder_of(str(root or live.project), live.places), {}
    with closing(read_only(folder)) as database:
        query = "SELECT path, before_mode, before_size, before_content FROM changes ORDER BY first DESC"
        for path, *columns in database.execute(query).fetchall():
            before = state_from(*columns)
            content = before and dict(Contents(folder, database).read([before.content])).get(before.content)
            found[os.path.relpath(os.fsdecode(path), root or live.project)] = before, content
    return found


def is_copied(live, path, root=None):
    with closing(read_only(folder_of(str(root or live.project), live.places))) as database:
        return Manifest(database).get(str(path)).is_copy


def mirrors_of(live):
    return Mirrors(folder_of(str(live.project), live.places))


@pytest.mark.parametrize("loss", ["rm -rf .git notes.txt", "rm -rf .git notes.txt; git init -q"])
def test_a_deleted_repository_is_a_change_with_its_latest_commits(lab, served, loss):
    lab.call("make", "git checkout -qb topic/new; git commit -q --allow-empty -m first")
    lab.call("make", "git commit -q --allow-empty -m second")
    log, notes = lab.bash("git log --all"), (lab.project / "notes.txt").read_bytes()
    assert not is_copied(lab, lab.project / "notes.txt")
    lab.call("make", loss)
    found = changes(lab)
    assert (found.keys(), found["notes.txt"][1]) == ({".git", "notes.txt"}, notes)
    lab.bash("rm -rf .git")
    mirrors_of(lab).restore(found[".git"][0].content.decode(), f"{lab.project}/.git")
    assert lab.bash("git fsck; git log --all") == log


def test_using_git_is_no_change(live):
    live.call("make", f"git checkout -qb other; git commit -q --amend -m new; git branch -qD main; {PRUNE}")
    live.run("stop")
    live.call("make", "git init -q; git config a.b c")
    assert changes(live) == {}


def test_a_nested_repository_that_a_call_made_outlasts_the_next(lab, served):
    lab.call("make", "git clone -q . inner")
    lab.bash("echo between > free.txt")
    log = lab.bash("git -C inner log")
    lab.call("make", "rm -rf inner")
    with closing(read_only(folder_of(str(lab.project), lab.places))) as database:
        query = "SELECT before_content FROM changes WHERE path = ? AND after_mode IS NULL"
        (name,) = database.execute(query, (os.fsencode(lab.project / "inner/.git"),)).fetchone()
    mirrors_of(lab).restore(name.decode(), f"{lab.project}/inner/.git")
    assert lab.bash("git -C inner fsck; git -C inner log") == log


@pytest.mark.parametrize(
    "script", ["git worktree add -q ../side", "git clone -q --bare . ../bare; git -C ../bare worktree add -q ../side"]
)
def test_a_worktrees_clean_files_need_no_copy(lab, served, script):
    lab.bash(script)
    side, notes = lab.project.parent / "side", (lab.project / "notes.txt").read_bytes()
    lab.call("make", "true", cwd=str(side))
    assert not is_copied(lab, side / "notes.txt", side)
    lab.call("make", "rm -rf .git ../bare ../side/notes.txt", cwd=str(side))
    assert changes(lab, side)["notes.txt"][1] == notes


def test_clean_files_are_left_to_git_again_after_the_links_are_erased(live):
    live.call("make", "true")
    live.run("stop")
    mirrors_of(live).erase()
    live.pre("Write", {"file_path": str(live.project / "notes.txt"), "content": ""})
    live.call("make", "true")
    assert not any(is_copied(live, live.project / name) for name in ("notes.txt", "src/app.py"))
    assert changes(live) == {}


def test_files_are_copied_once_their_mirror_is_pruned(live):
    notes = (live.project / "notes.txt").read_bytes()
    live.call("make", "true")
    live.call("make", "rm -rf .git")
    live.run("stop")
    assert not is_copied(live, live.project / "notes.txt")
    assert mirrors_of(live).prune(0, math.inf, ())
    live.call("make", "rm notes.txt")
    assert changes(live)["notes.txt"][1] == notes
