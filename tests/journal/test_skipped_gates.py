"""A Stop gate runs unless the journal is sure that there is nothing new to check."""

import pytest

from hookd.journal import detector, tree
from tests.support.journals import configure


@pytest.fixture
def runs(lab, served):
    """Sends an event, and says whether the gate ran."""
    served.program("check", "touch ../ran; test ! -e broken")
    served.trusted('[[gates.commands]]\nrun = ["check"]\non = ["Stop", "TaskCompleted"]\n')

    def runs(name="Stop", **fields):
        (lab.path / "ran").unlink(missing_ok=True)
        served.fire(name, **fields)
        return (lab.path / "ran").exists()

    return runs


def test_a_gate_runs_once_for_each_change_and_until_it_passes(lab, served, runs):
    served.fire("SessionStart", source="startup")
    lab.call("cat notes.txt")
    lab.call("make", "true")
    lab.call("make", "echo x >> README.md", session_id="other")
    assert not runs()
    assert runs("TaskCompleted")
    lab.call("make", "echo x >> notes.txt")
    assert [runs(), runs()] == [True, False]
    lab.call("make", "touch broken")
    assert [runs(), runs()] == [True, True]


@pytest.mark.parametrize("command", ["git commit --allow-empty -qm x", "rm -r node_modules", "cd .. && make", "make &"])
def test_what_the_record_may_not_show_counts(lab, served, runs, command):
    served.fire("SessionStart", source="startup")
    lab.call(command, "true")
    assert runs()


def test_a_call_with_no_end_counts(lab, served, runs):
    served.fire("SessionStart", source="startup")
    lab.begin("make")
    assert runs()


def test_a_resumed_session_has_a_past(served, runs):
    served.fire("SessionStart", source="resume")
    assert runs()


def test_a_journal_that_is_off_is_never_sure(lab, served, runs):
    configure(lab, action="off")
    served.fire("SessionStart", source="startup")
    assert [runs(), runs()] == [True, True]


def test_a_partly_recorded_call_counts(lab, served, runs, monkeypatch):
    lab.write(lab.places.user_settings, "[journal]\nwatch = false\n")
    monkeypatch.setattr(detector, "SCAN_SECONDS", -1)
    monkeypatch.setattr(tree, "MIN_NAMES", 0)
    monkeypatch.setattr(detector.Detector, "_folders_due", lambda self: ((path, False) for path in self.tree.folders))
    served.fire("SessionStart", source="startup")
    lab.call("make", "true")
    assert runs()
