import json

import pytest

from hookd.config.compare import loosenings
from hookd.config.document import read_document
from hookd.model.findings import strictest
from hookd.testing import Project
from tests.support.lab import Lab

NPM = 'program = "npm"\nargs = ["install"]'
DELETE = 'effect = "delete"\npaths = ["docs/"]'
TODO = 'added = "TODO"\npaths = ["*.py"]'


def rule(keys, name="mine"):
    return f'[[rule]]\nname = "{name}"\n{keys}\n'


def document(text):
    return read_document(text.encode(), is_user=False)


def decision(lab, call, **fields):
    tool, tool_input = ("Bash", {"command": call}) if isinstance(call, str) else call
    return strictest(found for found in lab.findings(tool, tool_input, **fields) if found.rule == "mine") or "pass"


@pytest.fixture(scope="module")
def shared(tmp_path_factory, lab_template):
    lab = Lab(tmp_path_factory.mktemp("rule"), lab_template)
    lab.write("package.json", json.dumps({"scripts": {"setup": "npm install", "install-hooks": "true"}}))
    lab.write("setup.sh", "npm install\n")
    lab.write("old.py", "TODO = 1\n")
    return lab


@pytest.mark.parametrize(
    ("keys", "fires", "passes"),
    [
        (NPM, "npm install", "pnpm install"),
        (NPM, "sudo env A=1 /usr/bin/npm install", "echo npm install"),
        (NPM, "npm run setup", "npm run install-hooks"),
        (NPM, "bash setup.sh", "cat setup.sh"),
        (NPM, "cd /tmp && npm i", "cd /tmp && npm info"),
        (NPM, ("Monitor", {"command": "npm install"}), ("Monitor", {"command": "npm test"})),
        (NPM + '\nexclude = ["docs/"]', "cd src && npm install", "cd docs && npm install"),
        (NPM + '\npaths = ["docs/"]', "cd docs && npm install", "npm install"),
        ('program = ["pip", "conda"]', "python3 -m pip list; pip3.12 list", "pipx list"),
        ('program = "./gradlew"', "./gradlew build", "gradle build"),
        ('program = "sed"\neffect = "edit"', "sed -i s/a/b/ notes.txt", "sed p notes.txt; perl -i -pe 1 notes.txt"),
        ('program = "mytool"\npaths = ["docs/"]', "mytool docs/config.txt", "mytool notes.txt; cat docs/config.txt"),
        (DELETE, "find . -name config.txt -delete", "echo x > docs/config.txt"),
        (DELETE, "rm -r docs", "mytool docs/config.txt; rm notes.txt"),
        ('effect = "read"\npaths = ["docs/"]', "cat docs/config.txt", "ls docs"),
        ('effect = "read"\npaths = ["docs/"]', ("Read", {"file_path": "docs/config.txt"}), "cat notes.txt"),
        ('effect = "change-mode"', "chmod +x notes.txt", "echo x >> notes.txt"),
        ('paths = ["docs/"]', ("Write", {"file_path": "docs/a", "content": ""}), "cat docs/config.txt"),
        (TODO, "echo TODO >> old.py", "echo done >> old.py"),
        (TODO, ("Write", {"file_path": "a.py", "content": "TODO"}), ("Write", {"file_path": "a", "content": "TODO"})),
        ('added = "^x$"', "printf 'a\\nx\\n\\xff' > a", "printf 'a\\nxx\\n' > a"),
        ('added = "x"\neffect = "create"', "echo x > new.txt", "echo x >> notes.txt"),
        ('tool = "mcp__*__merge_*"', ("mcp__hub__merge_pr", {}), ("mcp__hub__get_pr", {})),
        ('tool = "mcp__fs__*"\npaths = ["docs/"]', ("mcp__fs__write", {"path": "docs/a"}), ("mcp__fs__write", {})),
    ],
)
def test_a_rule_fires_on_a_call_and_not_on_its_twin(shared, keys, fires, passes):
    shared.write(".hookd.toml", rule(keys))
    assert (decision(shared, fires), decision(shared, passes)) == ("deny", "pass")


def test_an_unknown_program_that_is_given_a_path_is_only_a_suspicion(shared):
    shared.write(".hookd.toml", rule('paths = ["docs/"]'))
    assert decision(shared, "mytool docs/config.txt") == "ask"


def test_text_that_could_not_be_foreseen_is_reported_afterwards_and_only_then():
    with Project(rule(TODO + '\naction = "warn"'), files={"a.py": "x\ny\n"}) as project:
        result = project.bash("sed -i s/y/TODO/ a.py", leaves={"a.py": "x\nTODO\n"})
        assert (result.before, result.message) == ([], "mine: a.py now has `TODO` on line 2. Take it out again.")
        result = project.write("b.py", "TODO")
        assert (len(result.before), result.after) == (1, [])


def test_the_message_and_the_ledger_carry_the_name(lab):
    lab.write(".hookd.toml", rule(NPM + '\nreason = "Run pnpm install."', "use-pnpm"))
    (finding,) = lab.judge(lab.event("PreToolUse", "Bash", {"command": "npm install"})).findings
    assert finding.rule == "use-pnpm"
    assert finding.message == "use-pnpm: this would run `npm install`. Run pnpm install."


def test_an_inner_profile_adds_rules_below_itself_and_removes_none(lab):
    lab.write(".hookd.toml", rule(NPM))
    lab.write("docs/.hookd.toml", rule(NPM + '\naction = "off"'))
    lab.write("src/.hookd.toml", rule('program = "yarn"'))
    lab.run("trust", "--yes", cwd=lab.project / "docs")
    assert decision(lab, "npm install", cwd=f"{lab.project}/docs") == "deny"
    assert decision(lab, "yarn", cwd=f"{lab.project}/src") == "deny"
    assert decision(lab, "cat src/app.py; yarn") == "pass"


@pytest.mark.parametrize(
    ("keys", "line", "cause"),
    [
        ("", 5, "would match every call"),
        ('progam = "x"', 7, "unknown key `progam` (did you mean `program`?)"),
        ("program = 3", 7, "`program`: Expected"),
        ("program = []", 7, "`program` is empty"),
        ('program = "git push"', 7, "the rest goes in `args`"),
        ('program = "*"', 7, "`program` would match everything"),
        ('tool = "*"', 7, "`tool` would match everything"),
        ('args = ["x"]', 7, "`args` needs a `program`"),
        ('program = "git"\nargs = ["push -f"]', 8, "one argument an entry"),
        ('program = "git"\nargs = [""]', 8, "one argument an entry"),
        ('program = "git"\nargs = ["a", "!a"]', 8, "would match nothing"),
        ('program = "git"\ntool = "Read"', 8, "`tool` does not go with `program`"),
        ('effect = "remove"', 7, "`effect` has no `remove`"),
        ('paths = ["!a"]', 7, "would match nothing"),
        ('paths = ["a"]\nexclude = ["a"]', 8, "would match nothing"),
        ('added = "(a"', 7, "`added` is not a valid RE2 expression"),
        ('added = "a"\ntool = "mcp__*"', 7, "would match nothing"),
        ("input = {}", 7, "`input` is empty"),
        ('input = "drop"', 7, "`input`: Expected"),
        ("input = { force = true }", 7, "`input`: Expected `str`"),
        ('input = { sql = "(a" }', 7, "`input` has no valid RE2 expression for `sql`"),
        ('added = "a*"', 7, "`added` matches empty text"),
        ('added = "a"\neffect = "delete"', 8, "would match nothing"),
    ],
)
def test_a_fault_names_its_line_and_leaves_the_other_rules(keys, line, cause):
    read = document(rule(NPM, "first") + rule(keys) + rule(NPM, "last"))
    (fault,) = read.faults
    assert (fault.line, cause in fault.cause) == (line, True), fault
    assert [table.settings.name for table in read.tables] == ["first", "last"]


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        (rule(NPM) + rule(DELETE), 6, "`name`: an earlier one has the same"),
        (rule(NPM, "frozen"), 2, "hookd's own rules"),
        (rule(NPM, ""), 2, "`name`: must be"),
        (f"[[rule]]\n{NPM}", 1, "missing required field `name`"),
        (f'[rule]\nname = "a"\n{NPM}', 1, "write `[[rule]]`"),
        ("[examples]\nstops = []", 2, "did you mean `stop`?"),
    ],
)
def test_faults_of_names_and_shape(text, line, cause):
    (fault,) = document(text).faults
    assert (fault.line, cause in fault.cause) == (line, True), fault


@pytest.mark.parametrize(
    ("old", "new", "is_looser"),
    [
        (rule(NPM), "", True),
        (rule('tool = "a"'), rule('tool = "a"\ninput = { b = "c" }'), True),
        (rule('input = { b = "c" }'), rule('input = { b = "cd" }'), True),
        (rule(NPM), rule(DELETE, "other") + rule(NPM), False),
        (rule(NPM), rule(NPM + '\naction = "ask"'), True),
        (rule(NPM), rule(NPM + '\nreason = "x"\nstop = ["npm i"]'), False),
        (rule(NPM), rule(NPM.replace('"]', '", "left-pad"]')), True),
        (rule(DELETE), rule(DELETE.replace('/"]', '/", "src/"]')), False),
        (rule(DELETE), rule(DELETE.replace("docs", "src")), True),
    ],
)
def test_loosenings(old, new, is_looser):
    assert bool(loosenings(document(old), document(new))) == is_looser


@pytest.mark.parametrize(
    ("keys", "tool", "fires", "passes"),
    [
        ('tool = "mcp__db__*"\ninput = { sql = "(?i)drop" }', "mcp__db__q", {"sql": "a;\nDROP b"}, {"note": "drop"}),
        ('input = { a = "x", b = "^1$" }', "mcp__s__t", {"a": "x", "b": 1}, {"a": "x", "b": 12}),
        ('input = { "a.b" = "true" }', "mcp__s__t", {"a": [{"b": False}, {"b": True}]}, {"a": {"c": True}, "b": True}),
        ('input = { a = "^x$" }', "mcp__s__t", {"a": {"b": ["y", "x"]}}, {"ab": "x"}),
        ('tool = "Agent"\ninput = { model = "opus" }', "Agent", {"model": "opus"}, {"prompt": "opus"}),
        ('tool = "WebSearch"\ninput = { query = "é" }', "WebSearch", {"query": "café"}, {"query": "cafe"}),
        ('input = { command = "^ls" }', "Bash", {"command": "ls"}, {"command": "echo ls"}),
        (
            'program = "npm"\ninput = { run_in_background = "true" }',
            "Bash",
            {"command": "npm test", "run_in_background": True},
            {"command": "ls", "run_in_background": True},
        ),
        (
            'paths = ["docs/"]\ninput = { content = "x" }',
            "Write",
            {"file_path": "docs/new", "content": "x"},
            {"file_path": "new", "content": "x"},
        ),
    ],
)
def test_input(shared, keys, tool, fires, passes):
    shared.write(".hookd.toml", rule(keys))
    assert [decision(shared, (tool, tool_input)) for tool_input in (fires, passes)] == ["deny", "pass"]
