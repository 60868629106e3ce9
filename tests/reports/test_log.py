import json
import signal
import subprocess

import pytest

from hookd.model.errors import HookdError
from tests.support.ledgers import answer, line, output, write_ledger

LINES = [
    line("frozen", "protected/a", id="aa1", session="s1", time="2026-03-01T23:00:00-05:00"),
    line("lint", "src/lib/a", id="aa2", session="s2", time="2026-03-02T09:00:00+09:00", decision="warn"),
    line("lint", "src/library/a", id="b", session=None, message="lint: it fails."),
]


def ids(home, *options, cwd=None):
    return " ".join(entry["id"] for entry in answer(home, "log", *options, cwd=cwd)["entries"])


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("", "aa2 aa1 b"),
        ("-n 1", "b"),
        ("--rule lint", "aa2 b"),
        ("--rule lint --rule frozen --decision deny", "aa1 b"),
        ("--path src/lib/", "aa2"),
        ("--path .", "aa2 aa1 b"),
        ("--session s1", "aa1"),
        ("--since 1d", "b"),
        ("--since 2026-03-02T01:00Z --until 1h", "aa1"),
    ],
)
def test_filters(home, options, expected):
    write_ledger(home, LINES)
    assert ids(home, *options.split()) == expected


def test_a_path_may_start_from_the_current_folder_or_the_root(home):
    write_ledger(home, LINES)
    (home.project / "src/lib").mkdir(parents=True)
    assert {ids(home, "--path", path, cwd=home.project / "src") for path in ("lib", "src/lib")} == {"aa2"}


@pytest.mark.parametrize(
    ("words", "cause"), [("log aa", "several"), ("mark z", "no entry"), ("log --since soon", "not a time")]
)
def test_bad_input_names_its_cause(home, words, cause):
    write_ledger(home, LINES)
    with pytest.raises(HookdError, match=cause):
        output(home, *words.split())


def test_a_mark_shows_in_the_entry_and_the_report_and_leaves_the_ledger_alone(home):
    ledger = write_ledger(home, LINES)
    before = ledger.read_bytes()
    write_ledger(home, [{"v": 1, "id": "b", "outcome": name} for name in ("retried", "allowed")], "outcomes.jsonl")
    output(home, "mark", "b")
    assert all(text in output(home, "log", "b") for text in ("lint: it fails.", "allowed", "marked by a person"))
    lint = answer(home, "report")["rules"][0]
    assert (lint["mistakes"], lint["outcomes"]["allowed"], lint["outcomes"]["retried"]) == (1, 1, 0)
    output(home, "mark", "b", "--clear")
    assert not answer(home, "log", "b")["mistake"]
    assert ledger.read_bytes() == before


def test_follow_waits_for_a_whole_line_and_survives_a_rotation(home):
    ledger = write_ledger(home, [line(id="old")])
    command = ["timeout", "30", home.program, "log", "--follow", "--json", "--rule", "lint"]
    with subprocess.Popen(command, env=home.env, cwd=home.project, stdout=subprocess.PIPE) as process:

        def following():
            return json.loads(process.stdout.readline())["id"]

        try:
            assert following() == "old"
            text = "".join(json.dumps(value) + "\n" for value in (line("other"), line(id="one"), line(id="two")))
            with ledger.open("a") as file:
                print(text[:-20], end="", file=file, flush=True)
                assert following() == "one"
                file.write(text[-20:])
            ledger.rename(f"{ledger}.1")
            write_ledger(home, [line(id="three")])
            assert [following(), following()] == ["two", "three"]
        finally:
            process.send_signal(signal.SIGTERM)
