import json

import pytest

from hookd.cli import COMMANDS


@pytest.fixture
def profile(lab):
    return lab.project / ".hookd.toml"


@pytest.mark.parametrize("command", COMMANDS)
def test_help_has_an_example(lab, command):
    assert f"hookd {command}" in lab.run(command, "--help").stdout.partition("Example")[2]


def test_init_writes_a_sound_profile_that_freezes_nothing_and_keeps_an_existing_one(lab, profile):
    before = profile.read_text()
    lab.run("init")
    assert profile.read_text() == before
    profile.unlink()
    lab.run("init")
    assert json.loads(lab.run("config", "--json").stdout)["notices"] == []
    assert lab.decide("echo x >> protected/config.txt") == "pass"


def test_freeze_from_a_subfolder_makes_a_profile_in_the_project(lab, profile):
    profile.unlink()
    lab.write("src/[id].py")
    lab.run("freeze", "styles", "[id].py", "../notes.txt", "*.lock", cwd=lab.project / "src")
    for name in ("src/styles/new.css", "src/[id].py", "notes.txt", "src/a.lock"):
        assert lab.decide(f"echo x >> '{name}'") == "deny"
    for name in ("src/i.py", "docs/notes.txt", "a.lock"):
        assert lab.decide(f"echo x >> {name}") == "pass"


def test_freeze_keeps_the_files_form_and_adds_nothing_twice(lab, profile):
    profile.write_bytes('# Mine\r\n[frozen]\r\npaths = ["a"]  # why\r\n'.encode("utf-8-sig"))
    for _ in range(2):
        lab.run("freeze", "docs/gen")
    assert profile.read_bytes() == '# Mine\r\n[frozen]\r\npaths = ["a", "docs/gen/"]  # why\r\n'.encode("utf-8-sig")


@pytest.mark.parametrize(
    ("text", "path", "cause"),
    [("[frozen\n", "docs", "line 1"), ("", "/etc", "is not below"), ("[frozen]\n", "docs", "every file")],
)
def test_freeze_names_what_stops_it_and_changes_nothing(lab, profile, text, path, cause):
    profile.write_text(text)
    done = lab.run("freeze", path, check=False)
    assert (done.returncode, done.stderr.count("\n"), profile.read_text()) == (1, 1, text)
    assert cause in done.stderr


@pytest.mark.parametrize(("reply", "still_waits"), [("y\n", False), ("n\n", True), ("", True)])
def test_trust_shows_what_it_approves_and_asks(lab, profile, reply, still_waits):
    profile.write_text('[read-before-edit]\naction = "off"\n')
    assert '[read-before-edit] action = "off"' in lab.run("trust", input=reply, check=False).stdout
    assert ("waiting for `hookd trust`" in lab.run("config").stdout) == still_waits


def test_config_gives_each_rules_origin(lab, profile):
    rules = {rule["policy"]: rule for rule in json.loads(lab.run("config", "--json").stdout)["rules"]}
    assert rules["read-before-edit"]["origin"] == "defaults"
    assert rules["frozen"]["origin"] == str(profile)
    assert rules["frozen"]["settings"]["paths"] == ["protected/", "src/styles/tokens.css"]


def test_config_fails_on_a_fault(lab, profile):
    profile.write_text("[frozen]\npath = []\n")
    done = lab.run("config", check=False)
    assert (done.returncode, "did you mean `paths`" in done.stdout) == (1, True)


def test_the_schema_lists_the_tables(lab):
    schema = json.loads(lab.run("config", "--schema").stdout)
    assert {"frozen", "read-before-edit", "floor"} <= schema["$defs"]["hookd"]["properties"].keys()


def test_config_tells_an_empty_list_of_paths_from_none(lab, profile):
    profile.write_text("[frozen]\npaths = []\n[em-dash]\n")
    assert [line for line in lab.run("config").stdout.splitlines() if line.startswith("paths")] == ["paths = []"]


def test_a_missing_file_is_named_plainly(lab):
    done = lab.run("audit", "--profile", "gone.toml", check=False)
    assert (done.returncode, done.stderr) == (1, "hookd: 'gone.toml': No such file or directory.\n")
