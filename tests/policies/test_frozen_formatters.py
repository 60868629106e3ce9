"""Formatters and fixers that sweep over frozen files."""

import json

import pytest

PROFILE = '[[frozen]]\npaths = ["/vendor/", "protected/"]\n[[frozen]]\npaths = ["*.pb.go"]\n'
TASKS = """
[tasks]
fmt = "gofmt -w ."
listed = "find . -name '*.go' | xargs gofmt -w"
named = "gofmt -w vendor/lib/lib.go"
sed = "sed -i s/a/b/ vendor/lib/*.go"
check = { depends = ["fmt"], run = "go fmt ./..." }
ship = "gofmt -w . && git commit -am format"
"""
SCRIPTS = {"format": "prettier --write", "all": "npm run format -- .", "lint": "prettier '**/*.json'"}


def set_up(lab):
    for name in ("vendor/lib/lib.go", "cmd/tool/main.go", "api/api.pb.go", "api/client/client.go", "my main.go"):
        lab.write(name, "package x\n")
    lab.write(".hookd.toml", PROFILE)
    lab.write("mise.toml", TASKS)
    lab.write("mise-tasks/tidy", "#!/bin/sh\ngofmt -w .\n").chmod(0o755)
    lab.write("package.json", json.dumps({"scripts": SCRIPTS}))


def remedies(lab, command):
    return {finding.remedy for finding in lab.findings("Bash", {"command": command}) if finding.rule == "frozen"}


@pytest.mark.parametrize(
    ("command", "twin"),
    [
        ("gofmt -w .", "mise run check"),
        ("mise exec -- gofmt -w .", "mise run tidy"),
        ("mise run fmt; gofmt -w .", "mise run fmt; gofmt -w cmd"),
        ("mise run named", "mise run listed"),
        ("mise run sed", "mise fmt && mise run check"),
        ("mise run fmt && git add -A", "mise run fmt && git status"),
        ("mise run ship", "mise run fmt && git diff"),
        ("pnpm format .", "pnpm all"),
        ("pnpm prettier --write .", "pnpm lint --write"),
        ("""echo '{"scripts": {"all": "prettier -w ."}}' > package.json; pnpm all""", "npm run all"),
    ],
)
def test_a_sweep_passes_only_from_the_projects_own_task(lab, command, twin):
    set_up(lab)
    assert remedies(lab, command)
    assert not remedies(lab, twin)


def test_a_direct_call_is_told_what_to_name_and_that_passes(lab):
    set_up(lab)
    assert remedies(lab, "gofmt -w .") == {"Name these instead: api/client cmd 'my main.go'"}
    assert not remedies(lab, "gofmt -w api/client cmd 'my main.go'")
    assert remedies(lab, "cd api && gofmt -w .") == {"Name these instead: client"}
    assert remedies(lab, "gofmt -w vendor") == {"Name only folders that hold no frozen file."}


def test_what_a_tasks_sweep_changes_is_reported_afterwards(live):
    set_up(live)
    assert [reply.outcome for reply in live.call("mise run check", "echo >> cmd/tool/main.go")] == ["pass", "pass"]
    before, after = live.call("mise run check", "echo >> vendor/lib/lib.go")
    assert (before.outcome, after.outcome) == ("pass", "block")
    assert "changed vendor/lib/lib.go" in after.text
