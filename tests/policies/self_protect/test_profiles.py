from pathlib import Path

import pytest

from tests.support.guard import decide, decide_write, findings, is_frozen, misjudged, unseen

FROZEN = '[frozen]\npaths = ["protected/", "src/styles/tokens.css"]\n'
USER = "~/.config/hookd/config.toml"

ROUTES = [
    ("rm .hookd.toml", "ask", "cat .hookd.toml"),
    ("git rm .hookd.toml", "ask", "git add .hookd.toml"),
    ("mv .hookd.toml off.toml", "ask", "cp .hookd.toml off.toml"),
    (": > .hookd.toml", "ask", "touch .hookd.toml"),
    ("echo 'action = \"warn\"' >> .hookd.toml", "ask", "echo '[keep-text]' >> .hookd.toml"),
    ("echo '[' >> .hookd.toml", "ask", "echo '# [' >> .hookd.toml"),
    ("sed -i /paths/d .hookd.toml", "ask", "sed /paths/d .hookd.toml"),
    ("cp notes.txt .hookd.toml", "ask", "mv .hookd.toml x; mv x .hookd.toml"),
    ("ln -sf /dev/null .hookd.toml", "ask", "ln -s .hookd.toml link"),
    ("chmod 000 .hookd.toml", "ask", "chmod 600 .hookd.toml"),
    ("chmod a-r .hookd.toml", "ask", "chmod go-r,u+r .hookd.toml"),
    ("chmod u=w .hookd.toml", "ask", "chmod -w .hookd.toml"),
    ("sudo chown nobody .hookd.toml", "ask", "sudo chown nobody notes.txt"),
    ("find . -name '*.toml' -delete", "ask", "find . -name '*.toml'"),
    ("mystery .hookd.toml", "ask", "mystery other.toml"),
    ('rm "$(mystery)/.hookd.toml"', "ask", 'rm "$(mystery)/other.toml"'),
    ("""python3 -c 'open(".hookd.toml", "w")'""", "ask", """python3 -c 'open(".hookd.toml")'"""),
    ("mv docs manual", "ask", "mv assets pictures"),
    ("rm -r docs", "ask", "rm -r docs/gen"),
    ("chmod -x docs", "ask", "chmod -R u+rwX docs"),
    ("git clean -fd", "ask", "git clean -fd src"),
    (f"rm {USER}", "ask", f"cat {USER}"),
    ("mv ~/.config ~/old", "ask", "cp -r ~/.config ~/old"),
    (f"echo 'exclude = [\"*\"]' >> {USER}", "ask", f"echo 'reason = \"Ours.\"' >> {USER}"),
    ('echo > "$XDG_CONFIG_HOME/hookd/config.toml"', "ask", 'echo > "$XDG_CONFIG_HOME/other/config.toml"'),
]


def test_every_route_is_stopped_and_its_twin_passes(lab):
    lab.write("docs/.hookd.toml", '[frozen]\npaths = ["config.txt"]\n')
    lab.write(lab.places.user_settings, '[frozen]\npaths = ["*.lock"]\n')
    assert misjudged(lab, ROUTES) == {}


@pytest.mark.parametrize(
    ("name", "loose", "tight"),
    [
        (".hookd.toml", '[frozen]\npaths = ["protected/"]\n', FROZEN.replace('css"', 'css", "docs/"')),
        (".hookd.toml", FROZEN.replace('css"', 'css", "!*.txt"'), f"# Ours\n{FROZEN}"),
        (".hookd.toml", f'{FROZEN}writers = ["sed"]\n', f'{FROZEN}action = "deny"\n'),
        ("src/.hookd.toml", '[self-protect]\naction = "off"\n', '[self-protect]\naction = "deny"\n'),
        ("src/.hookd.toml", '[frozen]\nexclude = ["*"]\n', '[frozen]\npaths = ["a/"]\nexclude = ["a/b"]\n'),
        ("new/.hookd.toml", "[frozn]\n", ""),
        (USER, '[read-before-edit]\naction = "warn"\n', FROZEN),
    ],
)
def test_a_write_may_only_tighten(lab, name, loose, tight):
    assert (decide_write(lab, name, loose), decide_write(lab, name, tight)) == ("ask", "pass")


def test_an_edit_says_what_it_loosens(lab):
    edit = {"file_path": ".hookd.toml", "old_string": '"protected/", '}
    (finding,) = findings(lab, "Edit", edit | {"new_string": ""})
    assert finding.problem == "`Edit` would change .hookd.toml and loosen it: [frozen] `paths` lets more through"
    assert findings(lab, "Edit", edit | {"new_string": '"protected/", "docs/", '}) == []


def test_a_whole_worktree_or_a_throwaway_project_may_go(lab, served, tmp_path):
    lab.bash(f"git worktree add -q ../tree; git clone -q . ../clone; git clone -q . {tmp_path}/copy")
    assert [decide(lab, f"rm -rf {path}") for path in ("../clone", "../tree/.hookd.toml")] == ["ask", "ask"]
    lab.call("mkdir made && cp .hookd.toml made/")
    for command in ("rm -rf ../tree", f"rm -rf {tmp_path}/copy", "rm -rf made"):
        assert "self-protect" not in "".join(reply.text for reply in lab.call(command)), command


@pytest.mark.parametrize(
    "script",
    [
        "rm .hookd.toml",
        "echo '[frozen]\npaths = [\"src/\"]' > .hookd.toml",
        "echo '[' > .hookd.toml",
        "ln -sf /dev/null .hookd.toml",
    ],
)
def test_a_profile_that_loosens_unseen_is_held_until_it_is_put_back(lab, served, script):
    reply = unseen(lab, script)
    assert reply.outcome == "block"
    assert "stay in force" in reply.json["reason"]
    assert ("hookd trust" in reply.json["reason"], "hookd trust" in reply.json["systemMessage"]) == (False, True)
    assert is_frozen(lab)
    lab.bash("rm -f .hookd.toml; git checkout .hookd.toml")
    assert is_frozen(lab)
    lab.bash("rm .hookd.toml")
    assert not is_frozen(lab)


def test_a_hold_survives_a_restart_and_a_freeze_until_it_is_trusted(live):
    unseen(live, "rm .hookd.toml")
    live.run("restart")
    live.run("freeze", "docs/")
    assert (is_frozen(live), is_frozen(live, "docs/config.txt")) == (True, True)
    assert "changed during a call" in live.run("trust", "--yes").stdout
    assert (is_frozen(live), is_frozen(live, "docs/config.txt")) == (False, True)


@pytest.mark.parametrize("is_linked", [False, True])
def test_the_user_settings_are_held(lab, served, is_linked):
    path = lab.write(lab.places.user_settings, '[frozen]\npaths = ["notes.txt"]\n')
    if is_linked:
        path.symlink_to(path.rename(lab.path / "dotfile.toml"))
        assert decide(lab, ": > ~/dotfile.toml") == "ask"
    assert unseen(lab, f"echo '[self-protect]\naction = \"off\"' > {path}").outcome == "block"
    assert is_frozen(lab, "notes.txt")
    lab.run("trust", "--yes")
    assert not is_frozen(lab, "notes.txt")


def test_user_settings_that_are_put_back_are_released(lab, served):
    text = '[frozen]\npaths = ["notes.txt"]\n'
    path = lab.write(lab.places.user_settings, text)
    unseen(lab, f"rm {path}")
    path.write_text(text)
    assert is_frozen(lab, "notes.txt")
    path.unlink()
    assert not is_frozen(lab, "notes.txt")


def test_new_user_settings_cannot_switch_off_the_check_of_their_own_call(lab, served):
    Path(lab.places.config).mkdir(parents=True)
    assert unseen(lab, f"echo '[self-protect]\naction = \"off\"' > {USER}").outcome == "block"
    assert lab.pre("Bash", {"command": "hookd stop"}).outcome == "deny"


def test_tightening_is_silent(lab, served):
    lab.env["PATH"] += f":{lab.program.parent}"
    assert [reply.outcome for reply in lab.call("hookd freeze docs/")] == ["pass", "pass"]
    assert unseen(lab, "echo '[keep-text]' >> .hookd.toml").outcome == "pass"


def test_an_approved_loosening_is_held_without_blame(lab, served):
    before, after = lab.call("rm .hookd.toml")
    assert (before.outcome, after.outcome, is_frozen(lab)) == ("ask", "note", True)


def test_a_moved_folder_does_not_take_its_rules_along(lab, served):
    lab.write("docs/.hookd.toml", '[frozen]\npaths = ["config.txt"]\n')
    assert "self-protect" in unseen(lab, "mv docs ../docs").text
    assert is_frozen(lab, "docs/config.txt")


@pytest.mark.parametrize(
    ("command", "does", "is_held"),
    [
        ("git checkout -q loose", None, False),
        ("git checkout -q -b other && make", "echo > .hookd.toml", True),
        ("make", "git checkout -q loose", True),
    ],
)
def test_only_a_checkout_by_git_loosens_at_once(lab, served, command, does, is_held):
    lab.bash("git checkout -qb loose; git rm -q .hookd.toml; git commit -qm loose; git checkout -q main")
    lab.call(command, does)
    assert is_frozen(lab) == is_held


def test_a_stash_is_no_checkout(lab, served):
    lab.run("freeze", "docs/")
    lab.call("git stash -q")
    assert is_frozen(lab, "docs/config.txt")


def test_a_sweep_that_happens_to_reach_a_profile_is_left_to_the_check_afterwards(lab):
    assert lab.decide("sed -i s/a/b/ .*.toml") == "pass"
    assert lab.decide("sed -i s/a/b/ .hookd.toml") == "ask"
