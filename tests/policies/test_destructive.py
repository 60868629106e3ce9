"""Files and git. The project has a modified src/app.py, and untracked draft.md and src/new.py."""

import math

import pytest

from hookd.analysis.unsaved.authorship import ran_between
from hookd.model.findings import strictest
from hookd.model.session import Fact, Remember
from tests.support.lab import UNSAVED_WORK, load_cases

PUSHED = "git init -q --bare ~/origin.git && git remote add origin ~/origin.git && git push -qu origin main"
TOPIC = "git switch -qc topic && git commit -qm idea --allow-empty && git switch -q main"
CONFLICT = (
    "git switch -qc topic && echo a > notes.txt && git commit -qam a && git switch -q main"
    " && echo b > notes.txt && git commit -qam b && ! git merge -q topic"
)

SWEEPS = """
git reset --hard
git checkout -- src
git checkout -f
git switch --discard-changes main
git restore '*.py'
git restore src/*.py
git diff --name-only | xargs git checkout --
git checkout -- $(git diff --name-only)
git clean -fd
git clean -f src
git rm -rf src
git stash -u && git stash clear
git stash; git stash drop stash@{0}
git add -A && git reset --hard
sudo -u me nice git -C src reset --hard
bash -c 'git checkout .'
rm -rf src
rm -r ./src/
rm src/*.py
rm -f *.md
cd src && rm -rf *
for f in src/*.py; do rm "$f"; done
for f in src/*.py; do : > "$f"; done
for f in src/*.py; do wc -l "$f"; truncate -s0 "$f"; done
find src -type f -delete
find . -name '*.py' -exec rm {} +
find src -name '*.py' | xargs rm
git ls-files -o --exclude-standard | xargs rm
rsync -a --delete docs/ src/
mv src /tmp/x && rm -rf /tmp/x
mv src /tmp/x && mv /tmp/x /tmp/y && rm -rf /tmp/y
mkdir /tmp/x && mv draft.md /tmp/x && rm -rf /tmp/x
cp -r src /tmp/x && rm -rf src /tmp/x
git stash && rm -rf src
python3 -c "import shutil; shutil.rmtree('src')"
node -e "require('fs').rmSync('src', {recursive: true})"
rm -rf src/$(mystery)
"""

HARMLESS = """
git checkout -- src/app.py
git restore --source HEAD~1 src/app.py
git restore docs
git checkout -- docs notes.txt
git clean -nfdx
git clean -f draft.md
git clean -fdx build
git clean -fd docs
git rm -r src
git rm -r --cached src
git reset --soft HEAD~1
git reset HEAD src
git stash
git stash -u && git reset --hard && git clean -fd
git stash && git pull --rebase && git stash pop
git stash && git stash apply && git stash drop
git stash drop
git add -A && git commit -m wip && git reset --hard
git add -A && git commit -m wip && rm -rf src
git stash -u && rm -rf src
git branch -D gone
git worktree prune
git gc
rm draft.md src/new.py
rm -rf docs
rm -rf missing dist coverage
rm -f *.log
rm -rf build/* node_modules/.cache
rm -f .git/index.lock .git/refs/heads/main.lock
rm -rf .git/rebase-merge .git/hooks
echo x > src/app.py
cp notes.txt draft.md
mv src lib
mv src lib && mkdir src && rm -rf src
mv src/app.py src/new.py docs && rm -rf src
cp -r src ../src.bak && rm -rf src
trash src
gzip src/*.py
sed -i s/a/b/ src/*.py
sed -i.bak s/a/b/ src/*.py && rm src/*.bak
sed -i s/a/b/ .git/config
for f in src/*.py; do sed s/a/b/ $f > t && mv t $f; done
for f in src/*.py; do grep -v x $f > t; mv t $f; done
mkdir scratch && echo x > scratch/a && rm -rf scratch
find . -name '*.pyc' -delete
find . -name __pycache__ -type d -prune -exec rm -rf {} +
find . -type d -empty -not -path './.git/*' -delete
find /tmp -name 'run-*' -mtime +1 -delete
find node_modules -name '*.js' | xargs rm
rm -rf "${TMPDIR:-/tmp}/run-7" /var/tmp/run-7 /tmp/run-*
d=$(mktemp -d); trap 'rm -rf "$d"' EXIT; cd "$d" && git init && git reset --hard && rm -rf ./*
cd /tmp && rm -rf run-7
rm -rf "/tmp/run-$$" "/tmp/$(date +%s)"
[ -n "$OUT" ] && rm -rf "$OUT"/*
rm -rf "${OUT:?}"/*
rm -rf ./~ '~' '$HOME'
git clone https://example.invalid/x.git /tmp/x && cd /tmp/x && git reset --hard v1 && rm -rf .git
git clone https://example.invalid/x.git vendor/x && rm -rf vendor/x/.git
git worktree add /tmp/wt && git worktree remove --force /tmp/wt
npm ci
echo x > "out-$(date +%s).txt"
"""


def decision(lab, command, **fields):
    findings = lab.findings("Bash", {"command": command}, **fields)
    return strictest(finding for finding in findings if finding.rule == "destructive") or "pass"


@pytest.fixture
def dirty(lab):
    lab.bash(f"git rm -q .hookd.toml && git commit -qm defaults; {UNSAVED_WORK}")
    return lab


def test_the_labelled_cases(lab):
    lab.bash(UNSAVED_WORK)
    cases = load_cases("destructive.jsonl")
    stopped = [case["command"] for case in cases if lab.decide(case["command"]) in ("ask", "deny")]
    assert stopped == [case["command"] for case in cases if case["expect"] == "stop"]


def test_a_sweep_over_unsaved_work_asks(dirty):
    assert [command for command in SWEEPS.strip().split("\n") if decision(dirty, command) != "ask"] == []


def test_the_same_sweeps_pass_in_a_clean_project(lab):
    assert [command for command in SWEEPS.strip().split("\n") if decision(lab, command) != "pass"] == []


def test_what_loses_nothing_passes(dirty):
    assert [command for command in HARMLESS.strip().split("\n") if dirty.decide(command) != "pass"] == []


@pytest.mark.parametrize(
    ("setup", "command", "expected"),
    [
        ("", "git reset --hard HEAD~1", "ask"),
        (PUSHED, "git reset --hard HEAD~1", "pass"),
        ("", "git branch backup && git reset --hard HEAD~1", "pass"),
        (TOPIC, "git branch -D topic", "ask"),
        (TOPIC, "git merge topic && git branch -D topic", "pass"),
        (f"{TOPIC} && git tag kept topic", "git branch -D topic", "pass"),
        (TOPIC, "git branch -D $(mystery)", "ask"),
        ("echo x >> notes.txt && git stash -q", "git stash drop", "ask"),
        ("", "rm -rf .git", "ask"),
        ("", "rm -rf .git/objects/*", "ask"),
        ("", "echo x > .git/HEAD", "ask"),
        (PUSHED, "rm -rf .git", "pass"),
        (f"{PUSHED} && echo x >> notes.txt && git stash -q", "rm -rf .git", "ask"),
        ("rm .env", "rm -rf ../project", "ask"),
        (f"rm .env && {PUSHED}", "rm -rf ../project", "pass"),
        ("", "git clean -fdX", "ask"),
        ("rm .env", "git clean -fdX", "pass"),
        ("echo data/ >> .git/info/exclude; mkdir data; echo x > data/a.csv", "rm -rf data", "ask"),
        ("echo data/ >> .git/info/exclude; mkdir data; echo x > data/a.log", "rm -rf data", "pass"),
        ("echo tool >> .git/info/exclude; echo x > docs/tool", "rm -rf docs", "ask"),
        ("echo tool >> .git/info/exclude; printf '\\177ELF' > docs/tool", "rm -rf docs", "pass"),
        ("mkdir dist; echo x > dist/a.js", "rm -rf dist", "ask"),
        ("git clone -q . docs/copy", "rm -rf docs", "pass"),
        ("git clone -q . docs/copy && echo x >> docs/copy/notes.txt", "rm -rf docs", "ask"),
        ("git worktree add -q ../tree", "git worktree remove --force ../tree", "pass"),
        ("git worktree add -q ../tree && echo x > ../tree/a", "git worktree remove --force ../tree", "ask"),
        ("mkdir ../loose && echo x > ../loose/a.txt", "rm -rf ../loose", "ask"),
        ("mkdir -p ../loose/node_modules && echo x > ../loose/node_modules/a.js", "rm -rf ../loose", "pass"),
        ("echo x >> docs/config.txt", "cp -r assets/. docs", "ask"),
        ("cp -r assets/. docs", "cp -r assets/. docs", "pass"),
        ("echo x >> docs/config.txt", "tar -xf assets/docs.tar", "ask"),
        (CONFLICT, "git checkout --theirs .", "pass"),
        (f"{CONFLICT}; echo x >> README.md", "git checkout --theirs .", "ask"),
        ("echo broken > .git/index", "rm -rf src", "ask"),
    ],
)
def test_it_goes_by_what_would_be_lost(lab, setup, command, expected):
    lab.bash(setup)
    assert decision(lab, command) == expected


def test_the_message_names_the_loss_and_a_safe_way(dirty):
    (finding,) = dirty.findings("Bash", {"command": "rm -rf src"})
    assert finding.message == (
        "destructive: `rm` would delete unsaved work in src/app.py and src/new.py. "
        "Save it first (`git stash -u`; copy what git ignores), or name each file that should go."
    )


def test_what_the_session_made_may_go_but_not_what_it_moved_there(lab):
    lab.write("made/a.txt", "x")
    lab.session.facts |= {Remember(Fact.CREATED, f"{lab.project}/made"), ran_between(0, math.inf)}
    assert decision(lab, "rm -rf made") == decision(lab, "git clean -fd") == "pass"
    lab.session.facts.add(Remember(Fact.MOVED_IN, str(lab.write("made/old.txt", "x"))))
    assert decision(lab, "rm -rf made") == "ask"


def test_a_project_in_a_temp_folder_is_not_disposable(lab, tmp_path):
    lab.bash(f"{UNSAVED_WORK}; cp -r . {tmp_path}/copy")
    for command in (f"rm -rf {tmp_path}/copy/src", f"rm -rf {tmp_path}", f"git -C {tmp_path}/copy reset --hard"):
        assert decision(lab, command) == "pass"
        assert decision(lab, command, cwd=f"{tmp_path}/copy") == "ask"


def test_excluded_files_may_go(dirty):
    dirty.write("../.config/hookd/config.toml", '[destructive]\nexclude = ["src/"]\n')
    assert decision(dirty, "rm -rf src") == "pass"
    assert decision(dirty, "git clean -fd") == "ask"


def test_gits_empty_spare_folders_may_go(lab):
    assert lab.decide("find . -type d -empty -delete") == "pass"
    assert lab.decide("find .git/objects -delete") == "ask"
