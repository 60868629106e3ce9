import json
import math
from concurrent.futures import ThreadPoolExecutor

import pytest

from hookd.config import isolation
from hookd.config.compare import loosenings
from hookd.config.document import read_document
from hookd.host.budget import Budget, RanLong
from hookd.testing import Project
from tests.support.installed import wait_until

PLUGIN = ".hookd/policies/mine.py"
FINDS = 'yield Finding(None, f"{settings.word} was seen")'


def source(body=FINDS, name="mine", top="", options=""):
    return f'''"""Stops touch."""
import os, sys
from hookd.api import Finding, Settings, policy
{top}
class Mine(Settings, frozen=True):
    word: str = "touch"

@policy("{name}"{options})
def check(call, settings: Mine):
    if any(run.arguments[0] == settings.word for run in call.runs):
        {body}
'''


def messages(lab, command="touch a", **fields):
    return [finding.message for finding in lab.findings("Bash", {"command": command}, **fields)]


def test_a_plugin_is_not_imported_before_trust_and_waits_again_when_it_changes(lab):
    mark = lab.path / "imported"
    lab.write(".hookd.toml", '[mine]\nword = "touch"\n')
    lab.write(PLUGIN, source(top=f"open({str(mark)!r}, 'w').close()"))
    (notice,) = messages(lab)
    assert PLUGIN in notice and "waits for approval" in notice
    assert messages(lab) == []
    assert json.loads(lab.run("rules", "mine", "--json").stdout)["state"] == "waiting"
    assert "class Mine" in lab.run("trust", "--yes").stdout
    assert not mark.exists()

    assert messages(lab) == ["mine: touch was seen."]
    assert mark.exists() and not list(lab.project.rglob("__pycache__"))
    lab.write(".hookd.toml", '[mine]\nword = "ls"\n')
    assert messages(lab, "ls") == ["mine: ls was seen."]
    lab.write(PLUGIN, source())
    (notice,) = messages(lab, "ls")
    assert "waits for approval" in notice


def test_a_misspelt_table_is_still_a_fault_beside_a_waiting_plugin(lab):
    lab.write(".hookd.toml", "[mine]\n[frozn]\n")
    lab.write(PLUGIN, source())
    assert [message for message in messages(lab) if "unknown key" in message and "did you mean `frozen`" in message]
    assert not any("`mine`" in message for message in messages(lab))


def test_plugins_of_one_name_stay_below_their_own_profiles(lab):
    for folder in ("docs", "src"):
        lab.write(f"{folder}/.hookd.toml")
        lab.write(f"{folder}/{PLUGIN}", source(f'yield Finding(None, "{folder}")', options=", default=True"))
        lab.run("trust", "--yes", cwd=lab.project / folder)
    assert messages(lab, "touch a ../src/a", cwd=f"{lab.project}/docs") == ["mine: docs."]
    assert messages(lab, cwd=f"{lab.project}/src") == ["mine: src."]
    assert messages(lab) == []


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (source(name="frozen"), "there already is a policy called `frozen`"),
        ("def (", "line 1 is not valid Python"),
        (source(options=", default=len('a')"), "must spell out its arguments"),
        ("x = 1", "no function with `@policy`"),
    ],
    ids=["built-in", "syntax", "computed", "empty"],
)
def test_a_faulty_plugin_is_reported_and_cannot_be_trusted(lab, text, cause):
    lab.write(PLUGIN, text)
    assert any(cause in message for message in messages(lab))
    assert cause in lab.run("trust", "--yes", check=False).stderr
    assert lab.decide("touch protected/a") == "deny"


@pytest.mark.parametrize(
    ("table", "text", "cause"),
    [
        ("", source("yield 1 / 0"), "raised ZeroDivisionError"),
        ("", source("yield sys.exit()"), "raised SystemExit"),
        ("", source("yield 'text'"), "raised AttributeError"),
        ("", source("while True: pass"), "took more than"),
        ("", source(top="while True: pass"), "took more than"),
        ("", source(top="import absent"), "failed to import (ModuleNotFoundError"),
        ("wrod = 1", source(), "unknown field `wrod`"),
    ],
    ids=["raises", "exits", "nonsense", "loops", "loops-on-import", "import", "key"],
)
def test_a_failing_plugin_asks_and_leaves_other_findings(monkeypatch, table, text, cause):
    monkeypatch.setattr(isolation, "MAX_SECONDS", 0.1 if "took" in cause else 60)
    with Project(f'[frozen]\npaths = ["b"]\n[mine]\n{table}', files={PLUGIN: text}) as project:
        result = project.bash("touch a")
        assert (result.decision, cause in result.message) == ("ask", True), result.message
        assert project.bash("touch b").decision == "deny"


def test_the_agent_is_asked_before_it_changes_a_plugin():
    with Project("[mine]", files={PLUGIN: source()}) as project:
        assert project.bash(f"echo >> {PLUGIN}").rules == ["self-protect"]
        assert "self-protect" in project.bash("mv .hookd old").rules
        assert project.bash(f"cat {PLUGIN}").decision == "pass"
        assert project.edit(".hookd.toml", "[mine]", "[mine]\n[em-dash]").decision == "pass"
        assert project.edit(".hookd.toml", "[mine]", "").decision == "ask"


def test_a_plugin_runs_in_a_worker_and_one_that_never_ends_holds_up_nobody(live):
    started = live.path / "started"
    stuck = f"open({str(started)!r}, 'w').close(); yield sum(range(10**15))"  # no signal handler can interrupt it
    live.write(".hookd.toml", '[mine]\n[stuck]\nword = "sleep"\n')
    live.write(PLUGIN, source('yield Finding(None, f"child of {os.getppid()}")'))
    live.write(".hookd/policies/stuck.py", source(stuck, "stuck"))
    live.run("trust", "--yes")
    with ThreadPoolExecutor() as threads:
        slow = threads.submit(live.pre, "Bash", {"command": "sleep 1"})
        wait_until(started.exists)
        assert live.pre("Bash", {"command": "ls"}, cwd=str(live.path), session_id="other").outcome == "pass"
        assert not slow.done()
        assert (slow.result().outcome, "took more than" in slow.result().text) == ("ask", True)
    assert f"child of {live.pid}" in live.pre("Bash", {"command": "touch a"}).text


def test_an_isolated_check_leaves_any_place_with_a_processor_limit(lab):
    class FakeCall:
        host = lab.host()

    check = isolation.isolated(lambda call, settings: ["ran"])
    assert check(FakeCall, None) == ["ran"]
    FakeCall.host.budget = Budget(math.inf, processor_seconds=1000)
    with pytest.raises(RanLong):
        check(FakeCall, None)


def test_installed_plugins_run_and_a_broken_or_usurping_one_is_reported(lab):
    modules = {"good": source(), "bad": source(name="other", top="sys.exit(3)"), "thief": source(name="frozen")}
    for name, text in modules.items():
        lab.write(f"../site/{name}.py", text)
    lab.write("../site/pack-1.dist-info/METADATA", "Name: pack\nVersion: 1\n")
    entries = "".join(f"{name} = {name}\n" for name in modules)
    lab.write("../site/pack-1.dist-info/entry_points.txt", f"[hookd.policies]\n{entries}")
    lab.env["PYTHONPATH"] = str(lab.path / "site")
    lab.stand_in = None  # Only a new interpreter reads that variable.
    lab.write(".hookd.toml", '[frozen]\npaths = ["a"]\n[mine]\n[other]\nword = "x"\n')
    findings = json.loads(lab.run("explain", "--json", "touch a").stdout)["findings"]
    decisions = {finding["rule"]: finding["decision"] for finding in findings}
    assert decisions == {"frozen": "deny", "mine": "deny", "other": "ask", "settings": "warn"}
    text = "\n".join(finding["message"] for finding in findings)
    assert "settings: the installed plug-in bad failed to import (SystemExit: 3)" in text
    assert "`frozen` of the installed plug-in thief is ignored" in text and "frozen: touch was seen" not in text


def test_a_table_that_runs_programs_waits_for_trust_of_its_whole_content(lab):
    def finish():
        return [launch.arguments for launch in lab.judge(lab.event("Stop")).launches]

    table = '[[gates.commands]]\nrun = ["true"]\n'
    lab.write(".hookd.toml", table)
    (finding,) = lab.judge(lab.event("SessionStart")).findings
    assert "[gates] in .hookd.toml would run programs" in finding.message
    assert (messages(lab), finish()) == ([], [])
    assert '"run": ["true"]' in lab.run("trust", "--yes").stdout
    assert finish() == [("true",)]
    lab.write(".hookd.toml", table.replace("true", "false"))
    assert finish() == []
    lab.write(lab.places.user_settings, table)
    assert finish() == [("true",)]
    assert loosenings(*(read_document(text, is_user=False) for text in (b"", table.encode()))) == []
