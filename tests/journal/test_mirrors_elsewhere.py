"""Mirrors on another file system than their repository. Each scenario runs in a mount namespace."""

import math
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.installed import user_env
from tests.support.mirrored import PRUNE, Mirrored
from tests.support.programs import require

UNSHARE = ("unshare", "--mount", "--map-root-user")
LARGE = "head -c 1000000 /dev/urandom > large; git add large; git commit -qm large"
CLONE = f"git init -q -b main ../origin; (cd ../origin; commit pushed; {LARGE}); git clone -q file://$PWD/../origin ."
STATE = "git fsck --full --no-dangling; git show-ref --head; git status -sb; git stash list"


def settled(repo, script):
    """A slow copy goes on in the background."""
    name = repo.after(script)
    while repo.mirrors.is_behind(repo.git):
        repo.after("sleep 0.05")
    return name


def only_what_no_remote_has_is_copied(repo):
    settled(repo, CLONE)
    name = settled(repo, "commit mine; git tag -am note v1; echo x > mine; git stash -q; echo staged > s; git add s")
    before, usage = repo.bash(STATE), repo.mirrors.usage()
    assert usage.bytes < 100_000
    assert "only those that no remote has" in usage.gaps[0]
    assert all(map(repo.holds, ["pushed", "mine", "staged"]))

    repo.bash("rm -rf .git")
    repo.mirrors.note_gone(repo.git)
    assert list(map(repo.holds, ["pushed", "mine", "staged"])) == [False, True, True]
    assert repo.mirrors.has_lost_blobs
    (missing,) = repo.mirrors.restore(name, repo.git)
    repo.bash(missing.split("`")[1])
    assert repo.bash(STATE) == before


def each_round_copies_only_what_is_new(repo, options=""):
    settled(repo, f"git init -q {options}; echo a > a; git add a")
    settled(repo, LARGE)
    repo.restart()
    settled(repo, "commit one")
    settled(repo, "commit two; git checkout -q --detach; commit three")
    name = settled(repo, f"git checkout -q -; {PRUNE}")
    assert repo.mirrors.usage().bytes < 1_100_000
    assert options or repo.holds("three")
    before = repo.bash(STATE)
    assert repo.delete_and_restore(name) == []
    assert repo.bash(STATE) == before


def so_it_does_with_sha256(repo):
    each_round_copies_only_what_is_new(repo, "--object-format=sha256")


def commits_are_copied_once_their_remote_is_removed(repo):
    settled(repo, f"{CLONE}; commit mine")
    name = settled(repo, "git remote remove origin")
    assert repo.delete_and_restore(name) == []
    repo.bash("git fsck")


def past_the_budget_nothing_is_counted_on(repo):
    repo.mirrors.max_bytes = 500_000
    name = settled(repo, f"git init -q; commit one; {LARGE}")
    usage = repo.mirrors.usage()
    assert usage.bytes < 100_000
    assert "max_links_mb" in usage.gaps[0]
    assert not repo.holds("one")
    assert "may lack commits that no remote has" in repo.delete_and_restore(name)[-1]


def pruning_keeps_what_is_still_unpushed(repo):
    settled(repo, f"git init -q; commit one; {LARGE}")
    settled(repo, f"git reset -q --hard HEAD~; {PRUNE}")
    assert repo.mirrors.prune(500_000, -math.inf, ()) > 1_000_000
    repo.delete_and_restore(settled(repo, "true"))
    assert repo.bash("git fsck; git show HEAD:one") == "one\n"


def no_program_of_the_repository_runs(repo):
    repo.bash("""
        git init -q -b main ../origin; (cd ../origin; commit old; git rm -q old; commit one)
        git -C ../origin config uploadpack.allowFilter true
        git clone -q --filter=blob:none file://$PWD/../origin .; commit mine; git remote set-head origin -d
        git update-ref -d refs/remotes/origin/main
        for key in remote.origin.uploadpack core.fsmonitor core.alternateRefsCommand core.pager; do
            git config $key "touch $PWD/ran; false"
        done
    """)
    settled(repo, "true")
    assert (repo.holds("old"), repo.holds("mine")) == (False, True)
    assert not (repo.project / "ran").exists()


def submodules_are_copied_too(repo):
    settled(repo, f"{CLONE}; git -c protocol.file.allow=always submodule -q add ./ lib; git commit -qm lib")
    settled(repo, "cd lib; commit inner")
    repo.bash("rm -rf .git")
    assert repo.holds("inner")


def on_another_disk(scenario, home):
    store = Path(home, "store")
    store.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=32m", "other", store], check=True)
    scenario(Mirrored(home, store))


@pytest.mark.parametrize(
    "scenario",
    [
        only_what_no_remote_has_is_copied,
        each_round_copies_only_what_is_new,
        so_it_does_with_sha256,
        commits_are_copied_once_their_remote_is_removed,
        past_the_budget_nothing_is_counted_on,
        pruning_keeps_what_is_still_unpushed,
        no_program_of_the_repository_runs,
        submodules_are_copied_too,
    ],
)
def test_where_linking_fails(tmp_path, scenario):
    require("unshare", "mount")
    if subprocess.run([*UNSHARE, "true"]).returncode:
        pytest.skip("needs a mount namespace")
    script = (
        f"from tests.journal.{Path(__file__).stem} import *; on_another_disk({scenario.__name__}, {str(tmp_path)!r})"
    )
    done = subprocess.run(
        [*UNSHARE, sys.executable, "-c", script],
        cwd=Path(__file__).parents[2],
        env=user_env(tmp_path),
        capture_output=True,
    )
    assert done.returncode == 0, done.stderr.decode()
