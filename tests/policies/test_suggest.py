import pytest

from hookd.config.document import read_document
from tests.support.served import context_of

PROFILE = '[[suggest.entries]]\npattern = "deploy|^$"\ncontext = "Read docs/releasing.md."\n'


@pytest.mark.parametrize(
    ("prompt", "matches"), [("Now\nDEPLOY it", True), ("Fix the footer", False), ("<task-notification>deploy", False)]
)
def test_context_for_a_prompt(lab, prompt, matches):
    lab.write(".hookd.toml", PROFILE)
    assert lab.contexts(lab.event("UserPromptSubmit", prompt=prompt)) == ["Read docs/releasing.md."] * matches


@pytest.mark.parametrize(("setting", "hinted"), [("", [3]), ("hint-after = 1", [1]), ("hint-after = 0", [])])
def test_one_hint_when_a_rule_keeps_firing(lab, served, setting, hinted):
    lab.write(".hookd.toml", f'[frozen]\npaths = ["notes.txt"]\n[suggest]\n{setting}')
    replies = [lab.pre("Bash", {"command": "rm notes.txt"}) for _ in range(6)]
    assert [number for number, reply in enumerate(replies) if "`frozen` has fired" in context_of(reply)] == hinted


def test_a_faulty_pattern_is_named():
    (fault,) = read_document(PROFILE.replace("^$", "(?=a)").encode(), is_user=False).faults
    assert "`deploy|(?=a)` is not an RE2 expression" in fault.cause
