"""Several groups, `existing-only`, and writers that run other programs."""

import json
import time

import pytest

from hookd.config.compare import loosenings
from hookd.config.document import read_document

GENERATED = '[[frozen]]\npaths = ["protected/"]\nreason = "Generated."\nwriters = ["pnpm gen"]\n'
MIGRATIONS = '[[frozen]]\npaths = ["/docs/"]\nreason = "Add a new one."\nexisting-only = true\n'
SCRIPTS = {
    "gen": "echo x > protected/config.txt && pnpm tidy",
    "tidy": "sh -c 'rm protected/gen/api.json'",
    "all": "pnpm gen && rm protected/gen/api.json",
}


def reasons(lab, command):
    return [finding.reason for finding in lab.findings("Bash", {"command": command}) if finding.rule == "frozen"]


@pytest.fixture
def grouped(lab):
    lab.write(".hookd.toml", GENERATED + MIGRATIONS)
    lab.write("package.json", json.dumps({"scripts": SCRIPTS}))
    return lab


def test_each_group_has_its_own_reason_and_writers(grouped):
    assert reasons(grouped, "rm protected/config.txt; rm docs/config.txt") == ["Generated.", "Add a new one."]
    grouped.write("package.json", json.dumps({"scripts": {"gen": "rm protected/config.txt docs/config.txt"}}))
    assert reasons(grouped, "pnpm gen") == ["Add a new one."]


@pytest.mark.parametrize(
    ("command", "twin"),
    [
        ("pnpm tidy", "pnpm gen"),
        ("pnpm run all", "pnpm run gen"),
        ("pnpm gen > protected/log", "pnpm gen > log"),
        ("pnpm gen $(pnpm tidy)", "echo $(pnpm gen)"),
        ("sh -c 'pnpm gen; pnpm tidy'", "timeout 9 sh -c 'cd src && pnpm gen'"),
    ],
)
def test_a_writer_covers_all_that_it_runs_and_no_more(grouped, command, twin):
    assert (reasons(grouped, command), reasons(grouped, twin)) == (["Generated."], [])


@pytest.mark.parametrize(
    ("command", "twin"),
    [
        ("echo x >> docs/config.txt", "echo x >> docs/new/up.sql"),
        ("mv docs/new/up.sql docs/config.txt", "mv docs/new/up.sql docs/other.sql"),
        ("rm -r docs/gen", "rm -r docs/new"),
        ("rm -r docs", "mkdir docs/next && touch docs/next/up.sql"),
        ("echo x > shortcuts/free.txt", "echo x > docs/free.txt"),
        ("echo x > docs/$(mystery).txt", "echo x > docs/$(mystery)_users.sql"),
        ("mystery docs/config.txt", "mystery --dir docs create"),
    ],
)
def test_existing_only_freezes_what_is_committed(grouped, command, twin):
    grouped.write("docs/new/up.sql")
    grouped.bash("git add docs/new")
    assert (reasons(grouped, command), reasons(grouped, twin)) == (["Add a new one."], [])


def test_existing_only_before_the_first_commit_and_without_git(grouped):
    grouped.bash("rm -rf .git")
    assert [bool(reasons(grouped, f"echo x > docs/{name}")) for name in ("config.txt", "new.txt")] == [True, False]
    grouped.bash("git init -q")
    assert reasons(grouped, "echo x > docs/config.txt") == []


def test_existing_only_after_a_call_goes_by_what_was_committed_before_it(live):
    def outcomes(command, does=None):
        return [reply.outcome for reply in live.call(command, does)]

    live.write(".hookd.toml", GENERATED + MIGRATIONS)
    assert outcomes("make", "echo 1 > docs/up.sql") == ["pass", "pass"]
    assert outcomes("make", "echo 2 > docs/up.sql") == ["pass", "pass"]
    assert outcomes(
        "make && git add docs && git commit -qm up", "echo 3 > docs/up.sql; git add docs; git commit -qm up"
    ) == ["pass", "pass"]
    assert outcomes("make", "echo 4 > docs/up.sql") == ["pass", "block"]
    time.sleep(1.1)  # The reflog counts whole seconds.
    assert outcomes("make && git commit -qam down", "rm docs/up.sql; git commit -qam down")[1] == "block"


def test_a_faulty_group_is_named_by_its_line_and_the_others_stay():
    document = read_document((GENERATED + MIGRATIONS.replace("true", '"yes"')).encode(), is_user=False)
    assert [(fault.line, fault.hides_guard) for fault in document.faults] == [(8, True)]
    assert [table.settings.reason for table in document.tables] == ["Generated."]


A, B, BOTH = (f"[[frozen]]\npaths = {paths}\n" for paths in (["a"], ["b"], ["a", "b"]))


@pytest.mark.parametrize(
    ("old", "new", "is_looser"),
    [
        (A + B, B + A, False),
        (A + B, BOTH, False),
        (BOTH, A + B, False),
        ('[frozen]\npaths = ["a"]\n', GENERATED + A, False),
        (A + "existing-only = true\n", A, False),
        (A, A + "existing-only = true\n", True),
        (A + B, A, True),
        (A, "", True),
        (BOTH, A + B + 'writers = ["sed"]\n', True),
        (A + B + 'writers = ["sed"]\n', BOTH + 'writers = ["sed"]\n', True),
        (A + B, A + B + 'action = "off"\n', True),
        (A + B, A + '[[frozen]]\npaths = ["b", "!b"]\n', True),
        ("[[frozen]]\n", A, True),
    ],
)
def test_groups_are_compared_by_what_they_freeze(old, new, is_looser):
    assert bool(loosenings(*(read_document(text.encode(), is_user=False) for text in (old, new)))) == is_looser
