import pytest

DIVERGE = "git checkout -qb other; echo a > notes.txt; git commit -qam a; git checkout -q main; "
DIVERGE += "echo b > notes.txt; git commit -qam b; "


@pytest.mark.parametrize(
    ("setup", "expected"),
    [
        ("git branch twin; git branch -qu twin; touch README.md build/new.js", ""),
        ("echo x >> notes.txt; touch 'a b.txt' docs/new", "There is uncommitted work in notes.txt and a b.txt"),
        (DIVERGE + "git merge other || true", "A merge is unfinished. Unresolved conflicts in notes.txt"),
        (
            DIVERGE + "git branch -qu other",
            "The branch is 1 commit ahead of and 1 commit behind other, as of the last fetch",
        ),
        ("seq 401 > a.py; seq 500 > b.py; git add .; git commit -qm x", "Over 400 lines: b.py (500) and a.py (401)"),
        ("seq 400 > a.py; seq 500 | tee uv.lock CHANGELOG.md a.pb.go docs/b.py; git add .; git commit -qm x", ""),
    ],
)
def test_what_is_said(lab, setup, expected):
    lab.write(".hookd.toml", '[health]\nexclude = ["docs/"]\n')
    lab.bash(f"git commit -qam health; {setup}")
    assert "".join(lab.contexts(lab.event("SessionStart"))) == (expected and f"health: {expected}.")
    assert lab.contexts(lab.event("SessionStart", source="compact")) == []
