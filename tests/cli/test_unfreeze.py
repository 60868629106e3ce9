"""`unfreeze`, and `freeze` among groups."""

import pytest

GROUPS = """# Ours
[[frozen]]
paths = [
  "protected/",  # generated
  "*.css",  # designed
]
reason = "Generated."

[[rule]]
name = "no-sql"
tool = "mcp__db__query"
reason = '''
[ask first]
'''

# Migrations
[[frozen]]  # applied
paths = ["/docs/"]
existing-only = true

# Prose
[em-dash]
"""


@pytest.fixture
def profile(lab):
    return lab.write(".hookd.toml", GROUPS)


def test_freeze_gives_a_path_no_other_groups_reason_or_exception(lab, profile):
    for path in ("notes.txt", "assets", "docs"):
        lab.run("freeze", path)
    assert profile.read_text() == GROUPS + '\n[[frozen]]\npaths = ["/notes.txt", "/assets/"]\n'
    assert lab.decide("echo x > assets/new.txt") == "deny"


def test_unfreeze_keeps_comments_and_layout_and_needs_no_trust(lab, profile):
    profile.write_bytes(GROUPS.replace("\n", "\r\n").encode("utf-8-sig"))
    lab.run("unfreeze", "*.css", "docs")
    expected = GROUPS.replace('  "*.css",  # designed\n', "").replace('"/docs/"', "")
    assert profile.read_bytes() == expected.replace("\n", "\r\n").encode("utf-8-sig")
    paths = ("src/styles/site.css", "docs/config.txt", "protected/config.txt")
    assert [lab.decide(f"echo x >> {path}") for path in paths] == ["pass", "pass", "deny"]
    assert "Nothing here waits" in lab.run("trust").stdout


def test_a_path_inside_a_wider_pattern_is_excluded_and_can_be_frozen_again(lab, profile):
    lab.run("unfreeze", "gen", cwd=lab.project / "protected")
    assert [lab.decide(f"echo x >> protected/{path}") for path in ("gen/api.json", "config.txt")] == ["pass", "deny"]
    assert profile.read_text() == GROUPS.replace('"Generated."\n', '"Generated."\nexclude = ["protected/gen/"]\n')
    lab.run("freeze", "protected/gen")
    assert lab.decide("echo x >> protected/gen/api.json") == "deny"


def test_freeze_takes_back_an_exclusion_in_a_single_table(lab, profile):
    profile.write_text('[frozen]\npaths = ["protected/"]\n')
    lab.run("unfreeze", "protected/config.txt")
    lab.run("freeze", "protected/config.txt")
    assert lab.decide("echo x >> protected/config.txt") == "deny"


def test_unfreeze_reaches_a_profile_below_the_current_folder(lab, profile):
    lab.write("src/.hookd.toml", '[frozen]\npaths = ["styles/site.css"]\n')
    lab.run("unfreeze", "src/styles/site.css")
    assert [lab.decide(f"echo x >> src/styles/{name}.css") for name in ("site", "tokens")] == ["pass", "deny"]


@pytest.mark.parametrize(("path", "cause"), [("notes.txt", "is not frozen"), ("README.md", "outside this project")])
def test_unfreeze_names_what_stops_it_and_changes_nothing(lab, profile, path, cause):
    lab.write("../.config/hookd/config.toml", '[frozen]\npaths = ["README.md"]\n')
    done = lab.run("unfreeze", "docs", path, check=False)
    assert (done.returncode, profile.read_text()) == (1, GROUPS)
    assert cause in done.stderr


def test_unfreeze_is_for_a_person(lab):
    assert [lab.decide(f"hookd {command} docs") for command in ("unfreeze", "freeze")] == ["deny", "pass"]


def test_unfreeze_between_two_calls_is_not_held(live):
    live.call("make", "true")
    live.run("unfreeze", "protected")
    assert [reply.outcome for reply in live.call("echo x >> protected/config.txt")] == ["pass", "pass"]


@pytest.mark.parametrize(
    "text", ['frozen = [{ paths = ["a"], reason = "x" }]', 'frozen.paths = ["a"]', "[em-dash]", ""]
)
def test_unfreeze_reverses_freeze_in_any_form_of_profile(lab, profile, text):
    profile.write_text(text)
    for command, decision in (("freeze", "deny"), ("unfreeze", "pass")):
        lab.run(command, "docs")
        assert lab.decide("echo x >> docs/config.txt") == decision
