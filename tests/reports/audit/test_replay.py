import json

import pytest

from hookd.reports.audit import machine, run, sources
from hookd.reports.audit.replay import Request

APP = "src/app.py"
UNREAD = {"read-before-edit deny": 1}
RULE = '---\npaths: ["src/**/*.py"]\n---\nType everything.\n'


@pytest.mark.parametrize(
    ("before", "expected"),
    [
        (lambda t: None, UNREAD),
        (lambda t: t.read(APP), {}),
        (lambda t: t.read("notes.txt"), UNREAD),
        (lambda t: t.bash("cd src && cat app.py"), {}),
        (lambda t: t.bash("make look && cat src/app.py"), {}),
        (lambda t: t.bash("make look && cat src/app.py", "Exit code 1", is_error=True), UNREAD),
        (lambda t: t.bash("cat src/app.py; false", "Exit code 1\nx", is_error=True), {}),
        (lambda t: t.bash("cat src/app.py", "PreToolUse:Bash hook error: no", is_error=True), UNREAD),
        (lambda t: t.bash("grep -r colour src", "src/app.py:colour"), {}),
        (lambda t: t.attach("file", filename=f"{t.cwd}/{APP}"), {}),
        (lambda t: t.write(APP, "colour", created=True), {}),
        (lambda t: (t.read(APP), t.compact()), UNREAD),
        (lambda t: t.compact(keeping=t.read(APP)), {}),
        (lambda t: (t.read(APP), t.compact(keeping=t.read("notes.txt"))), UNREAD),
    ],
)
def test_reads_and_compactions_are_replayed(new, refused, before, expected):
    before(transcript := new())
    transcript.edit(APP)
    transcript.read(APP)  # too late, though a look-up in the file would find it
    assert refused() == expected


def test_a_subagent_has_only_its_own_reads(new, refused):
    (main := new()).read(APP)
    subagent = new(session=main.session, agent="a1")
    subagent.edit(APP)
    subagent.write("notes.txt", "colour", created=True)
    subagent.bash("grep -r colour docs", "docs/config.txt:theme_colour=red")
    subagent.edit("docs/config.txt")
    assert refused() == refused(main.path) == UNREAD


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("cat src/app.py notes.txt", ["read cat"]),
        ("sed -n 1,5p src/app.py", ["read sed"]),
        ("grep -rn colour src", ["search grep"]),
        ("find src -name '*.py'", ["list find"]),
        ("sed -i s/a/b/ src/app.py", ["edit sed -i"]),
        ("cat > src/new.py <<E\nx\nE", ["edit cat >"]),
        ("cat /etc/motd.txt node_modules/left/index.js out.log", []),
        ("cp src/app.py src/copy.py; git log | grep x; make look > out.txt", []),
    ],
)
def test_shell_operations_go_by_program(new, audit, command, expected):
    new().bash(command)
    programs = audit()["periods"][0]["operations"]["programs"]
    assert [f"{one['kind']} {one['program']}" for one in programs] == expected


def test_a_rule_is_needed_once_a_context(lab, new, audit):
    rule = str(lab.write(".claude/rules/py.md", RULE))
    lab.write(".claude/rules/unused.md", RULE.replace("py", "go"))
    lab.write(".claude/rules/always.md", "Be brief.")
    transcript = new()
    transcript.read(APP)
    transcript.attach("nested_memory", path=rule)
    transcript.read(APP)
    transcript.compact()
    transcript.bash("awk 1 src/app.py")
    transcript.compact()
    transcript.bash("awk 1 src/app.py")
    transcript.attach("hook_additional_context", content=[f"Contents of {rule}, a rule for {APP}:\n\nType."])
    rules = [list(one.values()) for one in audit()["periods"][0]["scoped_rules"]]
    assert rules == [[".claude/rules/py.md", 2, 2, 3, 2, 2], [".claude/rules/unused.md", 0, 0, 0, 0, 0]]


def test_a_proposal_takes_the_place_of_the_profile_in_every_worktree(lab, new, refused):
    lab.bash("git worktree add -q ../other")
    for folder in (lab.project, lab.path / "other", lab.project / ".claude/worktrees/gone"):
        new(cwd=folder).bash("echo x >> docs/config.txt")
    new().bash("echo x >> protected/config.txt")
    assert refused() == {"frozen deny": 1}
    assert refused("--profile", lab.write("new.toml", '[frozen]\npaths = ["/docs/"]')) == {"frozen deny": 3}


def test_a_proposal_is_trusted_to_relax_but_runs_nothing(lab, new, audit, refused):
    plugin = "open('ran', 'w')\nfrom hookd.api import *\n"
    plugin += "@policy('mine', default=True)\ndef f(call, settings: PathSettings): ..."
    lab.write(".hookd/policies/mine.py", plugin)
    lab.run("trust", "--yes")
    (lab.project / "ran").unlink(missing_ok=True)
    lint = '[[lint.commands]]\npaths = ["*.py"]\nrun = ["touch", "ran"]'
    proposal = lab.write("new.toml", f'[read-before-edit]\naction = "off"\n{lint}')
    new().edit(APP)
    assert refused() == UNREAD
    assert refused("--profile", proposal) == {}
    assert audit("--profile", proposal)["not_judged"] == ["lint", "mine"]
    assert not (lab.project / "ran").exists()


def test_content_rules_see_what_the_call_wrote_and_not_what_is_there_now(lab, new, refused):
    transcript = new()
    transcript.read("notes.txt")
    transcript.read(APP)
    transcript.edit("notes.txt", "a", "a \N{EM DASH} b", original="a\n")
    transcript.edit("notes.txt", "b", "c", original="a \N{EM DASH} b\n")
    transcript.edit(APP, "x = 1", "x = 1  # one", original="x = 1\n")
    found = refused("--profile", lab.write("new.toml", "[em-dash]\n[comments]"))
    assert found == {"em-dash afterwards": 1, "comments deny": 1}


def test_route_tools_knows_which_tools_the_session_had(lab, new, refused):
    proposal, transcript = lab.write("new.toml", "[route-tools]"), new()
    transcript.bash("grep -rn colour src")
    assert refused("--profile", proposal) == {}
    transcript.attach("prompt_snapshot", tools=[{"name": name} for name in ("Bash", "Read", "Grep")])
    transcript.bash("grep -rn colour src")
    assert refused("--profile", proposal) == {"route-tools deny": 1}


def test_dates_choose_and_split_calls_but_older_reads_still_count(new, audit):
    transcript = new()
    for day, step in (
        ("01", transcript.read),
        ("10", transcript.edit),
        ("20", transcript.edit),
        ("21", transcript.read),
    ):
        transcript.time = f"2020-09-{day}T12:00:00Z"
        step(APP)
    periods = audit("--since", "2020-09-05", "--split", "2020-09-15")["periods"]
    assert [(one["name"], one["calls"], one["stopped"]) for one in periods] == [("before", 1, 0), ("after", 2, 0)]


def count(lab, processes):
    transcripts, done = sources.find([], None, 0, lab.host()), []
    counts = run.count(transcripts, Request(lab.places, str(lab.project)), done.append, processes)
    assert sum(done) == sum(transcript.size for transcript in transcripts)
    return counts


@pytest.mark.parametrize("processes", [1, 2])
def test_copies_count_once_down_a_chain_of_forks(lab, new, processes):
    new().read(APP)
    parent = new()
    parent.read(APP)
    for _ in range(3):
        fork = new()
        fork.line("\n".join(parent.path.read_text().splitlines()[-2:]))
        fork.read(APP)
        parent = fork
    counts = count(lab, processes)
    assert (counts.before.totals["calls"], counts.skipped["copied"]) == (5, 3)


def test_a_call_that_runs_out_of_time_is_counted_and_passed_over(lab, new, monkeypatch):
    monkeypatch.setattr(machine, "CALL_SECONDS", -1)
    new().bash("for a in {1..99}; do for b in {1..20}; do cat $a/$b; done; done")
    assert count(lab, 1).before.totals["unjudged"] == 1


def test_git_is_asked_each_question_once(lab, new, audit):
    lab.write(APP, "unsaved")
    transcript = new()
    for _ in range(3):
        transcript.bash("git reset --hard")
    with pytest.MonkeyPatch.context() as patch:
        questions, ask = [], machine.Git._run
        patch.setattr(machine.Git, "_run", lambda git, *question: questions.append(question) or ask(git, *question))
        assert audit()["periods"][0]["stopped"] == 3
    assert len(questions) == len(set(questions)) > 0


@pytest.mark.parametrize("has_own_transcript", [False, True])
@pytest.mark.parametrize("leading", [{}, {"type": "progress"}])
def test_subagent_calls_in_progress_rows_count_once(new, audit, has_own_transcript, leading):
    (main := new()).read("notes.txt")
    subagent = new(session=main.session, agent="a1")
    subagent.read(APP)
    subagent.edit(APP)
    subagent.edit("notes.txt")  # only its parent has read this
    for row in [*map(json.loads, subagent.path.read_text().splitlines())] * 2:
        inner = {key: row[key] for key in ("type", "message", "uuid", "timestamp")}
        data = {"message": inner, "normalizedMessages": [inner], "type": "agent_progress", "agentId": "a1"}
        outer = {"cwd": main.cwd, "sessionId": main.session, "type": "progress", "data": data}
        main.line(json.dumps(leading | outer, separators=(",", ":")))
    main.row("progress", data={"type": "bash_progress", "message": "agent_progress"})
    if not has_own_transcript:
        subagent.path.unlink()
    report = audit()
    (period,) = report["periods"]
    (refusals,) = period["refusals"]
    assert (period["calls"], report["skipped"]["broken"], report["skipped"]["unknown"]) == (4, 0, 0)
    assert [(case["call"], case["agent"]) for case in refusals["examples"]] == [(f"Edit {main.cwd}/notes.txt", "a1")]


def test_a_commit_is_judged_on_the_branch_of_its_time(lab, new, refused):
    transcript = new()
    for number, branch in enumerate(("topic", "main", "topic")):
        use = {"type": "tool_use", "id": f"call{number}", "name": "Bash", "input": {"command": "git commit -m x"}}
        transcript.row("assistant", message={"content": [use]}, gitBranch=branch)
    assert refused("--profile", lab.write("new.toml", '[git]\nprotected-branches = ["main"]')) == {"git deny": 1}
