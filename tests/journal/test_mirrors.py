"""Mirrors of real repositories: what they hold, which repository is which, and what comes back."""

import math
import os
import subprocess
import time
from pathlib import Path

import pytest

from hookd.journal.mirrors import CannotRestore, Mirrors
from tests.support.installed import wait_until
from tests.support.mirrored import PRUNE, Mirrored, blob

START = "git init -q -b main; commit one; commit two"
STATE = (
    "git fsck --full --no-dangling; git show-ref --head; git status -sb; git reflog; git stash list; cat .git/config"
)
LARGE = "head -c 1000000 /dev/urandom > large; git add large; git commit -qm large"
SUBMODULE = "git -c protocol.file.allow=always submodule -q"
ORIGIN = "git init -q -b main ../origin; (cd ../origin; commit old; commit one; git config uploadpack.allowFilter true)"


@pytest.fixture
def repo(tmp_path):
    """The store's name has every character that is special in an alternates file."""
    return Mirrored(tmp_path, tmp_path / 'st"o:r\\e\n#')


@pytest.mark.parametrize("loss", ["rm -rf .git", f"git reset -q --hard HEAD~; {PRUNE}", "git repack -qad; rm -rf .git"])
@pytest.mark.parametrize("packing", ["true", "git gc -q"])
def test_blobs_outlast_git(repo, packing, loss):
    repo.after(START)
    repo.after(f"commit three; {packing}")
    repo.after(loss)
    assert [repo.holds(word) for word in ("one", "three", "never")] == [True, True, False]


def test_a_batch_takes_one_process_and_nothing_takes_none(repo, monkeypatch):
    started, popen = [], subprocess.Popen
    repo.bash(START)
    monkeypatch.setattr(subprocess, "Popen", lambda *words, **options: started.append(1) or popen(*words, **options))
    assert not repo.holds("one")
    repo.mirrors.name_of(repo.git)
    repo.mirrors.update(repo.git)
    assert (repo.mirrors.holding([]), list(repo.mirrors.read([b"?unread"])), started) == (set(), [], [])

    ids = [blob(str(number)) for number in range(20_000)] + [blob("two")]  # far more than a pipe holds
    assert repo.mirrors.holding(ids) == dict(repo.mirrors.read(ids)).keys() == {blob("two")}
    assert len(started) == 2


def test_a_reader_may_stop_early(repo):
    repo.after(f"{START}; {LARGE}")
    blobs = repo.mirrors.read([blob("one"), bytes.fromhex(repo.bash("git rev-parse HEAD:large"))])
    assert next(blobs) == (blob("one"), b"one\n")
    blobs.close()


def test_only_folders_with_new_objects_are_listed(repo, monkeypatch):
    repo.after(START)
    time.sleep(0.05)
    repo.after("true")
    id_, listed, scandir = repo.bash("echo new | git hash-object -w --stdin"), [], os.scandir
    monkeypatch.setattr(os, "scandir", lambda path: listed.append(path) or scandir(path))
    repo.mirrors.name_of(repo.git)
    assert {path.rpartition("/")[2] for path in listed} <= {"objects", id_[:2]}
    assert repo.holds("new")


@pytest.mark.parametrize(
    "script",
    [
        "git checkout -qb other; git config a.b c; git tag t; commit three; git gc -q",
        f"git checkout -q --orphan new; commit three; git branch -qD main; {PRUNE}",
        "git init -q",
        "chmod -R g+w .git",
        "cp -r .git ../kept; rm -rf .git; cp -r ../kept .git",
        "tar cf ../kept.tar .git; rm -rf .git; tar xf ../kept.tar; git branch other",
    ],
)
@pytest.mark.parametrize("restarts", [False, True])
def test_the_same_repository_keeps_its_name(repo, script, restarts):
    name = repo.after(START)
    if restarts:
        repo.restart()
    assert repo.after(script) == name


@pytest.mark.parametrize(
    ("start", "script"),
    [
        (START, "rm -rf .git; git init -q -b main"),
        (START, "rm -rf .git/*; git init -q -b main; git add .; git commit -qm one"),
        ("git init -q; echo a > a; git add a", "rm -rf .git; git init -q"),
        (f"{START}; cp -a .git ../old; commit three", "rm -rf .git; cp -a ../old .git"),
        (f"{ORIGIN}; git clone -q ../origin .; commit mine", "rm -rf .git *; git clone -q ../origin ."),
    ],
)
def test_a_replaced_repository_gets_a_new_name_and_the_old_one_comes_back(repo, start, script):
    name = repo.after(start)
    before = repo.bash("git show-ref || true; git ls-files -s")
    time.sleep(0.02)
    assert repo.after(script) not in (name, None)
    with pytest.raises(CannotRestore, match="another repository"):
        repo.mirrors.restore(name, repo.git)
    repo.delete_and_restore(name)
    assert repo.bash("git show-ref || true; git ls-files -s") == before
    assert repo.after("git fsck") == name


def test_a_moved_repository_keeps_its_name_and_a_copy_gets_its_own(repo):
    def at(folder):
        return f"{repo.project}/{folder}/.git"

    name = repo.after(f"mkdir a; cd a; {START}", at("a"))
    assert repo.after("mv a b; cd b; commit three", at("b")) == name
    assert repo.after("cp -al b c", at("c")) != name
    assert repo.after("true", at("b")) == name
    assert repo.holds("three")


@pytest.mark.parametrize(
    "start",
    [
        START,
        "git init -q -b main; git commit -q --allow-empty -m none; git gc -q",
        f"{START}; git tag -am note v1; git branch a/b; echo x > one; git stash -q; echo y > two; git add two",
        f"{START}; git checkout -q --detach; commit three",
        f"{START}; git checkout -qb other HEAD~; echo x > two; git add two; git commit -qm x; git merge main || true",
        "git init -q --object-format=sha256; commit one; git gc -q; commit two",
        "git init -q --template=; commit one",
        f"{ORIGIN}; git clone -q --depth 1 file://$PWD/../origin .; commit mine",
        f"{ORIGIN}; git clone -q --filter=blob:none file://$PWD/../origin .; commit mine",
        f"{ORIGIN}; git clone -q --shared ../origin .; commit mine",
        f"{START}; mv .git/objects ../objects; ln -s $PWD/../objects .git/objects",
    ],
)
def test_a_deleted_repository_comes_back_as_it_was(repo, start):
    name = repo.after(start)
    before = repo.bash(STATE)
    repo.bash("rm -rf ../origin")
    assert repo.delete_and_restore(name) == []
    assert repo.bash(STATE) == before
    assert repo.mirrors.name_of(repo.git) == name


def test_submodules_worktrees_hooks_and_lfs_objects_come_back(repo):
    lfs = f".git/lfs/objects/ab/cd/abcd{'0' * 60}"
    repo.after(f"{ORIGIN}; {START}")
    name = repo.after(f"""
        {SUBMODULE} add ../origin vendor/lib; git commit -qm lib; (cd vendor/lib; commit inner)
        git worktree add -q ../side; (cd ../side; {SUBMODULE} update --init; cd vendor/lib; commit aside)
        echo true > .git/hooks/pre-push; chmod +x .git/hooks/pre-push; ln -s ../../one .git/hooks/linked
        mkdir -p $(dirname {lfs}); echo large > {lfs}; mkfifo .git/pipe; touch .git/index.lock
    """)
    state = f"""
        for folder in . vendor/lib ../side ../side/vendor/lib; do (cd $folder; git fsck; git log; git status -s); done
        test -x .git/hooks/pre-push; readlink .git/hooks/linked; cat {lfs}
    """
    before = repo.bash(state)
    assert repo.delete_and_restore(name) == []
    assert repo.holds("inner")
    assert repo.holds("aside")
    assert repo.bash(f"{state} test ! -e .git/index.lock") == before


def test_packing_the_current_branch_is_no_damage(repo):
    repo.after(START)
    name = repo.after("commit three; git pack-refs --all")
    before = repo.bash(STATE)
    repo.delete_and_restore(name)
    assert repo.bash(STATE) == before


@pytest.mark.parametrize("refs", [1, 60])
def test_refs_follow_the_latest_state(repo, refs):
    repo.after(f"{START}; git branch a; git branch b/c; for n in $(seq {refs}); do git branch n$n; done; sleep 0.05")
    repo.after("git branch -qD a b/c; git branch a/b; git branch b; commit three; sleep 0.05")
    name = repo.after("git reset -q --hard HEAD~2")
    before = repo.bash(f"{STATE}; git reflog main")
    repo.delete_and_restore(name)
    assert repo.bash(f"{STATE}; git reflog main") == before


@pytest.mark.parametrize(
    "damage",
    [
        "rm -r .git/refs/heads",
        "rm .git/refs/heads/other .git/index .git/packed-refs .git/config; rm -r .git/logs",
        "rm -r .git/objects/*",
        "rm -r .git/objects",
        "rm .git/HEAD",
        "find .git -type f -delete",
        "git config a.b c; rm -r .git/refs/*",
        ": > .git/HEAD",
        ": > .git/refs/heads/main",
    ],
)
def test_a_half_deleted_repository_leaves_the_mirror_whole(repo, damage):
    name = repo.after(f"{START}; git tag v1; git gc -q; commit three; git branch other")
    before = repo.bash(STATE)
    repo.after(damage)
    repo.delete_and_restore(name)
    assert repo.bash(STATE) == before


def test_what_a_deletion_left_is_completed(repo):
    name = repo.after(START)
    before = repo.bash(STATE)
    repo.after("rm -r .git/HEAD .git/refs")
    repo.mirrors.restore(name, repo.git)
    assert repo.bash(STATE) == before


def test_nothing_is_restored_over_a_file_or_from_nothing(repo):
    name = repo.after(START)
    repo.bash("rm -rf .git; echo 'gitdir: elsewhere' > .git")
    assert (repo.mirrors.has(name), repo.mirrors.has("0123")) == (True, False)
    for which, told in ((name, "a file"), ("0123", "no longer kept")):
        with pytest.raises(CannotRestore, match=told):
            repo.mirrors.restore(which, repo.git)


def test_a_partial_clone_fetches_nothing(repo):
    repo.after(f"""
        {ORIGIN}; git clone -q --no-checkout --filter=blob:none file://$PWD/../origin .
        git config remote.origin.uploadpack "touch $PWD/ran; git-upload-pack"
    """)
    assert not repo.holds("one")
    assert not (repo.project / "ran").exists()
    repo.after("git checkout -q main")
    assert repo.holds("one")
    assert (repo.project / "ran").exists()


def test_a_folder_whose_name_is_not_text_is_mirrored(repo):
    git_folder = os.fsdecode(os.fsencode(repo.project) + b"/\xff/.git")
    name = repo.after(f"mkdir $'\\xff'; cd $'\\xff'; {START}", git_folder)
    repo.restart()
    assert (repo.mirrors.name_of(git_folder), repo.mirrors.usage().repositories) == (name, 1)


def test_links_count_only_once_git_has_dropped_them(repo):
    repo.after(f"{START}; {LARGE}")
    assert repo.mirrors.usage().bytes < 100_000
    assert repo.mirrors.prune(0, math.inf, ()) == 0
    assert not repo.mirrors.has_lost_blobs

    dropped = time.time() - 0.02
    name = repo.after(f"commit three; git reset -q --hard HEAD~2; {PRUNE}")
    assert repo.mirrors.usage().bytes > 1_000_000
    assert repo.mirrors.prune(2_000_000, dropped, ()) == 0
    assert repo.mirrors.prune(500_000, dropped, ()) > 1_000_000
    assert repo.mirrors.usage().bytes < 100_000
    assert Mirrors(repo.store).has_lost_blobs
    wait_until(lambda: not os.listdir(f"{repo.store}/mirrors/trash"))
    repo.delete_and_restore(name)
    repo.bash("git fsck")


def test_what_git_dropped_expires(repo):
    repo.after(f"{START}; git gc -q")
    repo.bash(f"git reset -q --hard HEAD~; {PRUNE}")
    repo.mirrors.prune(math.inf, math.inf, ())
    assert (repo.holds("one"), repo.holds("two")) == (True, False)


def test_the_journals_of_two_worktrees_share_the_cost(repo):
    repo.after(f"{START}; {LARGE}")
    other = Mirrors(f"{repo.home}/other")
    other.name_of(repo.git)
    repo.after(f"git reset -q --hard HEAD~; {PRUNE}")
    assert 1_000_000 < repo.mirrors.usage().bytes + other.usage().bytes < 1_200_000


def test_a_deleted_repository_that_a_record_names_goes_last_and_whole(repo):
    needed = repo.after(f"{START}; {LARGE}")
    unused = repo.after(f"rm -rf .git; git init -q; commit three; {LARGE}")
    repo.after("rm -rf .git")
    repo.mirrors.prune(1_500_000, 0, {needed})
    assert (repo.mirrors.has(needed), repo.mirrors.has(unused), repo.holds("three")) == (True, False, False)
    repo.mirrors.prune(1_500_000, math.inf, {needed})
    assert repo.holds("one")
    repo.mirrors.prune(500_000, 0, {needed})
    assert (repo.mirrors.has(needed), repo.mirrors.usage().bytes) == (False, 0)


def test_a_removed_submodule_expires_whole(repo):
    repo.after(f"{ORIGIN}; {START}; {SUBMODULE} add ../origin lib; git commit -qm lib")
    name = repo.after("git rm -q lib; rm -rf .git/modules/lib")
    assert repo.holds("old")
    repo.mirrors.prune(math.inf, math.inf, ())
    assert not repo.holds("old")
    repo.delete_and_restore(name)
    assert not Path(repo.git, "modules/lib").exists()


def test_erasing_leaves_no_link_and_harms_no_repository(repo):
    repo.after(START)
    repo.mirrors.erase()
    assert not repo.holds("one")
    assert repo.bash("git fsck; find .git -type f -links +1") == ""
    repo.after("true")
    assert repo.holds("one")


@pytest.mark.parametrize("limit", ["size", "age"])
def test_the_git_folder_of_a_removed_worktree_counts_and_gives_way(lab, limit):
    mirrors, git_folder = Mirrors(str(lab.path / "store")), f"{lab.project}/.git"
    lab.bash("git worktree add -q --detach side; head -c 100000 /dev/zero > .git/worktrees/side/large")
    mirrors.update(git_folder)
    lab.bash("git worktree remove side; git commit -q --allow-empty -m later")
    mirrors.update(git_folder)
    mirrors.prune(math.inf, time.time() - 60, ())
    assert mirrors.usage().bytes > 100_000
    mirrors.prune(*((90_000, 0) if limit == "size" else (math.inf, time.time() + 60)), ())
    assert (mirrors.usage().bytes < 90_000, mirrors.usage().repositories) == (True, 1)
