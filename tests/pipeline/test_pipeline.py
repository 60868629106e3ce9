"""The same steps for every caller, and for a client that can do less than Claude Code."""

import json
from pathlib import Path

import msgspec
import pytest

from hookd import clients
from hookd.engine.call import Call
from hookd.engine.verdict import Verdict
from hookd.model.effects import Replacement
from hookd.model.events import DeleteFile, EditFile, Event, Moment, MoveFile, Outcome, Patch, RunShell, WriteFile
from hookd.testing import Project

NO_PRINT = Path(__file__).parents[2] / "examples/plugin/no_print.py"


class PlainClient(type(clients.client())):
    capabilities = msgspec.structs.replace(clients.client().capabilities, can_ask=False, has_call_ids=False)


@pytest.fixture
def handle(lab, served):
    def handle(request, moment=Moment.BEFORE_CALL):
        outcome = Outcome(True) if moment is Moment.AFTER_CALL else None
        event = Event(moment, str(moment), "one", str(lab.project), tool="tool", request=request, outcome=outcome)
        return served.run(served.service.pipeline.handle(PlainClient(), event, served.environment))

    return handle


def test_a_question_becomes_a_refusal_that_a_person_can_allow(lab, handle):
    lab.write("draft.md", "unsaved")
    verdict = handle(RunShell("git clean -fd"))
    assert verdict.decision == "deny"
    assert f"hookd allow {verdict.findings[0].id}" in verdict.notices[0].message


def test_calls_without_ids_are_paired_by_their_input(lab, handle):
    handle(RunShell("make one"))
    handle(RunShell("make two"))
    handle(RunShell("make two"), Moment.AFTER_CALL)
    lab.write("protected/config.txt", "changed")
    (finding,) = handle(RunShell("make one"), Moment.AFTER_CALL).findings
    assert "changed protected/config.txt" in finding.message and "`make one`" in finding.message


@pytest.mark.parametrize(("folder", "decision"), [("protected", "deny"), ("docs", None)])
def test_a_call_can_have_a_folder_of_its_own(handle, folder, decision):
    assert handle(RunShell("rm config.txt", folder)).decision == decision


@pytest.mark.parametrize(
    "part",
    [
        WriteFile("protected/new.txt", "x"),
        EditFile("protected/config.txt", (Replacement("blue", "red"),)),
        DeleteFile("protected/config.txt"),
        MoveFile("protected/config.txt", "moved.txt"),
        MoveFile("notes.txt", "protected/notes.txt"),
    ],
)
def test_a_patch_is_refused_for_any_one_of_its_files(handle, part):
    free = WriteFile("new.txt", "x")
    assert handle(Patch((free,))).decision is None
    assert "frozen" in [finding.rule for finding in handle(Patch((free, part))).findings]


def test_the_kit_forgets_a_read_at_a_compaction_as_the_daemon_does():
    with Project(files={"a.txt": "old"}) as project:
        edit = {"file_path": str(project.path / "a.txt"), "old_string": "old", "new_string": "new"}
        project.read("a.txt")
        assert project.call("Edit", edit).decision == "pass"
        project.event("PostCompact")
        assert project.call("Edit", edit).rules == ["read-before-edit"]


def test_a_retry_is_a_retry_also_when_a_plug_in_takes_part(lab, served):
    lab.write(".hookd/policies/no_print.py", NO_PRINT.read_text())
    served.trusted('[frozen]\npaths = ["protected/"]\n[no-print]\n')
    for text in ("one", "two"):
        lab.pre("Bash", {"command": f"echo {text} >> protected/config.txt"})
    outcomes = (lab.project / ".harness/outcomes.jsonl").read_text().splitlines()
    assert [json.loads(line)["outcome"] for line in outcomes] == ["retried"]


@pytest.mark.parametrize("kind", [Call, Verdict])
def test_what_policies_see_and_what_they_decide_cannot_be_changed(kind):
    assert issubclass(kind, msgspec.Struct) and kind.__struct_config__.frozen
