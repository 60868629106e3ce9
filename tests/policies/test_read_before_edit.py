import json

import pytest

from tests.support.lab import CASES


def edit(name):
    return {"file_path": name, "old_string": "a", "new_string": "b"}


def may_edit(lab, name, **fields):
    return not lab.findings("Edit", edit(f"{lab.project}/{name}"), **fields)


def finish(lab, tool, tool_input, response=None, **fields):
    lab.judge(lab.event("PostToolUse", tool, tool_input, tool_response=response or {}, **fields))


def test_an_unread_file_cannot_be_edited_or_replaced(lab):
    assert not may_edit(lab, "notes.txt")
    assert lab.findings("Write", {"file_path": "notes.txt", "content": ""})
    assert not lab.findings("Write", {"file_path": "new.txt", "content": ""})
    assert may_edit(lab, "new.txt")
    assert lab.decide("echo x >> notes.txt") == "pass"


def test_only_a_finished_read_counts(lab):
    lab.findings("Read", {"file_path": "notes.txt"})
    lab.judge(lab.event("PostToolUseFailure", "Read", {"file_path": "notes.txt"}, error="Too large"))
    assert not may_edit(lab, "notes.txt")
    finish(lab, "Read", {"file_path": "notes.txt"})
    lab.write("notes.txt", "changed by a formatter")
    assert may_edit(lab, "notes.txt")


def test_a_read_counts_for_every_name_of_the_file_and_one_agent(lab):
    finish(lab, "Read", {"file_path": "shortcuts/free.txt"}, agent_id="one")
    assert may_edit(lab, "docs/config.txt", agent_id="one")
    assert not may_edit(lab, "docs/config.txt", agent_id="two")
    assert not may_edit(lab, "docs/config.txt")


@pytest.mark.parametrize(
    ("command", "output", "counts"),
    [
        ("cat notes.txt", "text", True),
        ("cd docs && sed -n 1,5p ../notes.txt", "text", True),
        ("mystery && cat notes.txt | head -3", "text", True),
        ("cat < notes.txt >&2", "", True),
        ("grep -n sky notes.txt", "1:text", True),
        ("grep -rn sky .", "./notes.txt:1:text", True),
        ("cat > notes.txt <<EOF\nnew\nEOF", "", True),
        ("grep -n sea notes.txt", "", False),
        ("grep Lab notes.txt README.md", "README.md:# Lab", False),
        ("grep -l sky notes.txt", "notes.txt", False),
        ("cat notes.txt | wc -l", "1", False),
        ("cat notes.txt > /tmp/copy", "", False),
        ("x=$(cat notes.txt)", "", False),
        ("false && cat notes.txt; true", "", False),
        ("mystery && cat notes.txt; true", "", False),
        ("mystery || cat notes.txt", "", False),
        ("sed -i s/a/b/ notes.txt", "", False),
        ("echo x >> notes.txt", "", False),
    ],
)
def test_a_shell_command_counts_when_it_shows_the_lines(lab, command, output, counts):
    finish(lab, "Bash", {"command": command}, {"stdout": output})
    assert may_edit(lab, "notes.txt") == counts


def test_a_failed_command_counts_only_what_certainly_ran(lab):
    command = "cat notes.txt; mystery && cat README.md"
    lab.judge(lab.event("PostToolUseFailure", "Bash", {"command": command}, error="Exit code 1\ntext"))
    assert (may_edit(lab, "notes.txt"), may_edit(lab, "README.md")) == (True, False)


def test_a_background_command_shows_nothing(lab):
    finish(lab, "Bash", {"command": "cat notes.txt"}, {"backgroundTaskId": "b1"})
    assert not may_edit(lab, "notes.txt")


@pytest.mark.parametrize(
    ("prompt", "counts"),
    [
        ("Fix @notes.txt.", True),
        ('Fix @"notes.txt" now', True),
        ("@notes.txt#L1-2", True),
        ("Fix notes.txt", False),
        ("Write to me@notes.txt", False),
        ("<task-notification> @notes.txt", False),
    ],
)
def test_a_mention_counts(lab, prompt, counts):
    lab.judge(lab.event("UserPromptSubmit", prompt=prompt))
    assert may_edit(lab, "notes.txt") == counts


def test_the_transcript_is_consulted_before_refusing(lab):
    rows = (CASES / "transcript.jsonl").read_text().replace("/home/user", str(lab.path))
    transcript = lab.path / "transcript.jsonl"
    transcript.write_text('{"broken: app.py\n' + rows)
    assert (may_edit(lab, "src/app.py"), may_edit(lab, "notes.txt")) == (True, False)
    transcript.write_text(rows + json.dumps({"type": "system", "subtype": "compact_boundary"}) + "\n")
    assert not may_edit(lab, "src/app.py")


def test_reads_survive_a_restart_and_a_resume_but_not_compaction(live):
    notes = f"{live.project}/notes.txt"
    for agent in ({}, {"agent_id": "helper"}):
        live.post("Read", {"file_path": notes}, {}, **agent)
    live.send(live.event("SessionEnd", reason="other"))
    live.kill_daemon()
    live.send(live.event("SessionStart", source="resume"))
    assert live.pre("Edit", edit(notes)).outcome == "pass"
    assert live.pre("Edit", edit(notes), session_id="another").outcome == "deny"

    live.send(live.event("SessionStart", source="compact"))
    live.kill_daemon()
    assert live.pre("Edit", edit(notes)).outcome == "deny"
    assert live.pre("Edit", edit(notes), agent_id="helper").outcome == "pass"


@pytest.mark.parametrize(
    ("command", "counts"),
    [
        ("git diff", True),
        ("git diff --color=always --no-prefix HEAD -- docs | head -20", True),
        ("cd src && git -c diff.mnemonicPrefix=true diff", True),
        ("git -C docs diff --relative", True),
        ("git show", True),
        ("git show HEAD:docs/config.txt | head -3", True),
        ("cd docs && git show :./config.txt", True),
        ("git blame -L 1,1 HEAD -- docs/config.txt", True),
        ("git diff --stat", False),
        ("git diff --cached docs/config.txt", False),
        ("git diff | head -4", False),
        ("git diff > ../patch", False),
        ("git show HEAD~1", False),
        ("git show HEAD:docs/config.txt | wc -l", False),
        ("git blame docs/config.txt > /dev/null", False),
        ("git status; cat assets/docs.patch", False),
    ],
)
def test_git_counts_when_it_shows_the_lines(lab, command, counts):
    lab.write("docs/config.txt", "changed\n")
    finish(lab, "Bash", {"command": command}, {"stdout": lab.bash(command)})
    assert may_edit(lab, "docs/config.txt") == counts


@pytest.mark.parametrize("name", ["two words.txt", "é.txt"])
def test_a_diff_counts_for_a_name_that_git_quotes(lab, name):
    lab.write(name, "a\n")
    finish(lab, "Bash", {"command": "git diff"}, {"stdout": lab.bash("git add -N . && git diff")})
    assert may_edit(lab, name)


def test_claude_md_and_its_imports_count_for_every_agent(lab):
    lab.write("CLAUDE.md", "See @docs/guide.md and `@README.md`.\n```\n@src/app.py\n```\nme@assets/config.txt\n")
    lab.write("docs/guide.md", "@../notes.txt @../CLAUDE.md\n")
    lab.write("src/CLAUDE.md", "Loaded on demand.\n")
    for agent in ({}, {"agent_id": "helper"}):
        assert all(may_edit(lab, name, **agent) for name in ("CLAUDE.md", "docs/guide.md", "notes.txt"))
    assert not any(may_edit(lab, name) for name in ("README.md", "src/app.py", "assets/config.txt", "src/CLAUDE.md"))

    lab.judge(lab.event("InstructionsLoaded", file_path=f"{lab.project}/src/CLAUDE.md"))
    assert (may_edit(lab, "src/CLAUDE.md"), may_edit(lab, "src/CLAUDE.md", agent_id="helper")) == (True, False)
