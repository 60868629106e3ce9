"""What counts as build output. Each case that must stop has a near twin that must pass."""

import pytest

from hookd.analysis.unsaved.build_output import BuildOutput
from hookd.host import files as files_module

HELPERS = """
put() { for file; do mkdir -p "$(dirname "$file")"; echo "content of ${file##*/}" > "$file"; done; }
track() { put "$@"; git add -f "$@"; git commit -qm track; }
ignore() { printf '%s\\n' "$@" >> .git/info/exclude; }
clone() { git clone -q . "$1"; }
commit_in() { git -C "$1" -c user.name=Lab -c user.email=lab@example.invalid commit -qm mine --allow-empty; }
rm -f .env; git rm -q --ignore-unmatch .hookd.toml; git commit -qm defaults --allow-empty
"""

# The folder that is ignored and deleted, what is in and around it, and what then makes it the user's.
TWINS = [
    ("dist", "put dist/a.js dist/.env.example", "put dist/.env.production"),
    ("dist", "put dist/uploads/uploads.service.js", "put dist/uploads/scan.pdf"),
    ("dist", "put dist/model.onnx; track public/model.onnx", "echo tuned >> dist/model.onnx"),
    ("dist", "put dist/a.txt; track dist/.gitkeep", "track dist/release.sh"),
    ("build", "mkdir -p build; echo '-----BEGIN CERTIFICATE-----' > build/ca.pem", "put build/signing.pem"),
    ("build", "put build/_deps/tls-src/test/server.key", "put build/run/3/last.ckpt"),
    ("build", "put build/data/base/1", "put build/data/PG_VERSION"),
    ("target", "put target/classes/test.jks; track src/main/resources/test.jks", "put target/release.jks"),
    ("target", "put target/debug/{.fingerprint/a,build/ssl/out/key.pem}", "put target/debug/app.sqlite"),
    ("node_modules", "put node_modules/a/{.env,test/key.pem,geo.db}", "put node_modules/.env"),
    ("node_modules", "clone node_modules/@me/fork", "commit_in node_modules/@me/fork"),
    (".venv", "put .venv/lib/site-packages/{a.pth,b/proj.db}; clone .venv/src/a", "put .venv/src/a/idea.py"),
    ("py311", "put py311/{pyvenv.cfg,lib/a.py}", "rm py311/pyvenv.cfg"),
    ("env", "put env/{bin/activate,lib/a.py}", "rm -r env/bin"),
    ("vendor", "track go.mod; put vendor/a.org/b/c/{c.go,testdata/id_rsa}", "git rm -q go.mod"),
    ("vendor", "put vendor/autoload.php; clone vendor/acme/lib", "commit_in vendor/acme/lib"),
    ("vendor", "clone vendor/fork", "commit_in vendor/fork"),
    ("deps", "track mix.exs; clone deps/a; git -C deps/a switch -qd; put deps/a/.fetch", "commit_in deps/a"),
    ("site", "track mkdocs.yml; put site/index.html", "put site/db.sqlite3"),
    ("site", "track mkdocs.yml; put site/index.html", "git rm -q mkdocs.yml"),
    ("public", "track hugo.toml static/uploads/a.jpg; put public/uploads/a.jpg", "put public/uploads/b.jpg"),
    ("public", "track package.json gatsby-config.js; put public/a.png", "git rm -q gatsby-config.js"),
    ("output", "put output/{a.o,run.log}", "put output/best.pt"),
    ("logs", "put logs/app.log{,.1}", "put logs/interview.md"),
    ("lib", "track package.json; put lib/{a.js,a.d.ts}", "put lib/a.ts"),
    ("obj", "track App.csproj; put obj/project.assets.json", "git rm -q App.csproj"),
    ("models", "mkdir models; printf 'd\\206\\0\\0' > models/a.obj", "put models/teapot.obj"),
    ("store", "put store/{CACHEDIR.TAG,blob}", "rm store/CACHEDIR.TAG"),
    (".mypy_cache", "put .mypy_cache/{cache.db,3.12/a.db}", "put .mypy_cache/app.db"),
    (".next", "put .next/standalone/.env", "put .next/.env"),
    ("coverage", "put coverage/{index.html,data.json}", "put coverage/.env.test"),
]


def run(lab, script):
    lab.bash(HELPERS + script)


@pytest.mark.parametrize(("folder", "built", "users"), TWINS)
def test_an_ignored_folder_goes_by_its_evidence(lab, folder, built, users):
    commands = (f"rm -rf {folder}", f"rm -rf {folder}/{{.,}}*", "git clean -ffdx")
    run(lab, f"ignore {folder}/; {built}")
    assert [lab.decide(command) for command in commands] == ["pass"] * 3
    run(lab, users)
    assert [lab.decide(command) for command in commands[::2]] == ["ask"] * 2


@pytest.mark.parametrize("folder", ["apps", "libs", "site", "build", "dist", "node_modules"])
def test_a_folder_with_tracked_files_is_not_build_output(lab, folder):
    run(lab, f"ignore '*.local'; track {folder}/api/k.py; put {folder}/api/{{.env,notes.local}}")
    for name in (".env", "notes.local"):
        verdict = lab.judge(lab.event("PreToolUse", "Bash", {"command": f"echo A= > {folder}/api/{name}"}))
        assert {lab.short(keep.path) for keep in verdict.keeps} == {f"{folder}/api/{name}"}
    assert lab.decide(f"echo A= > {folder}/api/.env") == lab.decide("git clean -fdx") == "ask"


@pytest.mark.parametrize(
    "setup",
    [
        "put .venv/{pyvenv.cfg,lib/a/key.pem}; echo '*' > .venv/.gitignore",
        "ignore 'dist/*'; put dist/{a.txt,assets/b.png}",
        "ignore '*.pyc'; put {a,b,c,d,e}/__pycache__/m.pyc",
        "ignore '*.txt'; put {a,b,c,d,e}/build/m.txt",
    ],
)
def test_a_folder_whose_entries_are_ignored_one_by_one(lab, setup):
    run(lab, setup)
    assert lab.decide("git clean -fdx") == "pass"


@pytest.mark.parametrize(
    ("built", "users"),
    [
        ("src/cache/lru.pyc", "src/cache/lru.py"),
        ("app/package.json app/build/a.txt", "app/build/a.txt"),
        ("app/dist/a.js", "app/dist/plan.md"),
        ("app/node_modules/a/.env", "app/node_modules/.env"),
    ],
)
def test_outside_git(lab, built, users):
    for home, names, expected in (("one", built, "pass"), ("two", users, "ask")):
        paths = [lab.write(f"../{home}/{name}", "x") for name in names.split()]
        assert lab.decide(f"rm -rf {paths[-1].parent}", cwd=str(lab.project.parent / home)) == expected


@pytest.mark.parametrize(("content", "is_copied"), [("v 0 0 1\n", True), ("d\0\0\0", False)])
def test_a_named_model_outside_git_gets_a_copy_and_an_object_file_none(lab, content, is_copied):
    folder = lab.write("../loose/a.obj", content).resolve().parent
    verdict = lab.judge(lab.event("PreToolUse", "Bash", {"command": "rm a.obj"}, cwd=str(folder)))
    assert bool(verdict.keeps) is is_copied


def test_git_clean_takes_a_checkout_only_with_a_second_force(lab):
    run(lab, "ignore vendor/; clone vendor/fork; commit_in vendor/fork")
    assert (lab.decide("git clean -fdx"), lab.decide("git clean -ffdx")) == ("pass", "ask")


def test_the_inside_of_a_package_is_not_searched(lab, monkeypatch):
    run(lab, "put node_modules/{a,@b/c}/lib/deep/index.js")
    host, listed, list_folder = lab.host(), [], files_module.list_folder
    monkeypatch.setattr(
        files_module, "list_folder", lambda path, budget: listed.append(path) or list_folder(path, budget)
    )
    assert list(BuildOutput(host.files).users_paths(f"{lab.project}/node_modules")) == []
    assert [lab.short(folder) for folder in listed] == ["node_modules", "node_modules/@b"]


def test_the_questions_need_only_the_files(lab):
    run(lab, "put build/{app.db,a.txt,node_modules/a/b.db} output/a.csv; clone build/fork")
    output, build = BuildOutput(lab.host().files), f"{lab.project}/build"
    assert output.is_output_folder(build, is_ignored=True)
    assert not output.is_output_folder(f"{lab.project}/output", is_ignored=True)
    names = ("app.db", "a.txt", "node_modules/a/b.db", "fork/notes.txt")
    assert [name for name in names if output.is_users(f"{build}/{name}", build)] == ["app.db", "fork/notes.txt"]
    assert list(output.users_paths(build)) == [f"{build}/app.db", f"{build}/fork"]
