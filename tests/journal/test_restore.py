"""`restore = true` puts frozen files back after the call that changed them."""

import re
import time

import pytest

from hookd.journal import recording

PROFILE = '[[frozen]]\npaths = ["protected/"]\nwriters = ["make release"]\nrestore = true\n'
REGEN = "echo v=3 > protected/config.txt"


@pytest.fixture(autouse=True)
def profile(lab):
    lab.write(".hookd.toml", PROFILE)
    lab.bash("git commit -qam restore; echo unsaved >> protected/config.txt")


def frozen_files(lab):
    files = {name: (mode, data) for name, (mode, _, _, data) in lab.snapshot().items() if name.startswith("protected")}
    return files, sorted(lab.project.glob("protected/**/"))


def is_changed(lab):
    return (lab.project / "protected/config.txt").read_text() == "v=3\n"


def test_it_is_put_back_and_that_can_be_undone(live):
    before = frozen_files(live)
    _, after = live.call("make", f"{REGEN}; echo kept > other.txt")
    assert frozen_files(live) == before
    assert (live.project / "other.txt").exists()
    for told in (after.json["reason"], after.json["systemMessage"], live.ledger()[0]["message"]):
        assert "hookd has put back protected/config.txt" in told
    assert live.call("make", "true")[1].outcome == "pass"
    (entry,) = re.findall(r"hookd undo (\w+)", after.json["systemMessage"])
    live.run("undo", entry)
    assert is_changed(live)


def test_every_kind_of_change(lab, served):
    before = frozen_files(lab)
    for does in (
        "rm -r protected",
        "mv protected old",
        "mkdir -p protected/a/b; touch protected/a/b/c",
        "chmod 600 protected/config.txt",
        "ln -sf ../notes.txt protected/config.txt",
        "rm protected/config.txt; mkdir protected/config.txt; touch protected/config.txt/a",
        f"{REGEN}; git commit -qam regenerated",
    ):
        assert "hookd has put back" in lab.call("make", does)[1].json["reason"], does
        assert frozen_files(lab) == before, does


def test_not_after_an_overlap(lab, served):
    _, end = lab.begin("make")
    lab.call("make docs", "true", session_id="other")
    lab.bash(REGEN)
    assert "since the call overlapped another" in end().json["reason"]
    assert is_changed(lab)


def test_not_after_a_wait_at_a_prompt(lab, served, monkeypatch):
    monkeypatch.setattr(recording, "REPORT_SECONDS", 0)
    _, end = lab.begin("make")
    time.sleep(0.6)
    lab.bash(REGEN)
    assert "since the call waited at a prompt" in end(duration_ms=500).json["reason"]
    assert is_changed(lab)


@pytest.mark.parametrize("command", ["make release", "git pull", "make &"])
def test_not_after_a_writer_or_git_or_in_the_background(lab, served, command):
    lab.call(command, REGEN)
    assert is_changed(lab)


def test_not_after_git_inside_a_script(lab, served):
    _, after = lab.call("make", "sleep 0.02; git reset -q --hard")
    assert "git operation on the whole tree" in after.json["reason"]
    assert not lab.bash("git status --porcelain protected")


def test_not_during_a_pause(live):
    live.run("pause", "5m")
    live.call("make", REGEN)
    assert is_changed(live)


def test_not_when_what_it_would_replace_cannot_be_kept(lab, served):
    _, after = lab.call("make", "truncate -s 40M protected/config.txt")
    assert "no copy can be kept" in after.json["reason"]
    assert (lab.project / "protected/config.txt").stat().st_size == 40 << 20
