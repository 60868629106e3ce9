import os
import shutil
from pathlib import Path

import pytest

from hookd.config.layers import Layers
from hookd.model.findings import Audience, strictest

FROZEN = '[frozen]\npaths = ["protected/"]\n'


def user_settings(lab, text):
    Path(lab.places.config).mkdir(parents=True, exist_ok=True)
    Path(lab.places.user_settings).write_text(text)


def verdicts(lab, rule, *names, **fields):
    """What one rule says to a Write of each file."""
    decisions = []
    for name in names:
        findings = lab.findings("Write", {"file_path": str(lab.project / name), "content": ""}, **fields)
        decisions.append(strictest(finding for finding in findings if finding.rule == rule) or "pass")
    return decisions


def notices(lab):
    return [finding for finding in lab.findings("Read", {"file_path": "notes.txt"}) if finding.rule == "settings"]


def test_a_path_is_governed_by_the_profiles_above_it_wherever_the_session_is(lab):
    for cwd in (lab.project / "src/styles", lab.path, "/"):
        assert verdicts(lab, "frozen", "protected/x", "docs/x", cwd=str(cwd)) == ["deny", "pass"]


def test_a_change_holds_from_the_next_event(lab):
    for folder in ("docs", "data", "docs"):
        lab.write(".hookd.toml", f'[frozen]\npaths = ["{folder}/"]\n')
        assert verdicts(lab, "frozen", "docs/x") == ["deny" if folder == "docs" else "pass"]
    (lab.project / ".hookd.toml").unlink()
    assert verdicts(lab, "frozen", "docs/x") == ["pass"]


def test_layers_add_up_and_an_inner_one_never_unfreezes(lab):
    user_settings(lab, '[frozen]\npaths = ["*.lock", "/vendor/", "~/notes/"]\n')
    lab.write("protected/.hookd.toml", '[frozen]\naction = "off"\nexclude = ["*"]\n')
    lab.write("docs/.hookd.toml", '[frozen]\npaths = ["/gen/"]\n')
    lab.run("trust", "--yes", cwd=lab.project / "protected")
    frozen = ["protected/config.txt", "docs/gen/x", "a/b.lock", "/tmp/b.lock", "vendor/x", "../notes/x"]
    assert verdicts(lab, "frozen", *frozen) == ["deny"] * 6
    assert verdicts(lab, "frozen", "gen/x", "docs/vendor/x", "notes/x") == ["pass"] * 3


def test_a_profile_inside_a_deleted_folder_counts(lab):
    lab.write("docs/gen/.hookd.toml", '[frozen]\npaths = ["api.json"]\n')
    assert lab.decide("rm -r docs") == "deny"


def test_action_and_exclude(lab):
    lab.write(".hookd.toml", FROZEN + 'action = "warn"\nexclude = ["*.json"]\n')
    assert verdicts(lab, "frozen", "protected/config.txt", "protected/gen/api.json") == ["warn", "pass"]


def test_user_settings_need_no_approval_and_a_profile_can_tighten_them(lab):
    user_settings(lab, '[read-before-edit]\naction = "off"\n')
    lab.write("docs/.hookd.toml", "[read-before-edit]\n")
    assert verdicts(lab, "read-before-edit", "notes.txt", "docs/config.txt") == ["pass", "deny"]


@pytest.mark.parametrize(
    ("table", "approved"),
    [
        ('action = "off"', ["pass", "pass", "deny"]),
        ('action = "warn"\npaths = ["*.txt"]', ["warn", "deny", "deny"]),
        ('exclude = ["gen/"]', ["deny", "pass", "deny"]),
    ],
)
def test_relaxing_waits_for_trust_and_stays_below_the_profile(lab, table, approved):
    files = ("docs/config.txt", "docs/gen/api.json", "notes.txt")
    lab.write("docs/.hookd.toml", f"[read-before-edit]\n{table}\n")
    assert verdicts(lab, "read-before-edit", *files) == ["deny"] * 3
    lab.run("trust", "--yes", cwd=lab.project / "docs")
    assert verdicts(lab, "read-before-edit", *files) == approved


def test_the_user_alone_is_told_once_that_something_waits(lab):
    lab.write(".hookd.toml", '[read-before-edit]\naction = "off"\n')
    (notice,) = notices(lab)
    assert (notice.audience, "hookd trust" in notice.message) == (Audience.USER, True)
    assert notices(lab) == []


def test_trust_is_bound_to_the_relaxing_content_and_the_repository(lab):
    relaxed = '[read-before-edit]\nexclude = ["notes.txt"]\n'
    lab.write(".hookd.toml", relaxed)
    lab.run("trust", "--yes")
    lab.write(".hookd.toml", FROZEN + relaxed + 'reason = "Look first."\n')
    lab.bash("git commit -qam relax && git worktree add -q ../worktree")
    shutil.copytree(lab.project, lab.path / "clone", symlinks=True)
    shutil.copytree(lab.path / "worktree", lab.path / "impostor", symlinks=True)
    files = ["notes.txt", *(f"../{folder}/notes.txt" for folder in ("worktree", "clone", "impostor"))]
    assert verdicts(lab, "read-before-edit", *files) == ["pass", "pass", "deny", "deny"]
    lab.write(".hookd.toml", relaxed.replace("notes.txt", "*"))
    assert verdicts(lab, "read-before-edit", "notes.txt") == ["deny"]


@pytest.mark.skipif(os.getuid() != 0, reason="only root can give a file away")
def test_another_users_profile_is_ignored(lab):
    os.chown(lab.project / ".hookd.toml", 4321, 4321)
    assert "another user owns it" in notices(lab)[0].message
    assert verdicts(lab, "frozen", "protected/x") == ["pass"]


def test_the_last_good_version_stays_in_force_across_restarts(lab):
    assert notices(lab) == []
    lab.write(".hookd.toml", "[frozen\n")
    lab.layers = Layers(lab.places)
    assert "last good version" in notices(lab)[0].message
    assert verdicts(lab, "frozen", "protected/x", "docs/x", ".htaccess") == ["deny", "pass", "deny"]
    lab.write(".hookd.toml", FROZEN)
    assert verdicts(lab, "frozen", ".htaccess") == ["pass"]


def test_a_profile_caught_empty_while_it_is_saved_stays_in_force(lab):
    assert notices(lab) == []
    lab.write(".hookd.toml", "")
    assert verdicts(lab, "frozen", "protected/x") == ["deny"]


@pytest.mark.parametrize(
    ("content", "message", "elsewhere"),
    [
        (b"\n[frozen\n", "line 2: it is not valid TOML", "ask"),
        (b'[frozen]\npahts = ["a"]', "line 2: [frozen] unknown key `pahts` (did you mean `paths`?)", "ask"),
        (b'\n\n[frozn]\npaths = ["a"]', "line 3: unknown key `frozn` (did you mean `frozen`?)", "ask"),
        (b'paths = ["a"]', "line 1: unknown key `paths`", "ask"),
        (b'[frozen]\npaths = "a"', "line 2: [frozen] `paths`: Expected `array | null`, got `str`", "ask"),
        (b'[frozen]\n\npaths = ["../a"]', "line 3: [frozen] `paths`: the pattern `../a` holds `..`", "ask"),
        (b"[frozen]\npaths = ['src\\gen']", "holds a backslash", "ask"),
        (FROZEN.encode("utf-16"), "line 1: it is not UTF-8 text", "ask"),
        (FROZEN.encode() + b'[read-before-edit]\naction = "no"', "line 4: [read-before-edit] `action`: must", "pass"),
        (b"floor = []\n" + FROZEN.encode(), "line 1: `floor` belongs in the user settings", "pass"),
    ],
)
def test_a_fault_with_no_good_version_is_named_and_never_opens_the_guard(lab, content, message, elsewhere):
    (lab.project / ".hookd.toml").write_bytes(content)
    assert message in notices(lab)[0].message
    assert verdicts(lab, "frozen", "protected/x", "docs/x", "../outside") == [
        "deny" if elsewhere == "pass" else "ask",
        elsewhere,
        "pass",
    ]


def test_the_floor_is_a_user_setting(lab):
    user_settings(lab, 'floor = ["*.css"]\n')
    lab.write(".hookd.toml", "broken")
    assert verdicts(lab, "frozen", "a.css", ".htaccess") == ["deny", "ask"]


def test_a_profile_as_windows_saves_it(lab):
    text = '[frozen]\r\npaths = ["./docs/gen/", "мои файлы/"]\r\n'
    (lab.project / ".hookd.toml").write_bytes(text.encode("utf-8-sig"))
    assert notices(lab) == []
    assert verdicts(lab, "frozen", "docs/gen/x", "мои файлы/x", "docs/x") == ["deny", "deny", "pass"]
