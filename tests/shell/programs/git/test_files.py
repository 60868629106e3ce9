"""Each prediction is compared with what real git does in the jail."""

import pickle

import pytest
from msgspec.structs import astuple

from hookd.host.git import Git
from hookd.host.trees import changed_paths
from hookd.model.effects import Discard, GitStep, TreeChange
from tests.support.installed import scratch_home
from tests.support.lab import UNSAVED_WORK, Lab
from tests.support.programs import require

SETUP = f"""
git switch -qc topic HEAD~1; echo t >> notes.txt; echo t > topic.txt; git add -A; git commit -qm topic
git switch -q main; echo s >> README.md; echo s > stashed.txt; git stash -qu
git config alias.del 'rm -q'; git config alias.zap '!rm -f'
git mv docs/gen/api.json docs/gen/new.json; git rm -q notes.txt; chmod +x docs/config.txt; echo é > é.txt
git add -A; git commit -qm mixed; git format-patch -1 --stdout > build/mixed.patch; git reset -q --hard HEAD~1
{UNSAVED_WORK}
mkdir -p fresh/deep; echo x > fresh/deep/a.txt; echo x > fresh/.env; echo x >> docs/gen/api.json; git add docs
"""
CLEAN = "git reset -q --hard"

FILE_LEVEL = """
git rm -q protected/config.txt
git rm -rq protected
git rm -q protected
git rm -qf '*.css'
git rm -qrf . ':!src' ':!scripts'
git -C src rm -q ':/protected/*.txt'
git rm -q ':(icase)NOTES.TXT' ':(glob)**/tokens.css'
git --literal-pathspecs rm -q '*.css'
git rm -q --cached protected/config.txt
git rm -n protected/config.txt
echo notes.txt | git rm -q --pathspec-from-file=-
git del notes.txt
cd src && git zap notes.txt
git -c alias.x='rm -q' x notes.txt
git mv notes.txt docs
git mv -f notes.txt protected/config.txt
git mv notes.txt protected/config.txt
git mv -n notes.txt moved.txt
git checkout HEAD~2 -- protected docs
git checkout HEAD~2 protected/config.txt
git checkout HEAD~2 -- '*.txt'
git checkout HEAD -- protected/config.txt
git checkout HEAD~2 -- assets
git checkout src
git checkout src/app.py notes.txt
git checkout topic -- topic.txt
cd protected && git checkout HEAD~2 .
git checkout $(git diff --name-only)
git restore src docs
git restore -SW docs
git restore --source=HEAD~2 assets
git restore --staged docs
git --git-dir=.git --work-tree=. restore -s HEAD~2 protected
cd /tmp && GIT_DIR=~/project/.git GIT_WORK_TREE=~/project git restore -s HEAD~2 protected
git --work-tree=fresh checkout HEAD -- protected
git reset -q HEAD~2 -- protected/config.txt && git checkout -- protected/config.txt
git checkout-index -f src/app.py
git checkout-index src/app.py
git checkout-index --prefix=out/ notes.txt
git stash push -q -- src
git stash push -qu src
git clean -fq src
git clean -fxq build/out.js
git clean -fxq '*.js'
git clean -fXq fresh
git clean -nd src
cd src && git clean -fq
git apply assets/protected.patch
git apply < assets/docs.patch
git apply --stat assets/docs.patch
git apply --stat --apply assets/docs.patch
git apply --cached assets/docs.patch
git apply -p2 --directory=protected assets/protected.patch
git apply build/mixed.patch
git apply --exclude='docs/*' build/mixed.patch
git apply --include='*.txt' build/mixed.patch
cd docs && git apply ../build/mixed.patch
git diff HEAD~2 HEAD -- protected | git apply -R
git show HEAD~1 -- protected | git apply -R
git show HEAD:assets/docs.patch | git apply
git diff | git apply -R
git merge-file notes.txt docs/config.txt assets/config.txt
git merge-file -p notes.txt docs/config.txt assets/config.txt
git archive -o notes.txt HEAD
git bundle create all.bundle main
git diff --output=notes.txt
git log --output notes.txt
git log --output-indicator-new=x -- notes.txt
git config -f settings.ini a.b c
git config -f .hookd.toml --get a.b
git ls-files '*.css' | xargs rm
git checkout -qb new && git ls-files '*.py' | xargs rm
git ls-files -z -o --exclude-standard | xargs -0 rm
git diff --name-only HEAD~1 HEAD | xargs rm
git diff --name-only --diff-filter=a HEAD~2 HEAD | xargs rm
git diff --cached --name-only | xargs rm
git ls-tree -r --name-only HEAD protected | xargs rm
git grep -l -e theme_ -- docs protected | xargs rm
git grep -lF -e --colour | xargs rm
git show --name-only --format= HEAD | xargs rm
git status --porcelain -uno | while read state file; do rm "$file"; done
cd src/styles && rm "$(git rev-parse --show-cdup)notes.txt"
touch "$(git branch --show-current).txt" "$(git rev-parse --abbrev-ref HEAD).md"
git switch -qc other && touch "$(git branch --show-current).txt"
"""
WHOLE_TREE = """
git reset -q --hard
git reset -q --hard HEAD~2
git checkout -q .
git checkout -q HEAD~2 -- .
git checkout -qf topic
git checkout -q -- . ':!docs'
git restore -s HEAD~2 :/
git stash -q
git stash -qu
git stash -qa
git stash pop -q
git clean -fq
git clean -fdq
git clean -fxq
git clean -fdxq
git clean -fXq
git clean -fdXq
git clean -fq .
git clean -fdxq -e .env -e build/
git clean -fdq -e '*.md'
git clean -fdXq -e '!.env'
"""
ON_A_CLEAN_TREE = """
git switch -q topic
git checkout -q -
git checkout -qb new HEAD~2
git merge -q --no-edit topic
git rebase -q topic
git rebase -q --onto topic HEAD~1
git cherry-pick topic
git cherry-pick main..topic
git revert --no-edit HEAD~1
"""
WITHOUT_GIT = """
git status --short
git log --oneline -- protected/config.txt
git diff HEAD~1 | cat
git add -A && git commit -m 'rm -rf protected'
git reset HEAD -- .
git restore --staged protected
git rm -r --cached protected
git apply --check assets/protected.patch
git checkout -b topic main
git checkout feature/login
git checkout .
git reset --hard && git clean -fdx && git stash drop && git branch -D x && git push -f
git ls-files | cat
git rm --help
git worktree list
git config user.name x
cd "$(git rev-parse --show-toplevel)"
gh pr view 1 --json files
gh pr checkout 1
"""


@pytest.fixture(scope="module")
def busy_template(tmp_path_factory, lab_template):
    lab = Lab(tmp_path_factory.mktemp("busy"), lab_template)
    lab.bash(SETUP + "git repack -adq")
    return lab.project


@pytest.fixture
def busy(busy_template):
    """A lab after SETUP."""
    with scratch_home(Lab, template=busy_template) as lab:
        lab.bash("git update-index -q --refresh || true")
        yield lab


def rows(table):
    return table.strip().split("\n")


def really_changed(lab, command, *, by_content=False):
    require("bwrap")
    lab.bash("git update-index -q --refresh || true")
    before = lab.snapshot()
    lab.run_jailed(command)
    after = lab.snapshot()
    part = slice(3 if by_content else 0, None)
    return {name for name in before | after if before.get(name, ())[part] != after.get(name, ())[part]}


def predicted_tree(lab, command):
    (change,) = [effect for effect in lab.effects(command) if isinstance(effect, TreeChange)]
    found = set()
    for path in changed_paths(lab.host(), change):
        name = lab.short(path)
        found |= {file for file in lab.snapshot() if file.startswith(f"{name}/")} or {name}
    return found


@pytest.mark.parametrize("command", rows(FILE_LEVEL))
def test_file_level_commands_change_what_is_predicted(busy, command):
    assert busy.is_understood(command)
    assert {name for name in busy.changed(command) if name[-1] != "/"} == really_changed(busy, command)


def test_am_follows_its_mail(busy):
    busy.bash(CLEAN)
    command = "cd src && git am ../build/mixed.patch"
    assert busy.changed(command) == really_changed(busy, command) != set()


@pytest.mark.parametrize(
    ("command", "setup"), [(row, "") for row in rows(WHOLE_TREE)] + [(row, CLEAN) for row in rows(ON_A_CLEAN_TREE)]
)
def test_whole_tree_commands_change_what_the_host_says(busy, command, setup):
    busy.bash(setup)
    assert busy.changes(command) == []
    assert predicted_tree(busy, command) == really_changed(busy, command, by_content=True) != set()


@pytest.mark.parametrize("command", ["git pull", "git switch nowhere", 'git checkout "$(date +%s)"'])
def test_some_tree_changes_cannot_be_foreseen(lab, command):
    (change,) = [effect for effect in lab.effects(command) if isinstance(effect, TreeChange)]
    assert changed_paths(lab.host(), change) is None


def test_removing_a_worktree_changes_no_file(lab):
    lab.bash("git worktree add -q build/side")
    for command in ("git worktree remove build/side", "git worktree remove --force side"):
        assert lab.changes(command) == []
        assert predicted_tree(lab, command) == set()


def test_everyday_commands_need_no_process_and_give_plain_values(lab, monkeypatch):
    monkeypatch.delattr(Git, "ask")
    for command in rows(WITHOUT_GIT):
        assert lab.is_understood(command), command
        assert lab.changes(command) == [], command
        for effect in lab.effects(command):
            if isinstance(effect, TreeChange | Discard | GitStep):
                assert hash(astuple(pickle.loads(pickle.dumps(effect)))) == hash(astuple(effect))


DECISIONS = {
    "git clone https://example.invalid/a.git protected/a": "deny",
    "git clone https://example.invalid/a.git": "pass",
    "git -C protected clone host:a.git": "deny",
    "git init protected": "deny",
    "git init": "pass",
    "git worktree add protected/side": "deny",
    "git worktree add -b protected ../side": "pass",
    "git format-patch -1 -o protected": "ask",
    "git format-patch -1": "pass",
    "git rebase --exec 'rm protected/config.txt' HEAD": "deny",
    "git rebase --exec 'cat protected/config.txt' HEAD": "pass",
    "git bisect run rm protected/config.txt": "deny",
    "git checkout origin/unfetched -- protected": "deny",
    "git checkout origin/unfetched -- docs": "pass",
    "mystery | git apply": "ask",
    "mystery | git apply --check": "pass",
    "git mystery protected/config.txt": "ask",
    "git mystery notes.txt": "pass",
    "git -c alias.a=b -c alias.b=a a notes.txt": "pass",
    "git add -A; git diff --cached --name-only | xargs rm": "ask",
    "gh repo clone a/b protected/b": "deny",
    "gh repo clone a/b -- --depth 1": "pass",
    "gh release download -O protected/config.txt --clobber": "deny",
    "gh release download -O protected/config.txt": "pass",
    "gh release download -p '*.tgz' -D protected": "ask",
    "gh release download -p '*.tgz'": "pass",
    "gh run download 1 -D build": "pass",
    "gh pr comment 1 --body-file protected/config.txt": "pass",
    "cd protected && gh repo create -d 'A tool' a/b -c": "deny",
    "gh pr checkout 1 --worktree protected/pr": "deny",
    "gh pr checkout 1 --worktree ../pr": "pass",
    "git grep -Orm theme_ protected": "ask",
    "git grep -Ocat theme_ protected": "pass",
    "git sparse-checkout set docs": "deny",
    "git sparse-checkout set protected src": "pass",
    'git sparse-checkout set "$(mystery)"': "ask",
    "git sparse-checkout disable": "pass",
    "git clone --sparse ../x x && cd x && git sparse-checkout set docs": "pass",
}


def test_decisions(lab):
    assert {command: lab.decide(command) for command in DECISIONS} == DECISIONS


def test_foreach_runs_in_each_submodule(lab):
    lab.bash("git -c protocol.file.allow=always submodule -q add ./ vendor")
    assert lab.changes("git submodule foreach --recursive 'rm notes.txt'") == ["delete vendor/notes.txt"]


def test_a_named_file_is_not_swept(lab):
    lab.bash(UNSAVED_WORK)
    for word, sweep, named in (("src/app.py", None, 1), ("src", "src", 0), ("src/a*", "src/a*", 0)):
        _, discard, write = lab.effects(f"git restore {word}")
        assert (write.sweep, len(discard.named)) == (sweep, named)
