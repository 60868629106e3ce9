"""Asking git about one path finds what asking about the whole checkout does."""

from hookd.analysis.unsaved import finder as survey
from hookd.analysis.zones import Zones
from hookd.host.git import Git

TANGLE = r"""
mkdir -p kept/deep logs/old/deep mixed/in 'odd [1]*' :colon only/logs was-folder
printf '%s\n' 'kept/' 'logs/' '*.tmp' '!mixed/in/wanted.tmp' >> .gitignore
for file in kept/deep/tracked mixed/clean mixed/in/changed 'odd [1]*/a' :colon/a was-file was-folder/a $'caf\xe9'; do
  echo one > "$file"; git add -f -- "./$file"
done
git -c protocol.file.allow=always submodule -q add ./ vendor; git commit -qam tangle
for file in kept/deep/{tracked,loose} logs/{a,old/deep/b} mixed/in/{changed,new,x.tmp,wanted.tmp} only/{a.tmp,logs/b} \
  'odd [1]*/a' :colon/a $'caf\xe9' vendor/notes.txt; do
  echo two >> "$file"
done
rm -r was-file was-folder; mkdir was-file; echo new > was-file/a; echo new > was-folder
echo staged > mixed/staged; git add mixed/staged; git mv mixed/clean mixed/moved; ln -s ../logs mixed/link
ln -s ../vendor logs/link; ln -s vendor vendor-link
git init -q fresh/nested; echo a > fresh/nested/a; echo b > fresh/b; git init -q logs/clone; echo a > logs/clone/a
"""


def files_at(lab, *paths):
    host = lab.host()
    looking = survey.UnsavedFinder(host, Zones(host, str(lab.project)))
    found = [looking.below(str(path), ()) for path in paths]
    assert all(each.is_certain for each in found)
    return [sorted(each.files) for each in found]


def test_each_path_alone(lab, monkeypatch):
    lab.bash(TANGLE)
    paths = [path for path in lab.project.rglob("*") if ".git" not in path.parts]
    alone = {path: files_at(lab, path)[0] for path in paths}
    monkeypatch.setattr(survey, "MAX_SINGLE_PATH_QUERIES", 0)
    assert alone == dict(zip(paths, files_at(lab, *paths), strict=True))
    assert alone[lab.project / "kept"] == [f"{lab.project}/kept/deep/{name}" for name in ("loose", "tracked")]


def test_a_symlink_to_a_repository_holds_none_of_its_history(lab):
    lab.bash("cp -r . ../other; ln -s ../../other build/other")
    lab.bash("ln -s ../../other docs/other; git add docs/other; git commit -qm link")
    assert lab.decide("rm build/*") == lab.decide("rm docs/oth*") == lab.decide("git clean -fx build") == "pass"
    assert lab.decide("rm -rf build/other/.git") != "pass"
    lab.bash("ln -s ../other untracked")
    assert lab.decide("git clean -f") == "ask"


def test_many_paths_cost_a_few_questions(lab, monkeypatch):
    asked, run = [], Git._run
    monkeypatch.setattr(
        Git, "_run", lambda git, folder, name, *rest: asked.append(rest[0]) or run(git, folder, name, *rest)
    )
    files_at(lab, *(lab.write(f"new/{number}") for number in range(20)))
    assert [words[-1] for words in asked if any(word.startswith("--porcelain") for word in words)] == [
        *(f":(literal)new/{number}" for number in range(survey.MAX_SINGLE_PATH_QUERIES)),
        "--ignored=matching",
    ]
