"""A linked worktree is governed by its main checkout's profiles as well as by its own."""

import pytest

from tests.config.test_layers import verdicts

ANCHORED = '[frozen]\npaths = ["/docs/"]\nexclude = ["/docs/gen/"]\nwriters = ["scripts/recolour.sh"]\n'


@pytest.fixture(params=["../side", ".claude/worktrees/side"])
def side(lab, request):
    """It has the committed profile, which freezes protected/."""
    lab.bash(f"git worktree add -q {request.param}")
    return (lab.project / request.param).resolve()


@pytest.mark.parametrize("starts_in_it", [True, False])
def test_an_uncommitted_profile_holds_at_the_same_place(lab, side, starts_in_it):
    lab.write(".hookd.toml", ANCHORED)
    lab.write("src/.hookd.toml", '[frozen]\npaths = ["/app.py"]\n')
    cwd = str(side if starts_in_it else lab.project)
    frozen = [side / name for name in ("docs/config.txt", "src/app.py", "protected/config.txt")]
    free = [side / name for name in ("docs/gen/api.json", "app.py", "src/docs/x")]
    assert verdicts(lab, "frozen", *frozen, *free, cwd=cwd) == ["deny"] * 3 + ["pass"] * 3


def test_the_main_checkout_is_not_governed_by_a_worktree(lab, side):
    (side / ".hookd.toml").write_text(ANCHORED)
    assert verdicts(lab, "frozen", "docs/config.txt", side / "docs/config.txt") == ["pass", "deny"]


def test_a_writer_is_the_worktrees_own_script(lab, side):
    lab.write(".hookd.toml", ANCHORED)
    assert lab.decide("scripts/recolour.sh docs/config.txt", cwd=str(side)) == "pass"
    assert lab.decide("sed -i s/a/b/ docs/config.txt", cwd=str(side)) == "deny"


def test_a_deleted_folder_brings_in_the_main_checkouts_inner_profile(lab, side):
    lab.write("docs/gen/.hookd.toml", '[frozen]\npaths = ["api.json"]\n')
    assert lab.decide("rm -r docs", cwd=str(side)) == "deny"


@pytest.mark.parametrize(("profile", "pattern"), [(".hookd.toml", "/docs/"), ("docs/.hookd.toml", "/config.txt")])
def test_an_unforeseen_change_is_reported(lab, served, side, profile, pattern):
    lab.write(profile, f'[frozen]\npaths = ["{pattern}"]\n')
    _, after = lab.call("make", f"echo x > {side}/docs/config.txt", cwd=str(side))
    assert "`make` changed docs/config.txt" in after.text


def test_the_main_checkouts_profile_is_guarded_from_the_worktree(lab, side):
    assert lab.decide(f"rm {lab.project}/.hookd.toml", cwd=str(side)) == "ask"


def test_two_versions_of_a_profile_are_approved_side_by_side(lab, side):
    lab.write(".hookd.toml", '[read-before-edit]\nexclude = ["/notes.txt"]\n')
    (side / ".hookd.toml").write_text('[read-before-edit]\nexclude = ["/README.md"]\n')
    files = [side / "notes.txt", side / "README.md", "notes.txt", "README.md"]
    assert verdicts(lab, "read-before-edit", *files) == ["deny"] * 4
    lab.run("trust", "--yes", cwd=side)
    assert verdicts(lab, "read-before-edit", *files) == ["pass", "pass", "pass", "deny"]
    assert "Nothing here waits" in lab.run("trust", "--yes", cwd=side).stdout


def test_a_plug_in_of_the_main_checkout_judges_the_worktrees_files(lab, side):
    source = (
        "from hookd.api import Finding, Settings, policy\n"
        "@policy('nope', default=True)\n"
        "def nope(call, settings: Settings):\n"
        "    yield from (Finding(change.path, 'no') for change in call.changes)\n"
    )
    lab.write(".hookd/policies/nope.py", source)
    lab.run("trust", "--yes")
    assert verdicts(lab, "nope", side / "new.txt", cwd=str(side)) == ["deny"]
