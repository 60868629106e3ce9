"""The project has the submodule lib, which has the submodule lib/inner."""

NESTED = """
git config --global protocol.file.allow always
git clone -q . ~/lib
(cd ~/lib && git submodule -q add ~/project inner && git -c user.name=A -c user.email=a@b.invalid commit -qm inner)
git submodule -q add ~/lib lib && git submodule -q update --init --recursive && git commit -qm lib
"""
# Each loses the changes in lib/inner, and its twin leaves them.
PAIRS = [
    ("git submodule foreach --recursive 'git reset --hard'", "git submodule foreach 'git reset --hard'"),
    ("git submodule foreach --recursive git clean -fdx", "git submodule foreach --recursive git clean -ndx"),
    ("git submodule update --init --recursive --force", "git submodule update --init --recursive"),
    ("git -C lib submodule update -f inner", "git submodule update -f"),
    ("git submodule deinit -f lib", "git submodule deinit lib"),
    ("git reset --hard --recurse-submodules", "git reset --hard"),
    ("git restore --recurse-submodules .", "git restore --recurse-submodules docs"),
    ("git checkout --recurse-submodules -- lib", "git checkout -- lib"),
    ("git -c submodule.recurse=true checkout -f", "git -c submodule.recurse=true checkout -f --no-recurse-submodules"),
    (
        "git submodule foreach git stash -u; git submodule update -f --recursive",
        "git submodule foreach --recursive git stash -u; git submodule update -f --recursive",
    ),
]


def test_it_asks_only_where_a_submodule_would_lose_work(lab):
    lab.bash(NESTED)
    assert [command for command, _ in PAIRS if lab.decide(command) != "pass"] == []
    lab.bash("echo more >> lib/inner/notes.txt; echo draft > lib/inner/draft.md")
    assert [command for command, _ in PAIRS if lab.decide(command) != "ask"] == []
    assert [twin for _, twin in PAIRS if lab.decide(twin) != "pass"] == []
