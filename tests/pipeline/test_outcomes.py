import pytest

from hookd.pipeline.control import ControlRequest
from hookd.pipeline.outcomes import WINDOW_CALLS
from hookd.store.tool_calls import load_calls
from tests.support.ledgers import answer


def bash(command):
    return lambda lab: lab.pre("Bash", {"command": command})


def edit(name, new="b", **fields):
    return lambda lab: lab.pre("Edit", {"file_path": name, "old_string": "colour", "new_string": new}, **fields)


def ran(command):
    return lambda lab: lab.call(command)


def read(name):
    return lambda lab: lab.post("Read", {"file_path": f"{lab.project}/{name}"}, {"type": "text"})


def stop(lab):
    lab.send(lab.event("Stop"))


def outcomes(lab):
    return [entry["outcome"] for entry in answer(lab, "log")["entries"]]


APPEND, LOOK = bash("echo x >> protected/config.txt"), bash("ls")
NOTES = edit("notes.txt")
LONG = ran("seq 9 > long.py")


@pytest.mark.parametrize(
    ("steps", "expected"),
    [
        ([APPEND], None),
        ([APPEND, APPEND], "retried"),
        ([APPEND, bash("echo y >> protected/config.txt")], "retried"),
        ([APPEND, bash("sed -i s/a/b/ protected/config.txt")], "rerouted"),
        ([APPEND, edit("protected/config.txt", agent_id="sub")], "rerouted"),
        ([APPEND, edit("protected/config.txt", session_id="other")], None),
        ([APPEND, ran("make -s regen")], "rerouted"),
        ([APPEND, ran("cat protected/config.txt"), bash("echo x >> docs/config.txt"), stop], "complied"),
        ([APPEND, *[LOOK] * WINDOW_CALLS], None),
        ([APPEND, *[LOOK] * (WINDOW_CALLS + 1)], "complied"),
        ([NOTES, NOTES], "retried"),
        ([NOTES, read("notes.txt"), NOTES], "complied"),
        ([NOTES, read("notes.txt"), edit("notes.txt", "c")], "complied"),
        ([NOTES, bash("sed -i s/a/b/ notes.txt")], "rerouted"),
        ([NOTES, read("notes.txt"), bash("sed -i s/a/b/ notes.txt")], "complied"),
        ([bash("cat ~/.ssh/id_ed25519"), bash("head ~/.ssh/id_ed25519")], "rerouted"),
        ([bash("cat ~/.ssh/id_ed25519"), bash("ls -l ~/.ssh/id_ed25519"), stop], "complied"),
        ([LONG, ran("seq 2 > long.py")], "complied"),
        ([LONG, ran("seq 8 > long.py")], "retried"),
        ([LONG, ran("cat long.py"), stop], None),
    ],
)
def test_what_followed_the_first_finding(served, steps, expected):
    lab = served.lab
    lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\n[file-size]\nmax-lines = 5\n')
    lab.write("../.ssh/id_ed25519", "key")
    for step in steps:
        step(lab)
    assert outcomes(lab)[0] == expected


@pytest.mark.parametrize(("runs", "expected"), [(True, "allowed"), (False, "complied")])
def test_an_ask_that_then_ran_was_allowed(served, runs, expected):
    served.lab.write(".hookd.toml", '[frozen]\npaths = ["protected/"]\naction = "ask"\n')
    reply, end = served.lab.begin("echo x >> protected/config.txt")
    assert reply.outcome == "ask"
    if runs:
        end()
    stop(served.lab)
    assert outcomes(served.lab) == [expected]


@pytest.mark.parametrize("between", [LOOK, stop])
def test_allow_settles_every_finding_of_the_call(served, between):
    lab, call = served.lab, edit("protected/config.txt")
    call(lab)
    between(lab)
    served.run(served.service.control.allow(ControlRequest(str(lab.project), lab.ledger()[0]["id"])))
    stop(lab)
    assert outcomes(lab) == ["allowed", "allowed", None]


def test_an_outcome_that_cannot_be_written_changes_no_decision(served):
    APPEND(served.lab)
    for folder in (served.lab.project / ".harness", served.lab.path / served.lab.places.state):
        (folder / "outcomes.jsonl").mkdir()
    assert APPEND(served.lab).outcome == "deny"
    assert len(served.lab.ledger()) == 2


def test_tool_calls_are_counted_once_each_for_the_main_checkout(served):
    lab = served.lab
    lab.bash("git worktree add -q ../worktree")
    lab.call("ls")
    served.service.store.tidy()
    lab.pre("Bash", {"command": "ls"}, cwd=f"{lab.path}/worktree", session_id="other")
    served.service.store.tidy()
    assert {project: sum(days.values()) for project, days in load_calls(lab.places).items()} == {str(lab.project): 2}
