import json

import pytest

from tests.support import client
from tests.support.programs import require

APP = "src/app.py"


def test_the_project_takes_its_subfolders_and_worktrees_and_no_namesake(lab, new, audit):
    lab.bash("git worktree add -q ../other")
    for name in ("project", "project/src", "project/.claude/worktrees/gone", "other", "project-src"):
        new(cwd=lab.path / name).bash("ls")
    assert [audit(*more)["transcripts"] for more in ([], ["--all"], [lab.path, lab.path])] == [4, 5, 5]


@pytest.mark.parametrize(("shell", "refusals"), [("bash", {}), ("zsh", {"frozen deny": 1})])
def test_commands_are_read_as_the_clients_shell_reads_them(lab, new, refused, shell, refusals):
    require("zsh")
    lab.env |= {"SHELL": "/bin/bash", "CLAUDE_CODE_SHELL": shell}
    new().bash("sed -i s/a/b/ **/api.json")
    assert refused() == refusals


def test_bad_rows_are_counted_and_skipped(new, audit):
    transcript = new()
    for line in ('{"type":"user","mess', "[1]", '{"type":"api-request","cut', '{"type":"user","message":5}', "\0"):
        transcript.line(line)
    for line in ('{"type":"novel","message":5}', '{"type":"novel"}', '{"type":"mode"}\r', ""):
        transcript.line(line)
    transcript.call("Read", {"file_path": 5})
    transcript.call("Bash", {"command": "ls"}, text="<tool_use_error>No.</tool_use_error>", is_error=True)
    transcript.call("Bash", {"command": "rm protected/config.txt"}, text=None)
    report = audit()
    assert report["skipped"] == {"broken": 5, "unknown": 2, "unreadable": 0, "invalid": 2, "copied": 0}
    assert [report["periods"][0][key] for key in ("calls", "stopped")] == [1, 1]


def test_the_text_is_safe_and_narrow_and_nothing_is_written(lab, new):
    new(session="\x1b[2Jx").bash(f"API_TOKEN=hunter2 touch 'protected/\x1b[31m{'x' * 30}' {'y' * 200}")
    before = {path: path.lstat().st_mtime_ns for path in lab.path.rglob("*")}
    text = lab.run("audit", "--split", "2020-01-01").stdout
    assert "After: 1 of 1 call" in text and "as they are now" in text and "\\x1b[31m" in text
    assert "\x1b" not in text and "hunter2" not in text and max(map(len, text.splitlines())) <= 100
    assert {path: path.lstat().st_mtime_ns for path in lab.path.rglob("*")} == before


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [([], "no transcripts"), (["missing"], "'missing' is not"), (["--profile", "bad.toml"], "bad.toml, line 1")],
)
def test_errors_are_one_line(lab, arguments, cause):
    lab.write("bad.toml", "[frozn]")
    done = lab.run("audit", *arguments, check=False)
    assert done.returncode == 1 and cause in done.stderr and done.stderr.count("\n") == 1


def test_counts_on_what_the_real_client_wrote(lab):
    def bash(command):
        return {"name": "Bash", "input": {"command": command}}

    def tool(name, path, **more):
        return {"name": name, "input": {"file_path": str(lab.project / path), **more}}

    def edit(path, old="colour"):
        return tool("Edit", path, old_string=old, new_string="color")

    lab.write(".claude/rules/py.md", '---\npaths: ["src/**/*.py"]\n---\nType everything.\n')
    lab.write(".claude/rules/css.md", '---\npaths: ["**/*.css"]\n---\nUse tokens.\n')
    subagent = {"description": "Help", "prompt": "Do the small job.", "subagent_type": "general-purpose"}
    steps = [
        tool("Read", APP),
        edit(APP),
        edit(APP, old="absent"),  # the client rejects it
        edit("notes.txt"),  # unread
        tool("Write", "docs/new.md", content="New.\n"),
        [bash("cd src/styles && touch mark"), bash("sed -i s/blue/red/ tokens.css")],  # frozen
        bash(f"cd {lab.project}"),
        tool("Read", "docs/config.txt"),
        tool("Read", "assets/config.txt") | {"input_tokens": 990_000},  # compaction keeps this one only
        edit("assets/config.txt"),
        edit("docs/config.txt"),  # unread
        {"name": "Agent", "input": subagent, "steps": [bash("awk 1 src/app.py"), tool("Write", "b.md", content="")]},
    ]
    session = client.run(lab.path, lab.project, steps)
    fork = (*client.ACCEPT_EDITS, "--resume", session.id, "--fork-session")
    client.run(lab.path, lab.project, [bash("grep -rn color docs"), edit("docs/config.txt", old="red")], fork)

    report = json.loads(lab.run("audit", "--json").stdout)
    [period] = report["periods"]
    assert (report["transcripts"], period["calls"], period["stopped"], period["unjudged"]) == (3, 16, 3, 0)
    assert report["skipped"] == {"broken": 0, "unknown": 0, "unreadable": 0, "invalid": 1, "copied": 4}
    programs = {one["program"]: one["count"] for one in period["operations"]["programs"]}
    assert programs == {"Edit": 5, "Read": 3, "Write": 2, "sed -i": 1, "awk": 1, "grep": 1}
    assert {one["rule"]: one["deny"] for one in period["refusals"]} == {"read-before-edit": 2, "frozen": 1}
    measures = ("tool_touches", "shell_touches", "needed", "loaded")
    assert {one["rule"]: [one[measure] for measure in measures] for one in period["scoped_rules"]} == {
        ".claude/rules/css.md": [0, 1, 1, 0],
        ".claude/rules/py.md": [2, 1, 2, 1],
    }


def test_every_refusal_is_listed_by_rule_and_masked(lab, new, audit):
    transcript = new()
    for number in (0, 1, 2, 3, 3):
        transcript.time = f"2020-09-0{number + 1}T12:00:00Z"
        transcript.bash(f"API_TOKEN=hunter2 touch protected/new{number}")
    transcript.edit(APP)
    frozen, unread = audit()["periods"][0]["refusals"]
    assert [(case["call"][-1], case["decision"]) for case in frozen["examples"]] == [(n, "deny") for n in "33210"]
    assert len(unread["examples"]) == 1 and "hunter2" not in json.dumps(frozen)
    text = lab.run("audit").stdout
    assert text.count("touch protected/new") == 5 and "deny  Edit" in text and "hunter2" not in text
    assert [len(one["examples"]) for one in audit("--rule", "read-before-edit")["periods"][0]["refusals"]] == [0, 1]


def test_blocks_after_a_call_are_in_the_totals(lab, new, audit):
    lab.write(".hookd.toml", '[em-dash]\n[frozen]\npaths = ["protected/"]')
    transcript = new()
    for name in ("a.md", "b.md", "protected/c.md"):
        transcript.write(name, "a \N{EM DASH} b\n", created=True)
    (period,) = audit()["periods"]
    assert (period["stopped"], period["blocked_afterwards"]) == (1, 2)
    assert "2 more (67%) would have run, and been blocked afterwards" in lab.run("audit").stdout
