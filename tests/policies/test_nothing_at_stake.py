"""Calls that lose nothing, each beside a neighbour that does."""

import json
import os
import shutil
import subprocess

import pytest

DEFAULTS = "git rm -q .hookd.toml; seq 30 > n; git add n; git commit -qm defaults\n"
TOPIC = "git switch -qc topic; echo a >> n; git commit -qam a; echo b >> n; git commit -qam b; git switch -q main\n"
SQUASH = "git merge -q --squash topic; git commit -qm squashed\n"
NEARBY = "sed -i s/^28/x/ n; git commit -qam nearby\n"
PUSH = "git init -q --bare ~/origin.git; git remote add origin ~/origin.git; git push -qu origin main topic\n"


def on_topic(script):
    return f"git switch -q topic; {script}; git add -A; git commit -qm more; git switch -q main\n"


def decide(lab, *commands):
    return {lab.decide(command) for command in commands}


MERGES = {
    "squash": SQUASH,
    "squash on a new base": NEARBY + SQUASH,
    "squash that was edited later": SQUASH + "echo other > n; git commit -qam later",
    "squash with additions": "git merge -q --squash topic; echo c >> n; git commit -qam squashed",
    "rebase": NEARBY + "git cherry-pick main..topic",
    "squash, then a pick": SQUASH + on_topic("echo c > c") + "git cherry-pick topic",
    "squash after a merge of main": NEARBY + on_topic("git merge -q --no-commit main") + SQUASH,
    "squash of binary and renamed files": on_topic(r"printf '\0a' > bin; git mv notes.txt moved") + SQUASH,
    "squash on the remote only": PUSH + SQUASH + "git push -q origin main :topic; git reset -q --hard HEAD^",
    "squash of a partly pushed branch": PUSH + on_topic("sed -i /b/d n") + SQUASH,
}


@pytest.mark.parametrize("merge", MERGES.values(), ids=MERGES)
def test_a_merged_branch_may_go_until_it_has_more(lab, merge):
    lab.bash(DEFAULTS + TOPIC + merge)
    assert decide(lab, "git branch -D topic", "git -C src branch -f topic main") == {"pass"}
    lab.bash(on_topic("echo unmerged >> n"))
    assert lab.decide("git branch -D topic") == "ask"


@pytest.mark.parametrize(
    "setup",
    [
        NEARBY + "git cherry-pick topic^",
        SQUASH + on_topic("sed -i 's/^b/ b/' n"),
        SQUASH + on_topic("chmod +x n"),
        on_topic(r"printf '\0a' > bin") + SQUASH + on_topic(r"printf '\0b' > bin"),
        NEARBY + on_topic("git merge -q --no-commit main; echo own > own") + "git cherry-pick topic~2 topic~1",
    ],
)
def test_a_branch_that_is_nearly_merged_stays(lab, setup):
    lab.bash(DEFAULTS + TOPIC + setup)
    assert lab.decide("git branch -D topic") == "ask"


def test_a_squash_in_the_same_command(lab):
    lab.bash(DEFAULTS + TOPIC)
    assert lab.decide("git merge --squash topic && git commit -m x && git branch -D topic") == "pass"
    assert lab.decide("git merge --squash topic && git branch -D topic") == "ask"
    assert lab.decide("git branch -D $(mystery)") == "ask"
    lab.bash(SQUASH)
    assert lab.decide("git branch -D $(mystery)") == "pass"


GONE = [
    "git branch -vv | awk '/: gone]/{print $1}' | xargs -r git branch -D",
    "git switch main && git pull -p && git branch -vv | grep ': gone]' | awk '{print $1}' | xargs git branch -D",
    "git for-each-ref --format '%(refname:short) %(upstream:track)' refs/heads"
    """ | awk '$2 == "[gone]" {print $1}' | xargs git branch -D""",
    "for b in $(git branch --list 'top*' --format='%(refname:short)'); do git branch -D $b; done",
]


def test_lists_of_branches(lab):
    lab.bash(DEFAULTS + "git switch -qc wip; echo w > n; git commit -qam w; git switch -q main\n")
    lab.bash(TOPIC + PUSH + SQUASH + "git push -q origin main :topic")
    assert [command for command in GONE if lab.decide(command) != "pass"] == []
    assert lab.decide("git branch | grep -v main | xargs git branch -D") == "ask"
    lab.bash(on_topic("echo unmerged >> n"))
    assert [command for command in GONE if lab.decide(command) != "ask"] == []
    assert lab.decide("git branch --merged | grep -v main | xargs -r git branch -D") == "pass"


def test_a_fetch_may_add_to_the_branches_that_are_gone(lab):
    lab.bash(DEFAULTS + TOPIC + PUSH + on_topic("echo unpushed >> n"))
    assert decide(lab, GONE[0], GONE[2]) == {"pass"}
    assert decide(lab, f"git fetch -p; {GONE[0]}", f"git fetch -p; {GONE[2]}") == {"ask"}


APPLIED = {
    "applied": "git stash apply",
    "staged": "git stash apply; git add -A",
    "committed and changed": "git stash apply; git add -A; git commit -qm a; echo z | tee n new; git commit -qam b",
    "on a new base": NEARBY + "git stash apply",
    "edited further": "git stash apply; echo more >> n",
    "on another branch": "git switch -qc b; git stash apply; git add -A; git commit -qm a; git switch -q main",
}


@pytest.mark.parametrize("use", APPLIED.values(), ids=APPLIED)
def test_an_applied_stash_may_go(lab, use):
    lab.bash(DEFAULTS + "echo a >> n; echo new > new; git stash -qu")
    assert lab.decide("git stash drop") == "ask"
    lab.bash(use)
    assert decide(lab, "git stash drop", "git stash clear", "git -C src stash drop 'stash@{0}'") == {"pass"}


@pytest.mark.parametrize(
    ("setup", "command"),
    [
        ("git stash -qu; git stash apply; rm new", "git stash drop"),
        ("git stash -qu; git stash apply; git checkout n", "git stash drop"),
        ("git add n; seq 31 > n; git stash -q; git stash apply", "git stash drop"),
        ("git stash -q; git stash apply", "git restore n && git stash drop"),
        ("git stash -q; echo b >> n; git stash -q; git stash apply", "git stash clear"),
    ],
)
def test_a_stash_with_something_of_its_own_stays(lab, setup, command):
    lab.bash(f"{DEFAULTS}echo a >> n; echo new > new; {setup}")
    assert lab.decide(command) == "ask"


def misjudged(lab, rows):
    """Each row is a command that passes, and one that is stopped."""
    stops = {command: lab.decide(command) in ("ask", "deny") for row in rows for command in row}
    return [quiet for quiet, _ in rows if stops[quiet]] + [harmful for _, harmful in rows if not stops[harmful]]


def test_help(lab):
    lab.bash(DEFAULTS + TOPIC + "echo own >> n; git stash -q; echo b >> src/app.py; echo c > src/new.py")
    commands = """git reset --hard,git clean -fd,git stash drop,git stash clear,git branch -D topic,git rm -rf src,\
git checkout -f,git restore .,git push --force origin main,git reflog expire --expire=now --all,rm -rf src,\
find src -delete,rsync -a --delete docs/ src/,truncate -s0 src/*.py,shred -u src/*.py,terraform destroy,\
docker volume prune -af,crontab -r,mkfs.ext4 /dev/sda1,dd of=/dev/sda,pkill node,reboot,hookd pause"""
    rows = [(f"{command} --help", command) for command in commands.split(",")]
    rows += [("git help reset --hard", "git clean -fd -e --help"), ("git clean -fdh", "rm -rf -- src --help")]
    rows += [("git --help reset --hard", "git reset --help; git reset --hard")]
    assert misjudged(lab, rows) == []


def test_package_caches(lab):
    lab.bash(
        DEFAULTS + "for d in .cache/{pip,mine} .npm/_cacache .cargo/registry; do mkdir -p ~/$d; touch ~/$d/a; done"
    )
    lab.bash("ln -s mine ~/.cache/uv")
    rows = [
        ("rm -rf ~/.cache/pip", "rm -rf ~/.cache"),
        ("rm -rf $HOME/.cache/pip/*", "rm -rf ~/.cache/pip/../mine"),
        ('rm -rf "${XDG_CACHE_HOME:-$HOME/.cache}/pip"', "rm -rf ~/.cache/uv/"),
        ("find ~/.npm/_cacache -type f -delete", "rm ~/.npmrc"),
        ("cd ~/.cargo && rm -rf registry", "rm -rf ~/.cargo"),
        ("rm -rf ~/Library/Caches/Yarn ~/go/pkg/mod", "rm -rf ~/go/src"),
    ]
    assert misjudged(lab, rows) == []


def test_defaults_and_nested_shells(lab):
    rows = [
        ('sed -i s/a/b/ "${F:-README.md}"', 'sed -i s/a/b/ "${F:-protected/config.txt}"'),
        ('rm "${F-notes.txt}"', 'F=protected/config.txt; rm "${F-notes.txt}"'),
        (': "${F:=notes.txt}"; rm "$F"', 'mystery | { read F; rm "${F:=notes.txt}"; }'),
        ('set -u; rm "${A:-${B:-docs}}/config.txt"', 'rm "${A:-$B}/config.txt"'),
        ('F=${F:-notes.txt}; echo > "$F"', 'F=$(mystery); echo > "${F:-notes.txt}"'),
        ("echo bash | bash", "echo 'bash; rm protected/config.txt' | bash"),
        ("sh <<< 'cat | sh'", "echo 'echo rm -r protected | sh' | sh"),
    ]
    assert misjudged(lab, rows) == []


@pytest.mark.parametrize("file", [".claude/settings.json", ".claude/settings.local.json", "../.claude/settings.json"])
@pytest.mark.parametrize("folder", ["../api", "~/api/"])
def test_a_folder_that_the_settings_add(lab, file, folder):
    lab.bash("git clone -q . ../api; echo draft > ../api/src/draft.md")
    assert lab.decide("rm ../api/notes.txt") == "ask"
    lab.write(file, json.dumps({"permissions": {"additionalDirectories": [folder, "~"]}}))
    assert (
        misjudged(lab, [("rm ../api/notes.txt", "rm ../api2/notes.txt"), ("rm -r ~/api/docs", "rm -r ~/api/src")]) == []
    )


def test_a_folder_that_the_command_line_adds(lab):
    with subprocess.Popen(["sh", "-c", "echo; read x", "--add-dir", "../a b", "/opt/c"], stdin=-1, stdout=-1) as client:
        client.stdout.readline()
        host = lab.host()
        host.environment["CLAUDE_PID"] = str(client.pid)
        assert host.client.added_folders(host) == [str(lab.path / "a b"), "/opt/c"]


def test_a_folder_that_is_added_during_the_session(live):
    assert "delete-scope" in live.begin("rm ../api/a")[0].text
    live.send(live.event("DirectoryAdded", directory=str(live.path / "api"), source="slash_command"))
    assert "delete-scope" not in live.begin("rm ../api/a")[0].text
    assert "delete-scope" in live.begin("rm ../other/a")[0].text


def test_a_sweep_that_grazes_the_ledger(lab):
    lab.write(".harness/ledger.jsonl", '{"word": "getUser"}\n')
    lab.write("a.ts", "getUser\n")
    found = "grep -rl getUser . --exclude-dir=.git"
    assert lab.decide(f"{found} | xargs sed -i s/getUser/findUser/") == "warn"
    rows = [
        (f"{found} | xargs perl -pi -e 's/getUser/findUser/g'", f"{found} | xargs sed -i /getUser/d"),
        (f"sed -i 's|getUser|findUser|' $({found})", f"{found} | xargs rm"),
        (f"for f in $({found}); do sed -i.bak s/getUser/x/ $f; done", "sed -i s/getUser/x/ a.ts .harness/*"),
        ("grep -rl getUser . | xargs sed -i s/getUser/x/", "find . -name '*.jsonl' | xargs sed -i s/deny/warn/"),
    ]
    assert misjudged(lab, rows) == []


def test_tmpdir_under_the_sandbox(lab):
    for program in ("bwrap", "socat"):
        lab.write(f"../tools/{program}").chmod(0o755)
    lab.env["PATH"] += f":{lab.path}/tools"
    command = 'rm -rf "$TMPDIR/scratch"'
    assert lab.decide(command) == "ask"
    lab.write("../.claude/settings.json", '{"sandbox": {"enabled": true, "excludedCommands": ["docker *"]}}')
    assert lab.decide(command) == "pass"
    assert lab.decide(f"docker ps; {command}") == "ask"
    assert lab.findings("Bash", {"command": command, "dangerouslyDisableSandbox": True})
    lab.write(".claude/settings.local.json", '{"sandbox": {"enabled": false}}')
    assert lab.decide(command) == "ask"


@pytest.mark.parametrize(
    "test",
    [
        "-mtime +30",
        "-size +1k",
        "-daystart -mtime 0",
        "-newermt 2001-01-01",
        "! -newermt '2001-01-01 10:00'",
        "-newermt '2 days ago'",
        "! -newermt '-1 month'",
        "-newermt yesterday",
        "-neweram ../notes.txt",
        "-cnewer old",
        f"-user {os.getuid()}",
        "-user root",
        "! -group root",
        "-nouser",
    ],
)
def test_find_reaches_what_the_real_one_finds(lab, test):
    lab.bash("mkdir logs; cd logs; seq 999 > old; touch -d 2000-01-01 old; touch new")
    lab.bash("touch -d '3 days ago' logs/recent notes.txt")
    found = lab.bash(f"cd logs; find . -type f {test} -printf 'logs/%P '").split()
    assert lab.changed(f"cd logs; find . -type f {test} -delete") == set(found)


@pytest.mark.skipif(not shutil.which("git-lfs"), reason="needs git-lfs")
def test_files_that_lfs_holds_are_saved(lab):
    lab.env["PATH"] += f":{os.path.dirname(shutil.which('git-lfs'))}"
    lab.bash(DEFAULTS + "git lfs install --local; git lfs track '*.bin'; mkdir data; seq 999 > data/a.bin")
    lab.bash("git add -A; git commit -qm data; touch -d tomorrow data/a.bin")
    commands = ("rm -rf data", "git reset --hard", "git checkout .")
    assert decide(lab, *commands) == {"pass"}
    lab.bash("seq 999 | tr 1 2 > data/a.bin")
    assert decide(lab, *commands) == {"ask"}
    lab.bash("git checkout data; touch -d tomorrow data/a.bin; rm -r .git/lfs/objects/*")
    assert lab.decide("rm -rf data") == "ask"
