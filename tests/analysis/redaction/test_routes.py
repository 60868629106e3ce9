"""Each way by which a command's text reaches a file or a report."""

import json

import pytest

from hookd.journal.layout import journals_folder

SECRET = "sunshine"


def everything_shown(live, *more):
    page = live.path / "report.html"
    reports = [["log", "--json"], ["report", "--json"], ["undo", "--json"], ["reflect"], ["report", "--html", page]]
    return "".join(live.run(*words).stdout for words in (*reports, *more)) + page.read_text()


def test_no_file_or_report_holds_the_secret(live):
    live.write("draft.md", "unsaved\n")
    commands = [
        f"dropdb --maintenance-db postgres://administrator_of_everything:{SECRET}{SECRET}@db/main app",
        f"bash <<EOF\nmysqladmin -p{SECRET} drop app\nEOF",
        f"TOKEN={SECRET}; touch protected/$TOKEN",
        f"X={SECRET}; hookd pause --for $X",
        f"echo {SECRET} |\n  tool login; git clean -f",
    ]
    for command in commands:
        assert live.begin(command)[0].outcome in ("ask", "deny"), command
    live.call(f"tool --pin {SECRET}", "echo x > protected/config.txt")
    explained = [["explain", *options, command] for command in commands for options in ([], ["--json"])]
    shown = everything_shown(live, *explained)
    live.run("stop")

    assert "`tool --pin [redacted]` changed protected/config.txt" in shown
    assert SECRET[:4] not in shown
    assert not [path for path in live.path.rglob("*") if path.is_file() and SECRET[:5].encode() in path.read_bytes()]


def test_a_doubtful_value_does_not_hide_the_file(live):
    live.begin("folder=protected; rm $folder/config.txt")
    [line] = live.ledger()
    assert line["path"] == f"{live.project}/protected/config.txt"
    assert "protected/config.txt" in line["message"]


def test_stored_lines_are_masked_when_shown(live):
    live.begin("rm protected/config.txt")
    [line] = live.ledger()
    old = [
        line | {"command": f"mongosh -p {SECRET}", "message": f"rule: this would run `mongosh -p {SECRET}`"},
        line | {"command": "dropdb pg://app:[redacted]@db", "message": f"x: `dropdb pg://app:{SECRET[:6]}…` would"},
    ]
    live.write(".harness/ledger.jsonl", "".join(json.dumps(line) + "\n" for line in old * 2))
    shown = everything_shown(live)
    assert "mongosh -p [redacted]" in shown
    assert SECRET[:4] not in shown


def test_the_page_is_private_even_over_an_older_one(live):
    page = live.write("report.html", "old")
    page.chmod(0o644)
    live.run("report", "--html", page)
    assert page.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize(
    ("form", "decision"),
    [("cat {}/*", "ask"), ("grep -r KEY {}", "ask"), ("grep -r KEY {}/..", "ask"), ("ls {}", "pass")],
)
def test_printing_the_store_asks(live, form, decision):
    live.call("make", "true")
    findings = live.findings("Bash", {"command": form.format(journals_folder(live.places))})
    assert [(found.rule, found.decision) for found in findings[:1]] == ([("secrets", "ask")] * (decision == "ask"))
