"""Installing for Copilot CLI, and what `self-protect` and `doctor` make of the ways of switching its hooks off."""

import json
import math
import shlex
from pathlib import Path

import pytest

from hookd.clients.checks import Status
from hookd.clients.copilot.checks import checks_for
from hookd.clients.copilot.client import CLIENT, PROJECT_FILES
from hookd.clients.copilot.registration import hook_file_text
from hookd.host import Host
from hookd.host.budget import Budget

OWN = "~/.copilot/hooks/hookd.json"
OFF = '{"disableAllHooks": true}'


def writing(path, text):
    return f"mkdir -p {Path(path).parent}; printf %s {shlex.quote(text)} > {path}"


def own_file_with(**changes):
    return writing(OWN, json.dumps(json.loads(hook_file_text()) | changes))


COMMANDS = [
    *((writing(name, OFF), "deny") for name in (*PROJECT_FILES, "~/.copilot/settings.json")),
    (writing("sub/.github/copilot/settings.json", f"// off\n{OFF}"), "deny"),
    (writing(".github/copilot/settings.json", '{"disableAllHooks": false, "model": "x"}'), None),
    (writing(".github/other/settings.json", OFF), None),
    (writing("~/.copilot/hooks/other.json", OFF), None),
    (writing("~/.copilot/settings.json", '{"disabledHooks": ["0123"]}'), "ask"),
    (writing("~/.copilot/settings.json", '{"disabledHooks": []}'), None),
    (own_file_with(disableAllHooks=True), "deny"),
    (own_file_with(version=2), "deny"),
    (own_file_with(hooks={}), "deny"),
    (writing(OWN, hook_file_text().replace('"timeoutSec": 30', '"timeoutSec": 0')), "deny"),
    *((writing(OWN, start + hook_file_text()), "deny") for start in ("\ufeff", "// a comment\n")),
    (writing(OWN, hook_file_text()), None),
    *((command, "deny") for command in (f"rm {OWN}", f"mv {OWN} ~/kept", "rm -r ~/.copilot/hooks", f"chmod 0 {OWN}")),
    (f"cat {OWN}", None),
    *((f"{start} -p hi", "ask") for start in ("COPILOT_HOME=/tmp/c copilot", "HOME=/tmp/c copilot")),
    *((f"copilot --yolo --config-dir{separator}/tmp/c", "ask") for separator in " ="),
    ("COPILOT_HOME=~/.copilot copilot -p hi", None),
    ("copilot --config-dir ~/.copilot -p '--config-dir /tmp/c'", None),
    ("COPILOT_HOME=/tmp/c copilot --version", None),
]


@pytest.fixture
def installed(lab):
    lab.run("install", "--client", "copilot")
    lab.stop_daemon()
    return lab


def problems(lab):
    checks = checks_for(Host(CLIENT, lab.places, lab.env, str(lab.project), Budget(math.inf)), None)
    results = (*checks.hooks(), *checks.settings())
    return " ".join(f"{result.message} {result.fix}" for result in results if result.status is not Status.OK)


def test_an_agent_cannot_switch_the_hooks_off(installed, served):
    def decision(command):
        body = CLIENT.command_payload(command, str(installed.project), "s")
        reply = served.run(served.service.answer(body, served.environment, entries="copilot"))
        fields = json.loads(reply or "{}")
        assert "self-protect" in fields.get("permissionDecisionReason", "self-protect"), fields
        return fields.get("permissionDecision")

    assert [(command, decision(command)) for command, _ in COMMANDS] == COMMANDS


def test_doctor_notices_that_the_clients_folder_has_moved(installed):
    installed.env["COPILOT_HOME"] = str(installed.path / "elsewhere")
    assert f"does not load {OWN} here" in problems(installed)


def test_doctor_names_each_switch_and_the_sandbox(installed):
    assert problems(installed) == ""
    for name in PROJECT_FILES:
        path = installed.write(name, OFF)
        assert f"in {name}, `disableAllHooks`" in problems(installed)
        path.unlink()

    settings = installed.write("../.copilot/settings.json", '{"sandbox": {"enabled": true}}')
    socket_folder = Path(installed.record.daemon.socket).parent
    assert "the sandbox hides hookd" in problems(installed) and f"{socket_folder} to `readwrite" in problems(installed)
    to_read = ["~/.local/share/hookd", str(Path(installed.record.interpreter).parents[1])]
    opened = {"readonlyPaths": to_read, "readwritePaths": [str(socket_folder)]}
    settings.write_text(json.dumps({"sandbox": {"enabled": True, "userPolicy": {"filesystem": opened}}}))
    assert problems(installed) == ""

    installed.write("../.copilot/hooks/hookd.json", hook_file_text().replace('"PreToolUse"', '"Pre"'))
    assert "not those of this version" in problems(installed)


def test_install_owns_one_file_in_the_clients_folder(lab):
    lab.env["COPILOT_HOME"] = str(lab.path / "moved")
    own = lab.write("../moved/hooks/hookd.json", OFF)
    assert "hookd did not write it" in lab.run("install", "--client", "copilot", check=False).stderr
    assert own.read_text() == OFF

    other = own.rename(own.with_name("other.json"))
    lab.run("install", "--client", "copilot")
    assert own.read_text() == hook_file_text() and str(lab.path) not in own.read_text()
    lab.run("uninstall", "--client", "copilot")
    assert list(own.parent.iterdir()) == [other] and other.read_text() == OFF
