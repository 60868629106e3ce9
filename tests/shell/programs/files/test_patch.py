import pytest

from hookd.host.budget import Budget
from hookd.shell.programs.files.diffs import read_diffs
from tests.support.programs import require

SETUP = """
git mv docs/gen/api.json docs/gen/new.json; git rm -q notes.txt; chmod +x docs/config.txt; echo é > é.txt
git add -A; git diff --cached > build/mixed.patch; git reset -q --hard
echo other > build/other; cp notes.txt build/same
diff -c notes.txt build/other > build/context.patch || diff notes.txt build/other > build/normal.patch || true
cp -r docs build/a; cp -r docs build/b; rm build/b/config.txt; echo x > build/b/added.txt
cd build; diff -ruN a b > tree.patch || sed 's/^/    /' ../assets/docs.patch > indented.patch
"""
HEREDOC = "--- a/README.md\n+++ b/README.md\n@@ -1 +1 @@\n-# Lab\n+# New\nEOF"
COMMANDS = [
    "patch -p1 < assets/protected.patch",
    "patch -p1 -i assets/docs.patch",
    "patch --strip=1 --dry-run -i assets/docs.patch",
    "patch -d protected < assets/protected.patch",
    "patch -d docs -p2 -i ../assets/docs.patch",
    "patch -p0 < assets/protected.patch",
    "cat assets/docs.patch | patch -bp1",
    "patch -b -z .old -p1 < assets/docs.patch",
    "patch -b -B build/ -p1 < assets/docs.patch",
    "patch protected/config.txt assets/protected.patch",
    "patch -o out.txt protected/config.txt assets/protected.patch",
    "patch -o - protected/config.txt assets/protected.patch",
    "patch -p1 < build/mixed.patch",
    "patch -p0 < build/context.patch",
    "patch notes.txt < build/normal.patch",
    "patch -d docs -p1 < build/tree.patch",
    "patch -p1 < build/indented.patch",
    "git diff HEAD~1 HEAD -- docs | patch -R -p1",
    "git diff HEAD~1 HEAD -- assets | patch -R -p1 --dry-run",
    f"patch -p1 <<'EOF'\n{HEREDOC}",
]


@pytest.mark.parametrize("command", COMMANDS)
def test_patch_changes_what_is_predicted(lab, command):
    require("bwrap", "patch")
    lab.bash(SETUP)
    predicted, before = {name for name in lab.changed(command) if not name.endswith("/")}, lab.snapshot()
    lab.run_jailed(command)
    after = lab.snapshot()
    really = {name for name in before | after if before.get(name) != after.get(name)}
    assert predicted == {name for name in really if not name.endswith(".rej")}


def test_an_unknown_patch_may_change_anything_below(lab):
    assert lab.changes("mystery | patch -d docs -p1") == ["unknown overwrite docs/*"]
    assert lab.changes("mystery | patch notes.txt") == ["edit notes.txt"]


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("--- a\n+++ b\n@@ -1 +1 @@\n--- c\n+++ d\n", [("a", "b")]),
        ("--- a\n+++ b\n@@ -1 +1 @@\n-x\n+y\n--- c\n+++ d\n", [("a", "b"), ("c", "d")]),
        ("--- a b\t2020-01-01\r\n+++ /dev/null\r\n", [("a b", None)]),
        ('diff --git "a/\\303\\251" "b/\\303\\251"\nold mode 100644\nnew mode 100755\n', [("a/é", "b/é")]),
        ("diff --git a/x b/x\nnew file mode 100644\nGIT binary patch\n", [(None, "b/x")]),
        ("diff --git a/x y b/z\nrename from x y\nrename to z\n", [("a/x y", "b/z")]),
        ("Index: x\n1c1\n< a\n---\n> b\n", [("x", "x")]),
        ("no diff here\n---\n", []),
    ],
)
def test_names_in_a_diff(text, names):
    assert [(diff.old, diff.new) for diff in read_diffs(text, Budget(10))] == names
