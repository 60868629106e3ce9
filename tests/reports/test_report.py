import json
import os
import re
from html.parser import HTMLParser
from pathlib import Path

import pytest

from hookd.model.errors import HookdError
from hookd.store import ledger
from tests.support.guard import misjudged
from tests.support.ledgers import answer, clusters, line, output, write_ledger, write_lines

GOOD = json.dumps(line()).encode()
HOSTILE = '<img src=x onerror=alert(1)>"\x1b]0;title\x07\x9b2J\u202e[b]{{7*7}}\n```'


@pytest.mark.parametrize(
    ("content", "total", "skipped"),
    [
        (GOOD + b"\n" + GOOD[:40], 1, {"cut_off": 1}),
        (GOOD + b"\n" + GOOD, 2, {}),
        (GOOD + b"\r\n\r\n \n" + GOOD + b"\r\n", 2, {"blank": 2}),
        (GOOD[:40] + b"\n[1]\nnull\n{}\n\xff\n" + b"[" * 9999 + b"\n" + GOOD, 1, {"unreadable": 6}),
        (b"\xef\xbb\xbf" + GOOD + b"\n", 1, {}),
        (b"x" * (3 << 20) + b"\n" + GOOD, 1, {"too_long": 1}),
        (b'{"v": 2, "rule": "lint"}\n', 0, {"newer": 1}),
        (b'{"rule": "lint", "id": 7, "time": "soon", "path": "a/\\ud800\xff", "more": {}, "tool": null}\n', 1, {}),
        (b'{"rule": "lint", "time": "0001-01-01T00:00+09:00"}\n{"rule": "lint", "time": "8999-01-01"}\n', 2, {}),
    ],
    ids=range(9),
)
def test_a_damaged_ledger_still_reports_and_says_what_it_skipped(home, content, total, skipped):
    write_ledger(home, []).write_bytes(content)
    report = answer(home, "report")
    assert (report["total"], report["skipped"]) == (total, skipped)
    for command in (["report"], ["log"], ["reflect"], ["report", "--html", "page.html"]):
        assert ("Skipped" in output(home, *command)) == bool(skipped)


@pytest.mark.parametrize("plant", [os.mkfifo, os.mkdir, lambda path: os.symlink("../other", path)])
def test_only_a_plain_file_is_read(home, plant):
    write_lines(home.project / "other", [line()])
    plant(write_ledger(home, [line()]).with_suffix(".jsonl.1"))
    report = answer(home, "report")
    assert (report["total"], report["skipped"]) == (1, {"files": 1})


def test_a_persons_lines_are_no_findings(home):
    write_ledger(home, [line(decision=name) for name in ("allow", "pause", "resume", "undo", "paused", "warn")])
    assert answer(home, "report")["rules"][0]["decisions"] == {"paused": 1, "warn": 1}


def test_which_ledgers_are_read(home):
    other, state = home.path / "other", Path(home.places.state)
    write_ledger(home, [line("own")])
    write_lines(state / "ledger.jsonl", [line("state", project=str(home.project)), line("bare", project="/bare")])
    file = write_lines(other / ".harness/ledger.jsonl", [line("other")])
    (state / "tool-calls.json").write_text(json.dumps({"v": 1, "projects": {str(other): {"2026-01-01": 1}}}))

    def rules(*options):
        return {rule["rule"] for rule in answer(home, "report", *options)["rules"]}

    assert rules() == {"own", "state"}
    assert rules("--all") == {"own", "state", "bare", "other"}
    assert rules("--ledger", file) == {"other"}
    with pytest.raises(HookdError, match="missing is not a file"):
        rules("--ledger", "missing")


def test_the_ledger_rotates_and_reports_read_every_file(home):
    def append(count):
        for _ in range(count):
            ledger.append_beside(str(home.project), "", ledger.FILE_NAME, line(), rotate_bytes=200)

    append(20)
    assert len(list(home.project.glob(".harness/ledger*"))) == 10
    assert clusters(home) == [("lint", "src/lib", 20)]
    before = [entry["id"] for entry in answer(home, "log")["entries"]]
    append(2)
    assert [entry["id"] for entry in answer(home, "log")["entries"]][:-2] == before[2:]


@pytest.mark.parametrize(
    ("ages", "trend"),
    [
        ([1] * 3, "new"),
        ([1] * 12 + [8], "rising"),
        ([1] * 3 + [8] * 2, "steady"),
        ([8] * 9, "falling"),
        ([90], "quiet"),
    ],
)
def test_trend(home, ages, trend):
    write_ledger(home, [line(days_ago=age) for age in ages])
    (rule,) = answer(home, "report")["rules"]
    assert (rule["trend"], rule["weeks"][-2:]) == (trend, [ages.count(8), ages.count(1)])


def test_markup_escapes_and_credentials_stay_out_of_every_output(home):
    fields = dict.fromkeys(("id", "session", "agent", "tool", "decision", "project", "time", "message"), HOSTILE)
    command = f"API_TOKEN=hunter2 {HOSTILE}"
    write_ledger(home, [line(HOSTILE, f"src/{HOSTILE}/a", command=command, **fields)] * 3)
    commands = (["log"], ["log", "<img"], ["report"], ["reflect"], ["reflect"])
    texts = [re.sub(r"\x1b\[\d+m", "", output(home, *words)) for words in commands]
    texts += [json.dumps(answer(home, *words), ensure_ascii=False).replace("\\\\", "") for words in commands]
    output(home, "report", "--html", "page.html")
    page, saved = (home.project / "page.html").read_text(), next(home.project.glob(".harness/*.md")).read_text()
    for text in (*texts, page, saved):
        assert "onerror" in text
        assert not re.search(r"[\x1b\x07\x9b\u202e]|\\u001b|hunter2", text)
    assert all(text.startswith("    ") for text in saved.partition("## Snapshot")[0].split("\n") if "<img" in text)
    tags, parser = {}, HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.setdefault(tag, set()).update(dict(attributes))
    parser.feed(page)
    assert "svg" in tags
    assert not {"img", "script", "link"} & set(tags)
    assert not {"src", "href", "onerror"} & set().union(*tags.values())


def test_an_agent_may_read_but_neither_mark_nor_write_a_page_over_a_frozen_file(lab):
    assert not misjudged(lab, [("hookd mark 3f", "deny", "hookd log 3f; hookd reflect --json")])
    assert lab.decide("hookd report --html protected/config.txt") == "deny"
    assert lab.decide("hookd report --path protected --html report.html") == "pass"
