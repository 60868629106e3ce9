import json
from types import SimpleNamespace

import pytest

from hookd.clients.claude.registration import EVENTS, GUARDING_EVENTS
from hookd.clients.claude.settings.entries import SettingsFile, groups_for
from hookd.clients.hook_files import is_hookd_entry
from hookd.model.errors import HookdError

GROUPS = groups_for(SimpleNamespace(registrations={}, loopback=None, has_wrapper=True))
OLD_ENTRY = {"type": "command", "command": "python3", "args": ["-IS", "/old/hookd_shim/hook.py", "/old.sock"]}
THEIR_ENTRY = {"type": "command", "command": "~/bin/notify-hookd"}
THEIRS = {"model": "opus", "hooks": {"PreToolUse": [{"matcher": "Bash", "hooks": [THEIR_ENTRY]}], "Setup": []}, "z": 1}


@pytest.fixture
def edit(tmp_path):
    def edited(content, groups):
        path = tmp_path / "settings.json"
        path.write_bytes(content)
        return SettingsFile.read(path).with_groups(groups)

    return edited


def test_only_events_before_a_call_block_on_failure():
    entries = {event: group["hooks"][0] for event, (group,) in GROUPS.items()}
    assert list(entries) == list(EVENTS)
    assert {event for event, entry in entries.items() if entry.get("onFailure") == "block"} == set(GUARDING_EVENTS)
    timeouts = [entries[event]["timeout"] for event in (*GUARDING_EVENTS, "SessionStart", "PostToolUse", "Stop")]
    assert timeouts == [10, 10, 10, 80, 620]
    assert all("matcher" not in group for (group,) in GROUPS.values())


@pytest.mark.parametrize(
    "text",
    [
        "{}\n",
        json.dumps(THEIRS, indent=2),
        json.dumps(THEIRS, indent=4) + "\n",
        json.dumps(THEIRS, indent="\t") + "\n",
        (json.dumps(THEIRS, indent=3) + "\n").replace("\n", "\r\n"),
        "\ufeff" + json.dumps(THEIRS, indent=2),
        '{\n  "language": "日本語, עברית, 🙂, \u2028"\n}\n',
        '{\n  "half a pair": "\\ud83d"\n}\n',
    ],
)
def test_a_second_install_changes_nothing_and_uninstall_restores_every_byte(edit, text):
    installed = edit(text.encode(), GROUPS)
    assert json.loads(installed)["hooks"]["PreToolUse"][:1] == GROUPS["PreToolUse"]
    assert edit(installed, GROUPS) == installed
    assert edit(installed, {}) == text.encode()


@pytest.mark.parametrize("content", [b"", b" \n", b'{"hooks":{}}'])
def test_a_file_with_nothing_in_it(edit, content):
    assert json.loads(edit(content, GROUPS)) == {"hooks": GROUPS}


def test_the_users_order_and_layout_stand_when_the_entries_are_right(edit):
    hooks = {event: [{"hooks": [THEIR_ENTRY]}, *groups] for event, groups in GROUPS.items()}
    content = json.dumps({"hooks": hooks}, separators=(" ,", " : ")).encode()
    assert edit(content, GROUPS) == content


def test_old_entries_go_and_their_neighbours_stay(edit):
    hooks = {
        "PreToolUse": [{"matcher": "Edit", "hooks": [OLD_ENTRY, THEIR_ENTRY]}, "odd", {"hooks": [OLD_ENTRY]}],
        "Notification": [{"hooks": [OLD_ENTRY]}],
        "FileChanged": "odd",
    }
    after = json.loads(edit(json.dumps({"hooks": hooks}).encode(), GROUPS))["hooks"]
    assert after["PreToolUse"] == [*GROUPS["PreToolUse"], {"matcher": "Edit", "hooks": [THEIR_ENTRY]}, "odd"]
    assert set(after) == {*EVENTS, "FileChanged"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b'{\n"a": 1\n"b": 2}', "line 3"),
        (b"// comment\n{}", "line 1"),
        (b'{"a": NaN}', "NaN is not a number"),
        (b'{"a": 1e999}', "1e999 is not a number"),
        (b"[]", "not a JSON object"),
        (b'{"hooks": []}', "`hooks` is not an object"),
        (b'{"hooks": {"PreToolUse": {}}}', "`hooks.PreToolUse` is not a list"),
        ("{}".encode("utf-16"), "not UTF-8"),
    ],
)
def test_a_faulty_file_is_named_with_its_fault(edit, content, cause):
    with pytest.raises(HookdError, match=f"settings.json: .*{cause}"):
        edit(content, GROUPS)


@pytest.mark.parametrize(
    ("entry", "ours"),
    [
        (OLD_ENTRY, True),
        (GROUPS["PreToolUse"][0]["hooks"][0], True),
        (THEIR_ENTRY, False),
        ({"command": "python3", "args": ["-IS", "/my_hookd_shim/hook.py"]}, False),
        ({"args": [1, 2]}, False),
        ("hookd_shim/hook.py", False),
    ],
)
def test_whose_entry(entry, ours):
    assert is_hookd_entry(entry) is ours
