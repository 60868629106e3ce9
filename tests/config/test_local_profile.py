"""`.hookd.local.toml` is a layer on the profile beside it."""

import pytest

from hookd.config.rules import plan_for
from hookd.setup.doctor.profiles import check_profiles
from tests.config.test_layers import notices, verdicts
from tests.config.test_plugins import PLUGIN, messages, source

LOCAL = ".hookd.local.toml"
FREEZES = '[frozen]\npaths = ["/docs/"]\n'
RELAXES = '[read-before-edit]\nexclude = ["/notes.txt"]\n'


def test_it_adds_to_the_shared_profile_and_never_unfreezes(lab):
    lab.write(LOCAL, FREEZES + 'exclude = ["protected/"]\n')
    lab.run("trust", "--yes")
    assert verdicts(lab, "frozen", "docs/a", "protected/a", "src/a") == ["deny", "deny", "pass"]
    assert f"[frozen]  # from {LOCAL}" in lab.run("config").stdout.replace("[[frozen]]", "[frozen]")


def test_it_relaxes_only_once_trusted(lab):
    lab.write(LOCAL, RELAXES)
    assert f"{LOCAL} would relax your rules" in notices(lab)[0].message
    assert verdicts(lab, "read-before-edit", "notes.txt") == ["deny"]
    lab.run("trust", "--yes")
    assert verdicts(lab, "read-before-edit", "notes.txt", "README.md") == ["pass", "deny"]


@pytest.mark.parametrize("place", ["../side", ".claude/worktrees/side"])
def test_in_a_worktree_it_lies_on_the_committed_profile_too(lab, place):
    lab.write(".hookd.toml", '[read-before-edit]\naction = "deny"\n')
    lab.bash(f"git commit -qam rules; git worktree add -q {place}")
    side = (lab.project / place).resolve()
    lab.write(LOCAL, FREEZES + RELAXES)
    lab.run("trust", "--yes")
    assert verdicts(lab, "frozen", side / "docs/a", side / "src/a", cwd=str(side)) == ["deny", "pass"]
    assert verdicts(lab, "read-before-edit", side / "notes.txt", side / "README.md", cwd=str(side)) == ["pass", "deny"]


def test_the_agent_may_only_tighten_it(lab):
    assert lab.decide(f"echo '{RELAXES}' > {LOCAL}") == "ask"
    assert lab.decide(f"echo '{FREEZES}' > {LOCAL}") == "pass"
    lab.write(LOCAL, FREEZES)
    commands = (f"rm {LOCAL}", f": > {LOCAL}", f"chmod 0 {LOCAL}", "git clean -fdx")
    for command in commands:
        assert "self-protect" in {finding.rule for finding in lab.findings("Bash", {"command": command})}


@pytest.mark.parametrize("command", ["make", "git checkout -q -b topic && make"])
def test_an_unforeseen_removal_is_held(lab, served, command):
    lab.write(LOCAL, FREEZES)
    _, after = lab.call(command, f"rm {LOCAL}")
    assert "stay in force" in after.text
    assert lab.pre("Bash", {"command": "touch docs/a"}).outcome == "deny"


def test_the_files_that_an_inner_one_freezes_are_watched(lab, served):
    lab.write(f"docs/{LOCAL}", '[frozen]\npaths = ["config.txt"]\n')
    assert lab.decide("rm -r docs") == "deny"
    assert "`make` changed docs/config.txt" in lab.call("make", "echo x > docs/config.txt")[1].text


def test_git_is_told_once_to_ignore_it(lab, served):
    exclude = lab.write(".git/info/exclude", "mine")
    for text in (FREEZES, FREEZES + "# again\n"):
        lab.write(LOCAL, text)
        lab.call("git add -A")
    assert (lab.bash("git status --porcelain"), exclude.read_text()) == ("", f"mine\n{LOCAL}\n")


def test_doctor_warns_of_one_that_is_tracked(lab):
    lab.write(LOCAL, FREEZES)
    lab.bash(f"git add {LOCAL}")
    lab.run("freeze", "src")
    layers = lab.layers.above([str(lab.project)], lab.host())
    assert "git does not ignore it" in str(list(check_profiles(layers, plan_for(layers, {}), lab.host())))


def test_freeze_writes_the_shared_profile(lab):
    (lab.project / ".hookd.toml").unlink()
    local = lab.write(LOCAL, FREEZES)
    lab.run("freeze", "src")
    assert (local.read_text(), verdicts(lab, "frozen", "src/a")) == (FREEZES, ["deny"])


def test_it_can_name_a_plugin_which_is_approved_with_the_shared_profile(lab):
    lab.write(PLUGIN, source())
    lab.write(LOCAL, "[mine]\n")
    assert "mine: touch was seen." not in messages(lab)
    lab.run("trust", "--yes")
    assert messages(lab) == ["mine: touch was seen."]
    (lab.project / ".hookd.toml").unlink()
    assert "mine: touch was seen." not in messages(lab)
