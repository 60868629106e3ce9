"""Every entry's examples, through the default policies. `-k FAMILY` or `-k ID` picks some."""

from collections import Counter

import pytest

from hookd.catalogue.entries import Harm, families, operations_of, parse_family
from hookd.model.errors import HookdError
from hookd.testing import Project

ENTRIES = {f"{family}:{entry.id}": entry for family, entries in families().items() for entry in entries}
ENTRY = '[[operation]]\nid = "a.b"\nprogram = "a"\nwould = "b"\nstop = ["a b"]\npass = ["a"]\n'


@pytest.fixture(scope="module")
def project():
    settings, key = "API_KEY=made-up-value\n", "-----BEGIN " + "PRIVATE KEY-----\nmade up\n"
    with Project(files={".env": settings, ".env.local": settings, "deploy.pem": key}) as project:
        yield project


def judged(project, command):
    return project.event("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="call")


def is_stopped_by(rule, result):
    """The general rule does not count, or it would hide a broken entry."""
    return any(finding.rule == rule and "[unlisted.delete]" not in finding.problem for finding in result.findings)


@pytest.mark.parametrize("entry", ENTRIES.values(), ids=ENTRIES)
def test_examples(project, entry):
    rule = "destructive" if entry.harm is Harm.DESTROYS else "secrets"
    missed = [command for command in entry.stop if not is_stopped_by(rule, judged(project, command))]
    stopped = {command: message for command in entry.passes if (message := judged(project, command).message)}
    assert (missed, stopped) == ([], {})


def test_ids_are_unique():
    counts = Counter(entry.id for entries in families().values() for entry in entries)
    assert [name for name, count in counts.items() if count > 1] == []


def test_each_entry_is_found_by_its_programs():
    for entry in ENTRIES.values():
        assert all(entry in operations_of(program) for program in entry.program.split("|")), entry.id


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ENTRY + "unles = []", "unknown field `unles`"),
        (ENTRY + 'harm = "burns"', "burns"),
        (ENTRY + 'args = ["a", ["b"]]', "mixes words and patterns"),
        (ENTRY.replace('["a"]', "[]"), "needs an example"),
        (ENTRY + "args = [", "Invalid value"),
    ],
)
def test_a_faulty_entry_is_refused(text, cause):
    with pytest.raises(HookdError, match=f"mine.toml is faulty: .*{cause}"):
        parse_family("mine", text)
