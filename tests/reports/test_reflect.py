import json
import re
import subprocess
from datetime import UTC, datetime
from pathlib import Path

import pytest

from hookd.clients.claude.folders import config_folder
from hookd.model.errors import HookdError
from tests.support.ledgers import answer, line, output, thirty_one, write_ledger


def remember(home, text, front="type: feedback"):
    folder = Path(config_folder(home.places), "projects", re.sub("[/_.]", "-", str(home.project)), "memory")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "note.md").write_text(f"---\nname: note\n{front}\n---\n{text}\n")


def count_calls(home, count):
    days = {datetime.now(UTC).date().isoformat(): count}
    Path(home.places.state).mkdir(parents=True, exist_ok=True)
    Path(home.places.state, "tool-calls.json").write_text(json.dumps({"v": 1, "projects": {str(home.project): days}}))


def check_diff(home, proposal, added):
    """It applies, leaves sound settings, and is not proposed again."""
    if added is None:
        assert proposal["diff"] is None
        return
    assert f"+{added}\n" in proposal["diff"]
    subprocess.run(["git", "apply"], input=proposal["diff"], text=True, cwd=home.project, env=home.env, check=True)
    output(home, "config")
    assert proposal["diff"] not in [again["diff"] for again in answer(home, "reflect")["proposals"]]


@pytest.mark.parametrize(
    ("rule", "outcome", "kind", "added"),
    [
        ("file-size", "retried", "threshold", "max-lines = 500"),
        ("file-size", "complied", "decision-record", None),
        ("read-before-edit", "allowed", "threshold", 'exclude = ["src/pages/"]'),
        ("secrets", "allowed", "decision-record", None),
        ("read-before-edit", "rerouted", "new-rule", "[route-tools]"),
        ("read-before-edit", "complied", "decision-record", None),
        ("silent-errors", "complied", "lint-rule", None),
    ],
)
def test_what_a_cluster_proposes(home, rule, outcome, kind, added):
    (home.project / "src/pages").mkdir(parents=True)
    lines = [line(rule, "src/pages/a", message="a now has 470 lines, over the limit of 400") for _ in range(4)]
    write_ledger(home, lines)
    write_ledger(home, [{"v": 1, "id": found["id"], "outcome": outcome} for found in lines], "outcomes.jsonl")
    (proposal,) = answer(home, "reflect")["proposals"]
    assert (proposal["kind"], proposal["evidence"][0]) == (kind, f"4 {rule} findings in src/pages; 4 {outcome}")
    check_diff(home, proposal, added)


@pytest.mark.parametrize(
    ("text", "added"),
    [
        ("Never use em dashes.", "[em-dash]"),
        ("Em dashes are welcome.", None),
        ("Don't add comments to code.", "[comments]"),
        ("Do not edit `src/gen/` by hand.", 'paths = ["src/gen/"]'),
        ("Do not edit anything else.", None),
        ("Never run `npm install` here.", 'program = "npm"'),
    ],
)
def test_what_a_memory_proposes(home, text, added):
    remember(home, text)
    (proposal,) = answer(home, "reflect")["proposals"]
    assert proposal["evidence"] == [f"memory note.md: {text}"]
    check_diff(home, proposal, added)


@pytest.mark.parametrize(("front", "count"), [("metadata:\n  type: feedback", 1), ("type: project", 0)])
def test_only_feedback_is_read(home, front, count):
    remember(home, "type: feedback", front)
    assert len(answer(home, "reflect")["memories"]) == count


@pytest.mark.parametrize(
    ("calls", "findings", "rate", "verdict"),
    [
        (1000, 20, 20, "falling"),
        (100, 20, 200, "no clear change"),
        (20, 20, 1000, "rising"),
        (0, 2, None, "no calls counted"),
    ],
)
def test_the_comparison_is_per_tool_call(home, calls, findings, rate, verdict):
    write_ledger(home, [line("file-size", days_ago=age) for age in [0] * 20 + [5] * 7])
    count_calls(home, 100)
    assert answer(home, "reflect")["comparison"] is None
    (home.project / ".hookd.toml").write_text("[file-size]\nmax-lines = 300\n")
    write_ledger(home, [line("file-size") for _ in range(findings)])
    count_calls(home, 100 + calls)
    whole, cluster = answer(home, "reflect")["comparison"]["changes"]
    expected = {"settings": "changed", "rate_before": 200, "rate_since": rate, "verdict": verdict}
    assert expected.items() <= whole.items()
    assert cluster == whole | {"prefix": "src/lib"}


def test_it_writes_one_dated_file_and_nothing_else(home):
    def files():
        return {path: path.read_bytes() for path in home.path.rglob("*") if path.is_file()}

    write_ledger(home, thirty_one())
    (home.project / ".harness/.gitignore").write_text("*\n")
    (home.project / ".harness/reflect-9999.md").write_text("```json\n{")
    remember(home, "Never use em dashes.")
    before = files()
    output(home, "reflect", "--dry-run")
    assert files() == before
    saved = Path(answer(home, "reflect")["file"])
    assert files() == before | {saved: saved.read_bytes()}
    assert re.fullmatch(r"\.harness/reflect-\d{4}-\d\d-\d\dT.*\.md", str(saved.relative_to(home.project)))


def test_nothing_is_written_through_a_link(home):
    (home.project / ".harness").symlink_to(home.path / "run")
    assert answer(home, "reflect")["file"].startswith(home.places.state)
    assert answer(home, "reflect")["comparison"]


def test_the_skill_replaces_only_itself(home):
    skill = Path(config_folder(home.places), "skills/reflect/SKILL.md")
    for _ in range(2):
        output(home, "reflect", "--install-skill")
    assert "hookd reflect --json" in skill.read_text()
    skill.write_text("mine")
    with pytest.raises(HookdError, match="your own"):
        output(home, "reflect", "--install-skill")
    assert skill.read_text() == "mine"
