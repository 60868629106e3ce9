import json
import re
import subprocess
import sys

import pytest

from hookd.clients.claude.client import CLIENT
from hookd.host import Host

ALL_TOOLS = ("Read", "Edit", "Write", "Grep", "Glob")


def offer(lab, *tools):
    snapshot = {"type": "prompt_snapshot", "tools": [{"name": name} for name in tools]}
    (lab.path / "transcript.jsonl").write_text(json.dumps({"attachment": snapshot}) + "\n")


@pytest.fixture
def routed(lab):
    lab.write(".hookd.toml", "[route-tools]\n")
    lab.write("src/app.py", "x = 1\n" * 100)
    lab.write("src/lib.py", "y = 2\n")
    lab.write("build/é.js", "built\n")
    lab.write("logs/run.log", "started\n")
    return lab


def findings(lab, command, **fields):
    return [found for found in lab.findings("Bash", {"command": command}, **fields) if found.rule == "route-tools"]


def calls(lab, command, **fields):
    """Each call that the refusal names, as its tool and parameters."""
    text = " ".join(finding.remedy for finding in findings(lab, command, **fields))
    text = text.replace(f"{lab.project}/", "").replace(str(lab.project), ".")
    named = re.finditer(r"(Read|Edit|Write|Grep|Glob) (?=\{)", text)
    return [(name[1], json.JSONDecoder().raw_decode(text, name.end())[0]) for name in named]


def read(path="src/app.py", **parameters):
    return [("Read", {"file_path": path, **parameters})]


def grep(pattern, path, mode="content", **parameters):
    return [("Grep", {"pattern": pattern, "path": path, "output_mode": mode, **parameters})]


def glob(pattern, path):
    return [("Glob", {"pattern": pattern, "path": path})]


EDIT = [("Edit", {"file_path": "src/app.py"})]
NAMED = {
    "cat src/app.py": read(),
    "cat < src/app.py": read(),
    "cd src; F=app.py; nl $F": read(),
    "cat src/app.py src/lib.py": read() + read("src/lib.py"),
    "sed -n 2p src/app.py; sed -n 9p src/app.py": read(offset=2, limit=1) + read(offset=9, limit=1),
    "head src/app.py": read(limit=10),
    "cat -n src/app.py | head -5": read(limit=5),
    "sed -n 10,20p src/app.py": read(offset=10, limit=11),
    "sed -n '10,+4p' src/app.py": read(offset=10, limit=5),
    "sed -n '90,$p' src/app.py": read(offset=90),
    "tail -n 3 src/app.py": read(offset=98, limit=3),
    "tail -n +30 src/app.py | head -4": read(offset=30, limit=4),
    "head -50 src/app.py | tail -10": read(offset=41, limit=10),
    "awk 'NR>=5 && NR<=8' src/app.py": read(offset=5, limit=4),
    "awk 1 src/app.py": read(),
    "perl -ne print src/app.py": read(),
    "python3 -c \"print(open('src/app.py').read())\"": read(),
    "find src -name 'app.*' | xargs cat": read(),
    "grep -v x src/app.py": read(),
    r"grep -rn 'a\|b(' src": grep(r"a|b\(", "src"),
    "grep -ri x --include='*.py' -A2 . | head -7": grep("x", ".", glob="*.py", head_limit=7, **{"-i": True, "-A": 2}),
    "grep -r x src | grep -v test | head": grep("x", "src"),
    "rg -lF a.b -t py": grep(r"a\.b", ".", "files_with_matches", type="py"),
    "grep -cw x src/*.py": grep(r"\b(?:x)\b", "src", "count", glob="*.py"),
    "cat src/app.py | grep x": grep("x", "src/app.py"),
    "find src -name '*.py' -exec grep x {} +": grep("x", "src", glob="{app.py,lib.py}"),
    "find . -name '*.py' -not -path './build/*' | sort": glob("**/*.py", "."),
    "find src -maxdepth 1 -name '*.py' -o -name '*.css'": glob("{*.py,*.css}", "src"),
    "ls src/*.py": glob("*.py", "src"),
    "fd -e py . src": glob("**/*.py", "src"),
    "rg --files src": glob("**/*", "src"),
    "sed -i s/1/2/ src/app.py": EDIT,
    "echo x >> src/app.py": EDIT,
    "echo x | tee src/app.py": EDIT,
    "rm src/app.py && echo x > src/app.py": EDIT,
    "sed s/1/2/ src/app.py > /tmp/draft && mv /tmp/draft src/app.py": EDIT,
    "python3 -c \"open('src/app.py', 'w').write('x')\"": EDIT,
    "cat > src/new.py <<E\nx\nE": [("Write", {"file_path": "src/new.py"})],
    "frobnicate src/app.py": read(),
}
PASSING = [
    "cat build/é.js",
    *("cat logs/run.log", "cat build/out.js", "cat node_modules/left/index.js", "cat src/missing.py", "cat /etc/hosts"),
    *(
        "echo x > /tmp/a.py",
        'T=$(mktemp -d); echo x > "$T/a.py"; cat "$T/a.py"',
        "cd /tmp/not-yet-there; echo x > a.py",
    ),
    *("make | tail -5", "pytest src/app.py | grep FAIL", "go run . README.md", "tsc src/app.ts", "ruff format src"),
    *("git diff src/app.py", "git show HEAD:src/app.py > src/app.py", "git grep x", "git frobnicate src/app.py"),
    *("cp src/app.py /tmp/", "cp src/lib.py src/app.py", "sha256sum src/app.py", "cat src/app.py | wc -l"),
    *("jq . docs/gen/api.json", "cat docs/gen/api.json | jq .", "patch -p1 < assets/docs.patch", "cat -A src/app.py"),
    *("diff src/app.py src/lib.py", "grep -q x src/app.py", "awk '{n+=$3} END {print n}' src/app.py"),
    *(
        "scripts/recolour.sh src/app.py",
        "python3 scripts/show.py",
        "./build/tool src/app.py",
        "frobnicate logs/run.log",
    ),
    *("ls src", "ls -l src/*.py", "find . -type d", "find . -name '*.py' -mtime -1", "find . -name '*.log'"),
    *("find . -name '*.py' | wc -l", "grep -r x logs", "grep -r x --include='*.log' .", "grep -r x build"),
    *("tail -f src/app.py", "touch src/new.py", "echo x > try.py; python3 try.py; rm try.py", "mv src/lib.py src/b.py"),
]


def test_a_refusal_names_the_exact_call(routed):
    offer(routed, *ALL_TOOLS)
    assert {command: calls(routed, command) for command in NAMED} == NAMED
    assert routed.decide("cat src/app.py") == "deny"


def test_other_work_passes(routed):
    offer(routed, *ALL_TOOLS)
    assert [command for command in PASSING if findings(routed, command)] == []


def test_without_grep_and_glob_only_a_search_of_one_file_is_refused(routed):
    assert calls(routed, "grep -n x src/app.py") == read()
    for command in ("grep -r x src", "grep x src/*.py", "grep -c x src/app.py", "find . -name '*.py'"):
        assert calls(routed, command) == []


def test_a_use_shows_that_the_agent_has_the_tool(routed):
    routed.judge(routed.event("PostToolUse", "Grep", {"pattern": "x"}, tool_response={}))
    assert calls(routed, "grep -r x src") == grep("x", "src")
    assert calls(routed, "grep -r x src", agent_id="other") == []
    assert calls(routed, "find . -name '*.py'") == []


def test_an_agent_with_only_bash_is_left_alone(routed):
    offer(routed, "Bash")
    assert [command for command in NAMED if findings(routed, command)] == []


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
@pytest.mark.parametrize(
    ("arguments", "snapshot", "tools"),
    [
        ([], (), ["Read"]),
        (["--allowedTools", "Bash(git *)", "Grep"], (), ["Grep"]),
        (["--allowedTools", "Bash(echo Grep x)", "-p", "Grep"], (), ["Read"]),
        (["--tools=Bash,Grep"], (), ["Grep"]),
        (["--tools", "Bash"], (), []),
        (["--allowedTools", "Glob", "--disallowedTools", "Grep"], (), ["Read"]),
        (["--allowedTools", "Grep"], ("Read",), ["Read"]),
        ([], ALL_TOOLS, ["Grep"]),
        (["--resume", "id"], ALL_TOOLS, ["Read"]),
    ],
)
def test_the_clients_command_line_tells_of_its_tools(routed, monkeypatch, arguments, snapshot, tools):
    offer(routed, *snapshot)
    waiting = ["sh", routed.write("client.sh", "echo; read line\n"), *arguments]
    with subprocess.Popen(waiting, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as client:
        client.stdout.readline()
        environment, budget = {"CLAUDE_PID": str(client.pid)}, routed.host().budget
        monkeypatch.setattr(routed, "host", lambda cwd: Host(CLIENT, routed.places, environment, cwd, budget))
        assert [tool for tool, _ in calls(routed, "grep x src/app.py")] == tools


def test_a_search_of_a_file_with_a_rule_also_names_read(routed):
    offer(routed, *ALL_TOOLS)
    routed.write(".claude/rules/app.md", "---\npaths: src/app.py\n---\nBe brief.\n")
    assert calls(routed, "grep x src/app.py") == grep("x", "src/app.py") + read(limit=1)
    assert calls(routed, "grep x src/lib.py") == grep("x", "src/lib.py")


def test_another_worktree_counts_but_another_repository_does_not(routed, tmp_path):
    routed.bash(f"git worktree add -q {tmp_path}/tree && git clone -q . ../clone")
    assert findings(routed, f"cat {tmp_path}/tree/src/app.py")
    assert not findings(routed, "cat ../clone/src/app.py")


def test_settings_choose_files_and_programs(routed):
    routed.write(".hookd.toml", '[route-tools]\npaths = ["logs/", "src/"]\nexclude = ["lib.py"]\nprograms = ["frob"]\n')
    commands = ["cat logs/run.log", "other src/app.py", "cat README.md", "cat src/lib.py", "frob src/app.py"]
    assert [bool(findings(routed, command)) for command in commands] == [True, True, False, False, False]


def written(lab, name):
    found = lab.findings("Write", {"file_path": str(lab.project / name), "content": "x"})
    return [finding.decision for finding in found if finding.rule == "route-tools"]


def test_write_makes_only_new_files(routed):
    routed.write("src/empty.py")
    names = ["src/app.py", "src/new.py", "src/empty.py", "build/out.js"]
    assert [written(routed, name) for name in names] == [["deny"], [], [], []]


@pytest.mark.parametrize(
    ("command", "name", "decisions"),
    [
        ("rm src/app.py", "src/app.py", ["deny"]),
        ("rm -r src", "src/app.py", ["deny"]),
        ("git rm -qf src/app.py", "src/app.py", ["deny"]),
        ("mv src/app.py src/app.py.old", "src/app.py", ["deny"]),
        ("rm src/lib.py", "src/lib.py", ["warn"]),
        ("rm -r src", "src/new.py", []),
        ("mv src/app.py src/main.py", "src/app.py", []),
    ],
)
def test_deleting_first_is_noticed(routed, command, name, decisions):
    routed.bash(command)
    routed.judge(routed.event("PostToolUse", "Bash", {"command": command}, tool_response={}))
    assert written(routed, name) == decisions


def test_a_search_of_a_long_file_is_sent_to_the_lines_around_its_matches(routed):
    marks = {3: "top", 500: "pair", 505: "pair", 995: "End", 100: "far", 300: "far", 600: "far", 800: "far"}
    routed.write("src/app.py", "".join(f"{marks.get(number, 'x')}\n" for number in range(1, 1001)))
    expected = {
        "grep -n top src/app.py": read(limit=13),
        "cat src/app.py | grep pair": read(offset=490, limit=26),
        "grep -A40 pair src/app.py": read(offset=490, limit=56),
        "rg -i 'top|end' src/app.py": read(limit=13) + read(offset=985, limit=16),
        "grep far src/app.py | head -1": read(offset=90, limit=21),
        "grep x src/app.py": read(limit=200) + read(offset=201, limit=200) + read(offset=401, limit=200),
        "grep absent src/app.py": [],
    }
    assert {command: calls(routed, command) for command in expected} == expected
    assert "later matches, by line: 800" in findings(routed, "grep far src/app.py")[0].remedy
