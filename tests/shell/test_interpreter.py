import pytest

from hookd.model.effects import FileEffect, Run
from hookd.shell.syntax import LimitExceeded


@pytest.mark.parametrize(
    ("command", "changed"),
    [
        # Folders
        ("cd docs && touch a", "docs/a"),
        ("(cd docs); touch a", "a"),
        ("cd docs | cat; touch a", "a"),
        ("cd missing; touch a", "missing/a a"),
        ("cd missing || exit; touch a", "missing/a"),
        ("mkdir new && cd new; touch a", "new/ new/a"),
        ("mystery && cd docs; touch a", "docs/a a"),
        ("mystery && cd docs && touch a", "docs/a"),
        ('cd "$(mystery)"; touch a', "*/a"),
        ("CDPATH=:src cd styles && touch a", "src/styles/a"),
        ("cd docs; touch /proc/self/cwd/a", "docs/a"),
        # Branches, and code that cannot run
        ("if mystery; then f=a; elif other; then f=b; else f=c; fi; touch $f", "a b c"),
        ("if true; then f=a; else f=b; touch c; fi; touch $f", "a c"),
        ("case $(mystery) in x) f=a;; *) f=b;; esac; touch $f", "a b"),
        ("false && touch a", "a"),
        ("false && cd docs && touch a", "docs/a"),
        ("true || touch a", "a"),
        ("exit; touch a", "a"),
        ("for i in 1; do false && touch a; done", "a"),
        ("while false; do touch a; done", "a"),
        # Loops
        ("for f in a b; do touch $f; done", "a b"),
        ("for f in a b; do [[ $f == a* ]] && continue; touch $f; done", "b"),
        ("for f in a.c abc; do [[ $f =~ ^a'.'c$ ]] || touch $f; done", "abc"),
        ("for f in a b; do case $f in a) ;; *) touch $f;; esac; done", "b"),
        ("for f in a b; do touch $f; break; done", "a"),
        ("printf 'a\\nb\\n' | while read f; do touch $f; done", "a b"),
        ("true | while read f; do rm -r docs/$f; done", ""),
        ("mystery | while read f; do touch docs/$f; done", "docs/*"),
        ("f=a; while mystery; do touch docs/$f; f=b; done", "docs/a docs/*"),
        ("for ((i = 0; i < 3; i++)); do touch docs/$i; done", "docs/*"),
        # Functions, aliases, traps and other shells
        ("f() { touch $1; }; f a; f b", "a b"),
        ("f() { touch a; }", ""),
        ("rm() { :; }; rm notes.txt; command rm README.md", "README.md"),
        ("f() { f | f & }; f; touch a", "a"),
        ("alias t='touch a'\nt b", "a b"),
        ("trap 'touch $f' EXIT; f=a", "a"),
        ("eval 'cd docs'; touch a", "docs/a"),
        ("export f=a; g=b bash -c 'touch $f $g $1' sh c", "a b c"),
        ("set -a; f=a; bash -c 'touch $f'", "a"),
        ("bash -c 'cd docs'; touch a", "a"),
        ("echo 'cd docs' > s; . ./s; touch a", "s docs/a"),
        ("echo 'touch a' | sh", "a"),
        ("./scripts/recolour.sh notes.txt", "notes.txt"),
        ("echo 'sh s; touch a' > s; sh s", "s a"),
        # Substitutions run wherever they stand
        ('echo "$(touch a)" `touch b` ${x:-$(touch c)} <(touch d) $(($(touch e)))', "a b c d e"),
        ("cat <<E\n$(touch a)\nE\ncat <<'E'\n$(touch b)\nE", "a"),
        ("[[ -n $(touch a) ]]; case $(touch b) in *) ;; esac", "a b"),
        # Redirections
        ("ls > a 2> b &> c >> d 3<> notes.txt >& e", "a b c d notes.txt e"),
        ("ls > /dev/null 2>&1 >&2 2>&- < notes.txt > /dev/stderr", ""),
        ("{ ls; } > a; exec > b", "a b"),
        ("ls > docs", ""),
        # Earlier parts of the same command
        ("ln -s docs d; touch d/a", "d docs/a"),
        ("ln notes.txt twin; echo x >> twin", "twin notes.txt"),
        ("rm shortcuts/free.txt; echo x > shortcuts/free.txt", "shortcuts/free.txt"),
        ("false && rm shortcuts/free.txt; echo x > shortcuts/free.txt", "shortcuts/free.txt docs/config.txt"),
        ("git archive --prefix=x/ HEAD docs/gen | tar x", "x/docs/gen/api.json"),
        ("echo x > link/a; ln -s docs link; touch link/b", "link/a link docs/b"),
        ("git rm -rq docs/gen; cp notes.txt docs/gen", "docs/gen/api.json docs/gen"),
        ("sh -c 'ls > not*'", "notes.txt not*"),
        (
            "ln -sf ../notes.txt docs/config.txt; git apply assets/docs.patch; : > docs/config.txt",
            "docs/config.txt notes.txt",
        ),
        ("PYTHONPATH=scripts python3 -c 'import bump'", "protected/config.txt"),
        ("python3 -c \"import os; os.path.islink('notes.txt') and os.remove('notes.txt')\"", ""),
        # A variable that nothing set is both empty and unknown
        ('rm -r "docs/$UNSET"', "docs/* docs/"),
        ('rm -r "docs/${UNSET:?}"', "docs/*"),
        ('set -u; rm -r "docs/$UNSET"', "docs/*"),
        ('[ -n "$UNSET" ] && rm -r "docs/$UNSET"', "docs/*"),
        ('touch "${TMPDIR:-docs}/a"', "docs/a"),
        # A faulty line does not undo the ones before it
        ("touch a\n)", "a"),
    ],
)
def test_changed_paths(lab, command, changed):
    assert lab.changed(command) == set(changed.split())


@pytest.mark.parametrize(
    ("command", "changes"),
    [
        ("[ -f notes.txt ] || cp README.md notes.txt", ["create notes.txt"]),
        ("if [[ ! -e notes.txt ]]; then : > notes.txt; fi; : >> notes.txt", ["create notes.txt", "append notes.txt"]),
        ("if [ -f notes.txt ]; then :; else : > README.md; fi", ["overwrite README.md"]),
        ("[ -d docs ] || : > README.md", ["overwrite README.md"]),
    ],
)
def test_the_branch_for_a_missing_file_counts_but_does_not_overwrite_it(lab, command, changes):
    assert lab.changes(command) == changes


def file_effects(lab, command):
    return [effect for effect in lab.effects(command) if isinstance(effect, FileEffect)]


@pytest.mark.parametrize(
    ("command", "certain"),
    [
        ("touch a", True),
        ("mystery; touch a", True),
        ("cd docs && touch a", True),
        ("mystery && touch a", False),
        ("if mystery; then touch a; fi", False),
        ("mystery || exit; touch a", False),
    ],
)
def test_certainty(lab, command, certain):
    assert [effect.certain for effect in file_effects(lab, command)] == [certain]


@pytest.mark.parametrize(
    ("command", "content"),
    [
        ("x=1; cat > a <<E\nv=$x\nE", "v=1\n"),
        ("{ echo one; printf two; } >> notes.txt", "one\ntwo"),
        ("echo one | tee a", "one\n"),
        (": > a", ""),
        ("mystery > a", None),
        ("echo $(mystery) > a", None),
    ],
)
def test_a_write_carries_its_content_where_that_is_known(lab, command, content):
    assert [effect.content for effect in file_effects(lab, command)] == [content]


@pytest.mark.parametrize(
    ("command", "sweep"),
    [("rm notes.txt", None), ("rm *.txt", "*.txt"), ('for f in *.txt; do rm "./$f"; done', "*.txt")],
)
def test_a_sweep_is_told_from_a_named_file(lab, command, sweep):
    assert [effect.sweep for effect in file_effects(lab, command)] == [sweep]


def test_a_run_has_its_folder_its_input_and_what_feeds_it(lab):
    run = [effect for effect in lab.effects("cd docs; echo hi | cat | mystery -x") if isinstance(effect, Run)][-1]
    assert (run.arguments, run.folder) == (("mystery", "-x"), f"{lab.project}/docs")
    assert (run.input, run.fed_by) == ("hi\n", ("echo", "cat"))


def test_many_branches_stay_bounded_and_lose_no_write(lab):
    branches = "; ".join(f"mystery && v{number}=x" for number in range(60))
    assert "docs/*" in lab.changed(f"f=a; {branches}; mystery && f=b; touch docs/$v59")


@pytest.mark.parametrize(
    "command", ["x='eval $x'; eval $x", "env " * 500, "ssh host " * 500], ids=["eval", "env", "ssh"]
)
def test_endless_nesting_is_refused(lab, command):
    with pytest.raises(LimitExceeded):
        lab.effects(command)


def test_nesting_up_to_the_limit_is_followed(lab):
    assert lab.changed("if a && b; then c; " * 99 + "touch x" + "; fi" * 99) == {"x"}
