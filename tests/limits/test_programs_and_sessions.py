"""What lint, gates, the brief and worktree cannot see."""

import time

from hookd.store.sessions import IDLE_SECONDS
from tests.support.served import context_of

LINT = '[[lint.commands]]\nrun = ["false", "{files}"]\n'


def test_lint_misses_a_file_that_an_unknown_program_writes(lab, served):
    served.trusted(LINT)
    assert lab.call("make generate", "echo x > a.py")[1].outcome == "pass"
    assert lab.call("echo y > a.py")[1].outcome == "note"


def test_lint_takes_fifty_files_a_call(lab, served):
    served.trusted(LINT)
    assert "did not check 51.py" in context_of(lab.call("echo x | tee {1..51}.py")[1])


def test_trust_covers_a_command_and_not_the_script_that_it_names(lab, served):
    served.trusted('[[gates.commands]]\nrun = ["sh", "check.sh"]\n')
    lab.write("check.sh", "exit 1")
    assert served.fire("Stop").outcome == "block"
    lab.write("check.sh", "exit 0")
    assert served.fire("Stop").outcome == "pass"


def test_a_gate_may_change_a_frozen_file_unnoticed(lab, served):
    served.trusted('[frozen]\npaths = ["notes.txt"]\n[[gates.commands]]\nrun = ["rm", "notes.txt"]\n')
    assert served.fire("Stop").outcome == "pass"
    assert not (lab.project / "notes.txt").exists()


def test_the_brief_leaves_out_profiles_below_the_folder(lab, served):
    lab.write("docs/.hookd.toml", '[frozen]\npaths = ["inner.txt"]\n')
    assert "inner.txt" not in context_of(served.fire("SessionStart"))
    assert "inner.txt" in context_of(served.fire("SessionStart", cwd=f"{lab.project}/docs"))


def test_an_idle_session_does_not_count_as_live(lab, served):
    lab.write(".hookd.toml", "[worktree]\n")
    served.fire("SessionStart", session_id="idle")
    sessions = served.service.store.sessions
    sessions.get("idle").summary.last_seen = time.time() - IDLE_SECONDS - 1
    sessions.tidy()
    assert served.fire("SessionStart").outcome == "pass"


def test_a_change_to_build_output_alone_is_not_seen(lab, served):
    served.trusted('[[gates.commands]]\nrun = ["false"]\n')
    served.fire("SessionStart", source="startup")
    lab.call("make", "echo x >> node_modules/left/index.js")
    assert served.fire("Stop").outcome == "pass"
