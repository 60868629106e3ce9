import json

import pytest

from hookd.clients.claude.client import CLIENT
from hookd.clients.claude.decode import decode
from hookd.clients.claude.rule_files import rules_covering
from hookd.clients.messages import MAX_CHARACTERS
from hookd.model.client import Reply


def rule(lab, name=".claude/rules/python.md", paths='paths:\n  - "src/**/*.py"', text="Use type hints."):
    return lab.write(name, f"---\n{paths}\n---\n{text}\n")


@pytest.fixture
def scoped(lab):
    lab.write(".hookd.toml", "[scoped-rules]\n")
    rule(lab)
    return lab


def after(lab, command, output="", **fields):
    event = lab.event("PostToolUse", "Bash", {"command": command}, tool_response={"stdout": output}, **fields)
    verdict = lab.judge(event)
    reply = CLIENT.encode(decode(json.dumps(event).encode()), Reply(contexts=verdict.contexts))
    return json.loads(reply)["hookSpecificOutput"]["additionalContext"] if reply else ""


def test_a_touch_delivers_the_rule(scoped):
    touching = [
        *("cat src/app.py | head", "awk 1 < src/app.py", "sed -i s/a/b/ src/*.py", "echo x > src/new.py"),
        *("find src -name '*.py' | xargs cat", "frobnicate src/app.py", "scripts/count.sh src/app.py", "grep -r x ."),
    ]
    others = ["ls src/app.py", "cat README.md", "echo src/app.py", "cat src/missing.py", "grep -r x docs"]
    delivered = [c for c in touching + others if "Use type hints." in after(scoped, c, "./src/app.py:x", agent_id=c)]
    assert delivered == touching


def test_each_agent_gets_it_once_and_again_after_compaction(live):
    live.write(".hookd.toml", '[scoped-rules]\n[frozen]\npaths = ["src/"]\n')
    rule(live)

    def is_delivered(**fields):
        return "Use type hints." in live.post("Bash", {"command": "awk 1 src/app.py"}, {}, **fields).text

    assert live.pre("Bash", {"command": "sed -i s/a/b/ src/app.py"}).outcome == "deny"
    assert [is_delivered(), is_delivered(), is_delivered(agent_id="a1")] == [True, False, True]
    live.send(live.event("PostCompact"))
    assert [is_delivered(), is_delivered(agent_id="a1")] == [True, False]


def test_what_the_client_loads_is_not_sent(scoped):
    scoped.judge(scoped.event("InstructionsLoaded", file_path=str(rule(scoped)), agent_id="told"))
    file = {"file_path": str(scoped.project / "src/app.py")}
    assert not scoped.judge(scoped.event("PostToolUse", "Read", file, tool_response={}, agent_id="reader")).contexts
    scoped.judge(scoped.event("PostToolUseFailure", "Read", file, error="Too large", agent_id="unlucky"))
    agents = ["told", "reader", "unlucky"]
    assert [bool(after(scoped, "awk 1 src/app.py", agent_id=agent)) for agent in agents] == [False, False, True]


@pytest.mark.parametrize(("version", "is_sent"), [("2-1-358", False), ("2-1-281", True), ("", True)])
def test_a_plain_read_is_left_to_a_client_that_loads_rules_for_it(scoped, monkeypatch, version, is_sent):
    host = scoped.host()
    host.environment["AI_AGENT"] = f"claude-code_{version}_harness"
    monkeypatch.setattr(scoped, "host", lambda cwd: host)
    assert bool(after(scoped, "cat src/app.py", "x")) == is_sent
    assert bool(after(scoped, "cat src/app.py 2>&1", "x")) != is_sent


def test_a_rule_that_does_not_fit_is_named(scoped):
    for name, letter, length in (("a", "a", 6000), ("b", "\N{GRINNING FACE}", 2500), ("c", "c", 3000)):
        rule(scoped, f".claude/rules/{name}.md", text=letter * length)
    context = after(scoped, "awk 1 src/app.py")
    assert len(context.encode("utf-16-le")) // 2 <= MAX_CHARACTERS
    assert all(text in context for text in ("a" * 6000, "c" * 3000, "Use type hints."))
    assert f"Read {scoped.project}/.claude/rules/b.md" in context


def covering(lab, path="src/a/x.ts"):
    return [found.text for found in rules_covering([str(lab.project / path)], str(lab.project), lab.host())]


# What the real client loaded, on demand, for a Read of src/a/x.ts.
FRONT_MATTER = {
    'paths:\n  - "src/**/*.ts"': True,
    "paths: lib/*.py, src/**/*.ts": True,
    'paths: "src/**/*.{js,ts}"': True,
    'paths: ["lib/**", "src/**"]': True,
    "paths: **/*.ts": True,
    "paths: a/**": True,
    "paths: SRC/**": True,
    "paths: /src/a": True,
    "paths: src/** # note": True,
    'paths: ["**", "lib"]': True,
    "paths: lib/**": False,
    "paths: ./src/**": False,
    'paths:\n- "*.ts"\n- "!x.ts"': False,
    "paths:\n  - **/*.ts": False,
    'paths: "**"': False,
    "paths: []": False,
    'globs: "lib/**"': False,
}


def test_front_matter_is_read_as_the_client_reads_it(lab):
    for number, paths in enumerate(FRONT_MATTER):
        rule(lab, f".claude/rules/deep/{number}.md", paths, text=paths)
    assert set(covering(lab)) == {paths for paths, is_loaded in FRONT_MATTER.items() if is_loaded}


def test_user_nested_and_linked_rules(lab):
    rule(lab, "../.claude/rules/a.md", "paths: src/a/*.ts", "user")
    rule(lab, "../.claude/rules/b.md", "paths: project/src/a/*.ts", "user, from the home")
    rule(lab, "src/.claude/rules/a.md", "paths: a/*.ts", "nested\n<!-- for people -->")
    rule(lab, "src/.claude/rules/b.md", "paths: src/a/*.ts", "nested, from the top")
    lab.write("src/.claude/rules/c.md", "nested, unscoped")
    lab.write(".claude/rules/always.md", "loaded at the start")
    for name, target in (("inside", "inside.md"), ("outside", "../outside.md")):
        (lab.project / f".claude/rules/{name}.md").symlink_to(rule(lab, target, "paths: src/**", name))
    (lab.project / ".claude/rules/loop").symlink_to(".")
    assert covering(lab) == ["user", "inside", "nested", "nested, unscoped"]
