"""Under `worktree`, one session keeps off what another has changed."""

import pytest

THEIRS = "echo b >> notes.txt; mkdir drafts; echo b > drafts/b.txt; rm docs/config.txt"
OTHER = {"session_id": "b0b0b0b0-other"}


@pytest.fixture
def shared(lab, served):
    lab.write(".hookd.toml", '[worktree]\n[destructive]\naction = "off"\n')
    lab.bash("git commit -qam worktree")
    served.trusted((lab.project / ".hookd.toml").read_text())
    lab.call("make", THEIRS, **OTHER)
    lab.call("echo a >> README.md")
    return lab


def said(lab, command):
    """The call then ends without having run."""
    reply, end = lab.begin(command)
    end()
    return reply.json["hookSpecificOutput"]["permissionDecisionReason"] if reply.outcome == "ask" else reply.outcome


def test_what_takes_their_files_is_asked_about(shared):
    for command, told in {
        "git stash": "stash docs/config.txt and notes.txt",
        "git stash push -u drafts": "stash drafts/b.txt",
        "git checkout -- notes.txt": "revert notes.txt",
        "git restore docs": "revert docs/config.txt",
        "git reset --hard": "revert docs/config.txt and notes.txt",
        "git clean -fd": "delete drafts/b.txt",
        "rm -r drafts": "delete drafts/b.txt",
        "cd src && rm ../notes.txt": "delete notes.txt",
        "git commit -am x": "commit docs/config.txt and notes.txt",
        "git add drafts && git commit -m x && git push": "commit drafts/b.txt",
    }.items():
        assert f"would {told}, which another live session (b0b0b0b0) changed" in said(shared, command), command


def test_what_leaves_them_alone_passes(shared):
    for command in (
        "git commit -m x README.md",
        "git add README.md && git commit -m x",
        "git stash push README.md",
        "git stash --staged",
        "git checkout README.md",
        "git add -A",
        "git switch -c topic",
        "rm README.md",
        "echo a >> notes.txt",
    ):
        assert said(shared, command) == "pass", command


def test_a_change_is_theirs_until_it_is_committed(shared):
    shared.call("echo a >> notes.txt")
    assert "b0b0b0b0" in said(shared, "git commit -m x notes.txt")
    shared.bash("git add -A; git commit -qm all")
    assert said(shared, "rm -r drafts") == "pass"
    shared.call("echo again >> notes.txt")
    assert said(shared, "git commit -am x") == "pass"


def test_a_session_that_has_ended_has_no_claim(shared, served):
    served.fire("SessionEnd", **OTHER)
    assert said(shared, "git stash") == "pass"
