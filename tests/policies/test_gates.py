import pytest

from hookd.clients.claude.registration import FINISHING_EVENTS

PROFILE = '[[gates.commands]]\nrun = ["ls", "passes"]\n'
SUBAGENT = {"agent_id": "a1", "agent_type": "general-purpose"}


def outcomes(served, times, name="Stop", **fields):
    return [served.fire(name, **fields).outcome for _ in range(times)]


@pytest.mark.parametrize("name", FINISHING_EVENTS)
def test_a_gate_holds_its_own_event_until_it_passes(lab, served, name):
    served.trusted(f'{PROFILE}on = "{name}"\n')
    assert [other for other in FINISHING_EVENTS if served.fire(other, **SUBAGENT).outcome == "block"] == [name]
    lab.write("passes")
    assert served.fire(name, **SUBAGENT, cwd=f"{lab.project}/src").outcome == "pass"


def test_refusals_end_and_start_anew(lab, served):
    served.trusted(PROFILE)
    assert "No such file" in served.fire("Stop").json["reason"]
    served.fire("UserPromptSubmit", prompt="<task-notification>")
    assert outcomes(served, 3, stop_hook_active=True) == ["block", "block", "note"]
    assert "after 3 refusals in a row" in served.fire("Stop").json["systemMessage"]
    assert [line["decision"] for line in lab.ledger()] == ["deny"] * 3 + ["warn"] * 2
    served.fire("UserPromptSubmit", prompt="Try again.")
    assert outcomes(served, 3) == ["block"] * 3
    passes = lab.write("passes")
    assert outcomes(served, 1) == ["pass"]
    passes.unlink()
    assert outcomes(served, 1) == ["block"]


def test_two_tables_that_fail_by_turns_let_go(lab, served):
    lab.write(lab.places.user_settings, '[[gates.commands]]\nrun = ["test", "!", "-e", "passes"]\n')
    served.trusted(PROFILE)
    seen = []
    for command in ("touch passes", "rm passes") * 2:
        lab.bash(command)
        seen += outcomes(served, 1)
    assert seen == ["block"] * 3 + ["note"]


@pytest.mark.parametrize(
    ("profile", "outcome"),
    [
        ('[[gates.commands]]\nrun = ["absent"]', "block"),
        ('[[gates.commands]]\nrun = ["sleep", "100"]\ntimeout = 0.05', "block"),
        (f'[gates]\naction = "warn"\n{PROFILE}', "note"),
    ],
)
def test_other_failures(served, profile, outcome):
    served.trusted(profile)
    assert served.fire("Stop").outcome == outcome


def test_nothing_runs_for_compaction_or_without_trust(lab, served):
    profile = '[[gates.commands]]\nrun = ["touch", "ran"]\non = ["SubagentStop"]\n'
    lab.write(".hookd.toml", profile)
    served.fire("SubagentStop", **SUBAGENT)
    served.trusted(profile)
    served.fire("SubagentStop", agent_id="a2", agent_type="")
    assert not (lab.project / "ran").exists()
    served.fire("SubagentStop", **SUBAGENT)
    assert (lab.project / "ran").exists()


def test_a_worktree_inside_the_checkout_is_checked_itself(lab, served):
    served.trusted(PROFILE)
    lab.bash("git worktree add -q .claude/worktrees/w; touch .claude/worktrees/w/passes")
    assert served.fire("Stop", cwd=f"{lab.project}/.claude/worktrees/w").outcome == "pass"
    assert served.fire("Stop").outcome == "block"
