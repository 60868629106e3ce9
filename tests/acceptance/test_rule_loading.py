"""In the real client, a scoped rule is in context however the shell reaches its files."""

import json
import os
import re

import pytest

from hookd.clients.claude.instructions import instruction_files
from tests.acceptance.test_real_client import bash
from tests.support import client
from tests.support.programs import require

SPELLINGS = [
    "cat {}",
    "cat {} | head",
    "cat {0} {0}",
    "cd . && cat < {}",
    "awk 1 {}",
    "sed -n 1,2p {}",
    "grep -n x {}",
    "python3 -c \"print(open('{}').read())\"",
    "sed -i s/x/y/ {}",
    "echo z >> {}",
]
MORE_SPELLINGS = [
    "head -n 5 {}",
    "echo a; tail -1 {}",
    "cat {} 2>&1",
    "cat {} | head; false",
    "grep -r x $(dirname {})",
]


def prepare(live, policy, spellings):
    """Each spelling has a file and a rule of its own, so that none profits from another."""
    require("npm")
    live.write(".hookd.toml", f"[{policy}]\n[read-before-edit]\naction = 'off'\n")
    live.run("trust", "--yes")
    for number in range(len(spellings)):
        live.write(f"part{number}/code.py", "x = 1\n")
        live.write(f".claude/rules/{number}.md", f"---\npaths: part{number}/**\n---\nRule number {number}.\n")
    return [spelling.format(f"part{number}/code.py") for number, spelling in enumerate(spellings)]


def copies(session, count):
    context = json.dumps(session.requests[-1]["messages"])
    return [context.count(f"Rule number {number}.") for number in range(count)]


def test_scoped_rules_has_each_rule_arrive_once(live):
    commands = prepare(live, "scoped-rules", [*SPELLINGS, *MORE_SPELLINGS, "{}"])
    search = {"name": "Grep", "input": {"pattern": "x", "path": commands.pop()}}
    steps = [*map(bash, commands), search, bash("cat part*/code.py | head -50")]
    session = client.run(live.path, live.project, steps, (*client.ACCEPT_EDITS, "Grep"))
    assert copies(session, len(commands) + 1) == [1] * (len(commands) + 1)


@pytest.mark.parametrize("more_tools", [(), ("Grep", "Glob")], ids=["usual-tools", "search-tools"])
def test_the_calls_that_route_tools_names_work_and_load_each_rule(long, live, more_tools):
    commands = prepare(live, "route-tools", SPELLINGS)
    arguments = (*client.ACCEPT_EDITS, *more_tools)
    refused = client.run(live.path, live.project, [*map(bash, ["find . -name '*.py'", *commands])], arguments)
    assert [call.is_error for call in refused.calls] == [bool(more_tools)] + [True] * len(commands)

    steps = []
    for text in (call.result for call in refused.calls):
        for name in re.finditer(r"(Read|Edit|Grep|Glob) (?=\{)", text):
            change = {"old_string": "1", "new_string": "2"} if name[1] == "Edit" else {}
            steps.append({"name": name[1], "input": json.JSONDecoder().raw_decode(text, name.end())[0] | change})
    followed = client.run(live.path, live.project, steps, arguments)
    assert {call.name for call in followed.calls} == {"Read", "Edit", *more_tools}
    assert not any(call.is_error for call in followed.calls)
    assert copies(followed, len(commands)) == [1] * len(commands)


def test_the_instructions_that_count_as_read_are_those_that_the_client_loads(live):
    require("npm")
    names = [f"hop{number}.md" for number in range(1, 7)] + ["span.md", "fenced.md", "hidden.md", "two words.md"]
    for name, following in zip(names, [*names[1:6], *[""] * 5], strict=True):
        live.write(name, f"Text of {name}.\n\n@{following}\n")
    imports = "@hop1.md\n\n`@span.md`\n\n```\n@fenced.md\n```\n\n<!-- @hidden.md -->\n\n@two\\ words.md\n"
    live.write("CLAUDE.md", imports)
    context = json.dumps(client.run(live.path, live.project, [bash("true")]).requests[-1])
    counted = {os.path.basename(path) for path in instruction_files(str(live.project), live.host())}
    assert counted - {"CLAUDE.md"} == {name for name in names if f"Text of {name}." in context}
