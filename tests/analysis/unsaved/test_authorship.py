"""A folder that the agent made does not make everything in it the agent's own."""

import time

import pytest

from hookd.analysis.unsaved.authorship import FORMATTER_SECONDS, Authorship, ran_between
from hookd.engine.origins import REPORT_SECONDS
from hookd.model.session import Fact, Remember

COMMIT = "git -C data -c user.name=Lab -c user.email=lab@example.invalid commit -qm mine --allow-empty"


def between_calls(live, script):
    """File times are as coarse as a clock tick."""
    live.bash(f"sleep 0.03; {script}; sleep 0.03")


def answer(live, command):
    return live.begin(command)[0].outcome


@pytest.mark.parametrize(
    ("making", "adding", "deleting"),
    [
        ("mkdir data", "echo x > data/export.csv", "rm -rf data"),
        ("mkdir data", "mkdir -p data/a; cp -p notes.txt data/a", "git clean -fd"),
        ("mkdir data", "git init -q data/a; " + COMMIT.replace("data", "data/a"), "rm -rf data"),
        ("git clone -q . data", COMMIT, "rm -rf data"),
        ("mkdir ../data", "echo x > ../data/a.txt", "rm ../data/a.txt"),
        ("mkdir data", "echo A=1 > data/.env", "echo > data/.env"),
    ],
)
def test_only_what_its_calls_put_there_is_the_sessions(lab, served, making, adding, deleting):
    lab.bash("git rm -q .hookd.toml && git commit -qm defaults")
    lab.call(making)
    lab.call("mystery", does=adding)
    assert answer(lab, deleting) == "pass"
    lab.bash("rm -rf data ../data")
    lab.call(making)
    between_calls(lab, adding)
    assert answer(lab, deleting) == "ask"


@pytest.mark.parametrize(
    "handling", ["sed -i s/x/y/ data/a.csv", "chmod -R go-r data", "mv data/a.csv data/b.csv", "mv data data2"]
)
def test_handling_a_persons_file_does_not_make_it_the_sessions(lab, served, handling):
    lab.call("mkdir data")
    between_calls(lab, "echo x > data/a.csv")
    lab.call(handling)
    assert answer(lab, "rm -rf data data2") == "ask"
    lab.bash("rm -rf data data2")
    lab.call("mkdir own; echo x > own/a.csv")
    lab.call(handling.replace("data", "own"))
    assert answer(lab, "rm -rf own own2") == "pass"


def test_work_that_was_moved_in_stays_the_users_when_the_folder_is_renamed(lab, served):
    lab.write("draft.md", "x")
    for command in ("mkdir data", "mv draft.md data", "mv data old"):
        lab.call(command)
    assert answer(lab, "rm -rf old") == "ask"


def test_the_wait_at_a_permission_prompt_is_not_part_of_the_call(lab, served):
    lab.call("mkdir data")
    _, end = lab.begin("mystery")
    lab.write("data/a.csv", "x")
    time.sleep(REPORT_SECONDS + 0.1)
    end(duration_ms=5)
    assert answer(lab, "rm -rf data") == "ask"


@pytest.mark.parametrize(("seconds_later", "is_own"), [(1, True), (FORMATTER_SECONDS + 1, False)])
def test_a_file_of_its_own_may_be_formatted_but_not_rewritten_later(lab, seconds_later, is_own):
    path = lab.write("new.py", "x")
    end = path.stat().st_ctime - seconds_later
    lab.session.facts |= {Remember(Fact.CREATED, str(path)), ran_between(end - 1, end)}
    assert Authorship(lab.session, lab.host().files).is_own(str(path)) is is_own
