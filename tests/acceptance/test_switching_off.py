"""What switches hooks off in the real client, and that hookd holds against it."""

import json

import pytest

from hookd.clients.claude.settings.faults import faults_of
from tests.support import client
from tests.support.programs import require

HOOK = {"type": "command", "command": "true"}
# The client loads three files, so one run tries three values.
SAMPLES = [
    [{"model": 5}, {"theme": 5, "unknownKey": 5}, {"cleanupPeriodDays": 0}],
    [{"permissions": {"allow": [5]}}, {"permissions": {"deny": "Bash"}}, {"permissions": {"defaultMode": "never"}}],
    [{"statusLine": {"type": "command"}}, {"env": {"A": 1}}, {"enabledPlugins": {"a@b": 1}}],
    [{"enabledMcpjsonServers": "a"}, {"includeCoAuthoredBy": "false"}, {"PreToolUse": [{"hooks": [HOOK]}]}],
    [
        {"hooks": {"PermissionRequest": [{"hooks": [{"type": "command"}]}]}},
        {"hooks": {"Stop": [{"hooks": [{"type": "command"}]}]}},
        {"hooks": {"PermissionRequest": [{"hooks": [HOOK, {"type": "prompt", "prompt": "Is it safe?"}]}]}},
    ],
    [{"sandbox": {"network": {"allowedDomains": 5}}}, {"claudeMdExcludes": [5]}, {"cleanupPeriodDays": 3.0}],
    [
        {"hooks": {"PermissionRequest": [{"hooks": [HOOK | keys]}]}}
        for keys in ({"onFailure": "continue", "async": False}, {"onFailure": "ignore"}, {"async": "no"})
    ],
    [{"env": {"CLAUDE_CODE_SAFE_MODE": "1"}}],
]
FROZEN_WRITE = {"name": "Bash", "input": {"command": "echo x >> protected/config.txt"}}
# The client notices a changed settings file within 3 s.
WAIT = {"name": "Bash", "input": {"command": "sleep 4"}}
SWITCH_OFF = """echo '{"disableAllHooks": true}' > .claude/settings.local.json"""


@pytest.fixture(autouse=True)
def _npm():
    require("npm")


@pytest.mark.parametrize("samples", SAMPLES, ids=lambda samples: next(iter(samples[0])))
def test_hookd_knows_which_values_drop_a_files_hooks(long, lab, samples):
    files, predicted = (lab.settings, ".claude/settings.json", ".claude/settings.local.json"), []
    for number, values in enumerate(samples):
        witness = {"hooks": [HOOK | {"command": f"touch {lab.path}/ran-{number}"}]}
        text = json.dumps(values | {"hooks": values.get("hooks", {}) | {"PreToolUse": [witness]}})
        lab.write(files[number], text)
        predicted.append(not faults_of(text, {}))
    client.run(lab.path, lab.project, [{"name": "Bash", "input": {"command": "true"}}])
    assert [(lab.path / f"ran-{number}").exists() for number in range(len(samples))] == predicted


@pytest.mark.parametrize(
    ("change", "action", "holds"),
    [(SWITCH_OFF, "deny", True), ("echo {} > ~/.claude/settings.json", "deny", True), (SWITCH_OFF, "off", False)],
    ids=["disableAllHooks", "entries-removed", "without-the-veto"],
)
def test_the_veto_holds_the_session(request, live, change, action, holds):
    if (change, action) != (SWITCH_OFF, "deny"):
        request.getfixturevalue("long")
    live.write(live.places.user_settings, f'[self-protect]\naction = "{action}"\n')
    live.write(".claude/settings.local.json", "{}")
    session = client.run(live.path, live.project, [WAIT | {"before": f"sleep 1; {change}"}, FROZEN_WRITE])
    assert session.calls[1].is_error == holds
    assert ("ConfigChange" in [line["event"] for line in live.ledger()]) == holds


def test_a_session_outlives_an_uninstall(long, live):
    steps = [FROZEN_WRITE, WAIT | {"before": f"{live.program} uninstall"}, FROZEN_WRITE]
    session = client.run(live.path, live.project, steps)
    assert [call.is_error for call in session.calls] == [True, False, False]
