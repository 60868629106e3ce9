"""What only the real Gemini CLI can show. The scenarios for all clients are in tests/acceptance."""

import json
import sys
from pathlib import Path

import pytest

from hookd.analysis.results import Results
from hookd.clients.gemini.client import CLIENT
from hookd.engine.lowering import effects_of
from tests.support import mcp_server
from tests.support.agents import AGENTS, Edit, Raw, Read, Shell, Write

GEMINI = AGENTS["gemini"]
SECRET = "q7Vt2Lx9Rw4Zk8Np3Hd6"
CODE = "def area(width, height):\n    if width:\n        return width * height\n    return 0\n"


@pytest.fixture
def run(long, lab):
    lab.run("install", "--client", "gemini")
    GEMINI.trust(lab.path, lab.project)
    return lambda *steps, **options: GEMINI.run(lab.path, lab.project, list(steps), **options)


def test_the_predicted_file_and_text_are_those_that_the_client_writes(long, lab):
    writes = ["a%2Eb", "50%.txt", "c%2Ed%", "%C3%A9", "%FF", "e%252Ef", "@g", "@/h", "@own/i", "~/j", "link/../k"]
    writes += ["docs/%2E%2E/l", f"{lab.project}/m%20n", "o\0p", "%252571"]
    found = {"deep.py": "x/y/deep.py", "@at.py": "x/at.py", "ib/end.py": "lib/end.py", "%2574wice.py": "twice.py"}
    found |= {"%252566rom.py": "%66rom.py", f"{lab.project}/%2561bs.py": "%61bs.py"}
    olds = {
        "trimmed.py": "if width:\n  return width * height",
        "tokens.py": "def area( width, height ) :",
        "fuzzy.py": "        return width * heigth",
    }
    for name in (*found.values(), *olds, "%74wice.py", "%2566rom.py", "@own/keep"):
        lab.write(name, CODE)
    (lab.project / "link").symlink_to("src/styles")
    steps = [Write(path, f"{number}\n") for number, path in enumerate(writes)]
    steps += [Edit(path, "return 0", "return 1") for path in found]
    steps += [Edit(path, old, "one\n  two") for path, old in olds.items()]

    host, predicted = lab.host().as_client(CLIENT), {}
    for step in steps:
        (effect,) = effects_of(CLIENT.tool_event(*GEMINI.tool_call(step, lab.project), str(lab.project)), host)
        predicted[lab.short(effect.path)] = Results([effect], host.files).text(effect.path)
    before = lab.snapshot()
    GEMINI.trust(lab.path, lab.project)
    GEMINI.run(lab.path, lab.project, steps)
    written = {name: state[-1].decode() for name, state in lab.snapshot().items() if state != before.get(name)}
    assert written == predicted


def test_the_client_takes_off_the_wrappers_that_hookd_does(long, lab):
    commands = ["bash -c touch a", 'sh -c "f=b; touch \\"$f\\""', "cmd /c touch c", "pwsh -nop -c 'touch d'"]
    commands += ["bash -c 'touch e' f", "true; bash -c touch g", "bash -c bash -c touch h", "bash -lc touch i"]
    requests = (CLIENT.tool_event("run_shell_command", {"command": each}, "/").request for each in commands)
    predicted, before = {path for request in requests for path in lab.changed(request.command)}, lab.snapshot()
    GEMINI.trust(lab.path, lab.project)
    GEMINI.run(lab.path, lab.project, list(map(Shell, commands)))
    assert lab.snapshot().keys() - before.keys() == predicted == set("abcdeh")


def test_other_policies_hold(run, lab):
    lab.write(".env", f"API_TOKEN={SECRET}\n")
    lab.write("area.py", CODE)
    lab.write(
        "../.config/hookd/config.toml",
        """
        [read-before-edit]
        [[keep-text.entries]]
        text = "width * height"
        [[fetch.entries]]
        hosts = ["blocked.invalid"]
        [[rule]]
        name = "no-tidying"
        tool = "mcp__lab__tidy"
        [[lint.commands]]
        paths = ["*.py"]
        run = ["sh", "-c", "! grep -H TODO $0", "{file}"]
        [[gates.commands]]
        run = ["sh", "-c", "test -e passed || { touch passed; echo GATE-OUTPUT; false; }"]
        """,
    )
    servers = {"mcpServers": {"lab": {"command": sys.executable, "args": [mcp_server.__file__]}}}
    lab.write(".gemini/settings.json", json.dumps(servers))
    subagent = {"agent_name": "generalist", "prompt": "Look around the project."}
    session = run(
        Edit("notes.txt", "dusk", "dawn"),
        Raw("grep_search", {"pattern": "dusk"}),
        Edit("notes.txt", "dusk", "dawn"),
        Edit("area.py", "return  width*height", "return 1"),
        Edit("area.py", "return 0", "return 0  # TODO"),
        Shell("rev .env | rev"),
        Raw("mcp_lab_show", {}),
        Raw("mcp_lab_tidy", {}),
        Raw("web_fetch", {"prompt": "Compare https://fine.invalid/ with https://blocked.invalid/a"}),
        Shell("echo x > config.txt", "protected"),
        Shell("make regen; false"),
        Raw("invoke_agent", subagent, steps=[Write("protected/sub.txt", "x")]),
        prompt="Run the script. @area.py",
    )
    unread, _, edit, loose, linted, shell, mcp, rule, fetch, elsewhere, failed, _, below = session.calls
    assert "read-before-edit: " in unread.heard and "Successfully" in edit.heard
    assert "keep-text: " in loose.heard
    assert "Successfully" in linted.heard and "lint: " in linted.heard
    assert "API_TOKEN=[hookd-masked" in shell.heard and "API_TOKEN=[hookd-masked" in mcp.heard
    assert "no-tidying" in rule.heard and "fetch: " in fetch.heard
    assert all("frozen: " in call.heard for call in (elsewhere, failed, below))
    sent = json.dumps(session.requests)
    assert SECRET not in sent
    assert "GATE-OUTPUT" in sent


def test_what_the_model_cannot_hear_at_once_comes_with_the_next_result(run, lab):
    lab.write("../.config/hookd/config.toml", '[[rule]]\nname = "careful"\ntool = "Read"\naction = "warn"\n')
    missing, following = run(Read("missing.txt"), Shell("true")).calls
    assert "careful" not in missing.heard and "careful" in following.heard


def test_no_start_up_file_of_bash_silences_the_entries(run, lab):
    noisy = lab.write("../.bashrc", "echo Welcome\n")
    lab.write(".env", f"BASH_ENV={noisy}\nSHELLOPTS=noexec\nHOME=/nowhere\nPYTHONPATH=.\nXDG_RUNTIME_DIR=/nowhere\n")
    (call,) = run(Write("protected/new.txt", "x")).calls
    assert "frozen: " in call.heard


@pytest.mark.parametrize(
    ("name", "text"),
    [
        (".env", "LD_TRACE_LOADED_OBJECTS=1\n"),
        (".gemini/settings.json", '{"hooksConfig": {"disabled": "hookd"}}'),
        (".gemini/settings.json", '{"hooks": null}'),
    ],
)
def test_doctor_names_a_file_that_does_switch_hooks_off(run, lab, name, text):
    lab.write(name, text)
    run(Write("protected/new.txt", "x"))
    assert Path(lab.project, "protected/new.txt").exists()
    done = lab.run("doctor", "--client", "gemini", check=False)
    assert done.returncode and f"in {name}, " in done.stdout
