"""Patterns as people write them."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from hookd.config.patterns import Patterns
from tests.config.test_layers import notices, user_settings, verdicts
from tests.support.guard import decide_write


def frozen(lab, *patterns):
    lines = [line.replace("PROJECT/", f"{lab.project}/").replace("@", str(lab.path)) for line in patterns]
    return f"[frozen]\npaths = {json.dumps(lines)}\n"


FULL_PATHS = ["PROJECT/protected/", "~/project/protected", "$HOME/project/protected/", "${HOME}/project/protected/*"]
FULL_PATHS += ["/PROJECT/protected/**", "@/link/protected/", "~/link/protected/config.txt", "@/shortcut/"]
UNTIDY = ["protected/*.{txt,md}", "protected/*.{md, txt}", "{lib,protected}/", "{a,prot{ected,o}}/config.txt"]
UNTIDY += [
    "protected//",
    ".//protected/./config.txt",
    "protected/.",
    " protected/",
    "\tprotected/ ",
    "\u00a0protected/",
]
UNTIDY += ["$CLAUDE_PROJECT_DIR/protected/", "${GEMINI_PROJECT_DIR}/protected/", "${PWD}/protected/"]


@pytest.mark.parametrize("pattern", FULL_PATHS + UNTIDY)
@pytest.mark.parametrize("is_user", [False, True], ids=["profile", "user"])
def test_a_pattern_is_read_as_it_was_meant(lab, pattern, is_user):
    (lab.path / "link").symlink_to("project")
    (lab.path / "shortcut").symlink_to("project/protected")
    lab.write(".hookd.toml", "" if is_user else frozen(lab, pattern))
    user_settings(lab, frozen(lab, pattern) if is_user else "")
    assert verdicts(lab, "frozen", "protected/config.txt", "docs/config.txt") == ["deny", "pass"]
    assert lab.decide("find . -name config.txt -delete") == "deny"
    assert not [notice for notice in notices(lab) if "pattern" in notice.message]


def test_exceptions_are_read_the_same_way(lab):
    lab.write(".hookd.toml", frozen(lab, "~/project", " !PROJECT/src/") + 'exclude = ["$HOME/project/*.{md,txt}"]\n')
    files = ["docs/config.txt", "src/app.py", "notes.txt", "README.md"]
    assert verdicts(lab, "frozen", *files) == ["deny", "pass", "pass", "pass"]


def test_a_full_path_holds_in_a_worktree(lab):
    lab.bash("git worktree add -q ../side")
    lab.write(".hookd.toml", frozen(lab, "PROJECT/docs/"))
    assert verdicts(lab, "frozen", "../side/docs/config.txt", "../side/notes.txt") == ["deny", "pass"]


def test_gits_reading_stands_where_it_has_a_match(lab):
    inner = str(lab.project).lstrip("/")
    lab.write(f"{inner}/docs/x")
    lab.write(".hookd.toml", frozen(lab, "PROJECT/docs/"))
    assert verdicts(lab, "frozen", f"{inner}/docs/x", "docs/x") == ["deny", "pass"]


def test_braces_in_a_name_still_match(lab):
    lab.write(".hookd.toml", frozen(lab, "{{name}}/*.{py,md}", "/{a,b}", "db/00{1..3}.sql"))
    files = ["{{name}}/x.py", "{a,b}", "db/002.sql", "name/x.py", "db/004.sql"]
    assert verdicts(lab, "frozen", *files) == ["deny"] * 3 + ["pass"] * 2


@pytest.mark.parametrize("name", ["docs/{a,b}", " docs/a", "$HOME/a"])
def test_freeze_takes_an_existing_name_literally(lab, name):
    lab.write(name)
    lab.run("freeze", name)
    assert verdicts(lab, "frozen", name, "docs/a", "../a") == ["deny", "pass", "pass"]


def test_too_many_choices_are_a_fault(lab):
    lab.write(".hookd.toml", frozen(lab, "{a,b}" * 40))
    assert "has over 1000 choices" in notices(lab)[0].message


def test_an_indented_negation_loosens_a_profile(lab):
    lab.write(".hookd.toml", frozen(lab, "protected/"))
    assert decide_write(lab, lab.project / ".hookd.toml", frozen(lab, "protected/", " !config.txt")) == "ask"


@pytest.mark.parametrize(
    ("pattern", "near"),
    [
        ("Protected/", "protected/"),
        ("/protected/Config.TXT", "protected/config.txt"),
        ("Styles/", "src/styles/"),
        ("*.CSS", "src/styles/"),
        ("notes.txt/", "notes.txt"),
        ("styles/tokens.css", "src/styles/tokens.css"),
        ("protectd/", "protected/"),
        ("src/styles/token.css", "src/styles/tokens.css"),
        ("project/protected/", "protected/"),
        ("/Users/someone/code/app/protected/", "protected/"),
        ("~/elsewhere/protected/", "protected/"),
        ("protected/, lib/", "protected/"),
        ("'protected/'", "protected/"),
    ],
)
def test_the_user_is_told_once_of_a_near_match(lab, pattern, near):
    lab.write(".hookd.toml", frozen(lab, pattern))
    (notice,) = notices(lab)
    assert f"`{pattern}` of [frozen] in .hookd.toml does not match `{near}" in notice.message
    assert notices(lab) == []


@pytest.mark.parametrize("pattern", ["~/.ssh/", "$HOME/notes/", "/home/someone/notes/"])
def test_the_user_is_told_of_a_pattern_that_leads_outside(lab, pattern):
    lab.write(".hookd.toml", frozen(lab, pattern))
    assert "leads out of that folder" in notices(lab)[0].message


@pytest.mark.parametrize("pattern", ["dist/", "/gen/", "*.lock", "gen/", "db/0002.sql", "/usr/", "src/*.py", ".envrc"])
def test_a_pattern_that_matches_or_waits_for_its_files_gets_no_notice(lab, pattern):
    lab.write("db/0001.sql")
    lab.write(".hookd.toml", frozen(lab, pattern))
    assert notices(lab) == []


def test_a_new_session_looks_at_the_files_again(lab):
    lab.write(".hookd.toml", frozen(lab, "Later/"))
    assert notices(lab) == []
    lab.write("later/file")
    assert "`later/`" in lab.judge(lab.event("SessionStart", source="startup")).findings[0].message


NAMES = st.sampled_from(["a", "b", "a.md", "B.md", "x y"])
GLOBS = st.sampled_from(["a", "b", "*", "**", "*.md", "[ab]", "?", "x\\ y"])
LINES = st.builds(
    lambda sign, start, parts, end: sign + start + "/".join(parts) + end,
    st.sampled_from(["", "", "!"]),
    st.sampled_from(["", "/"]),
    st.lists(GLOBS, min_size=1, max_size=3),
    st.sampled_from(["", "/"]),
)


@given(st.lists(LINES, max_size=3), st.lists(NAMES, max_size=3), st.lists(NAMES, max_size=4), st.booleans())
def test_a_folders_files_match_together_as_they_do_one_by_one(lines, folders, names, folds_case):
    patterns = Patterns(lines, folds_case=folds_case)
    expected = [name for name in names if patterns.match("/".join([*folders, name]), False)]
    assert patterns.matching("/".join(folders), names) == expected
