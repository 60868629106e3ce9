import json

import pytest

from tests.support.programs import require

SCRIPTS = {
    "test": "jest",
    "clean": "rm -f notes.txt",
    "remove": "rm -f",
    "prebump": "echo x > README.md",
    "bump": "true",
    "postbump": "echo x > docs/config.txt",
    "outer": "npm run middle",
    "middle": "npm run inner",
    "inner": "npm run clean",
    "loop": "npm run loop",
}
INSTALLED = {"node_modules/*"}


@pytest.fixture(autouse=True)
def manifests(lab):
    lab.write("package.json", json.dumps({"scripts": SCRIPTS}))
    lab.write("docs/package.json", json.dumps({"scripts": {"clean": "rm config.txt"}}))


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("npm run clean", {"notes.txt"}),
        ("cd src && npm run -s clean", {"notes.txt"}),
        ("npm run remove -- README.md", {"README.md"}),
        ("npm run bump", {"README.md", "docs/config.txt"}),
        ("npm run bump --ignore-scripts", set()),
        ("npm run clean --prefix docs", {"docs/config.txt"}),
        ("npm run outer", {"notes.txt"}),
        ("npm exec -c 'rm notes.txt'", {"notes.txt"}),
    ],
)
def test_predictions_match_real_npm(lab, command, expected):
    assert lab.changed(command) == expected
    require("bwrap", "npm")
    before = lab.snapshot()
    lab.run_jailed(command)
    assert {name for name, _ in before.items() ^ lab.snapshot().items()} == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("pnpm clean", {"notes.txt"}),
        ("pnpm -C docs run clean", {"docs/config.txt"}),
        ("yarn --cwd docs clean", {"docs/config.txt"}),
        ("bun run remove README.md", {"README.md"}),
        ("run-s 'cl*' test", {"notes.txt"}),
        ("concurrently -n a,b npm:clean 'rm README.md'", {"notes.txt", "README.md"}),
        ("yarn prettier -w README.md", {"README.md"}),
        ("pnpm exec prettier -w README.md", {"README.md"}),
        ("pnpm dlx prettier@3 -w README.md", {"README.md"}),
        ("npm exec --yes -- prettier -w README.md", {"README.md"}),
        ("npx -p prettier prettier -c README.md", set()),
        ("npx rimraf docs 'src/**/*.py'", {"docs/", "src/app.py"}),
        ("npx shx rm notes.txt", {"notes.txt"}),
        ("bun -e \"require('fs').unlinkSync('notes.txt')\"", {"notes.txt"}),
        ("npm install", INSTALLED),
        ("npm ci", INSTALLED),
        ("yarn", INSTALLED),
        ("pnpm install --frozen-lockfile", INSTALLED),
        ("npm i -D left", {"package.json", "package-lock.json", *INSTALLED}),
        ("npm i --no-save left", INSTALLED),
        ("npm update", {"package-lock.json", *INSTALLED}),
        ("pnpm remove left", {"package.json", "pnpm-lock.yaml", *INSTALLED}),
        ("npm i -g left", set()),
        ("npm i left --dry-run", set()),
        ("npm pkg set a=1", {"package.json"}),
        ("npm pkg get a", set()),
        ("npm install --install-strategy nested", INSTALLED),
        ("pnpm install --store-dir /tmp/store", INSTALLED),
        ("pnpm --workspace-concurrency 1 clean", {"notes.txt"}),
        ("bun -r ./setup.js run clean", {"notes.txt"}),
        ("bun add -d left", {"package.json", "bun.lock", *INSTALLED}),
        ("concurrently --teardown 'rm notes.txt' true", {"notes.txt"}),
        ("node --disable-warning X -e \"require('fs').unlinkSync('notes.txt')\"", {"notes.txt"}),
    ],
)
def test_changes(lab, command, expected):
    assert lab.changed(command) == expected


@pytest.mark.parametrize(
    "command",
    ["npm test -- protected/config.txt", "npm run missing", "npm run loop", "pnpm -r clean", "bun test protected"],
)
def test_what_cannot_be_predicted_passes_as_unknown(lab, command):
    assert lab.decide(command) == "pass"
    assert not lab.is_understood(command)


@pytest.mark.parametrize("text", ["{", "[]", '{"scripts": []}', '{"scripts": {"clean": 1}}'])
def test_a_faulty_manifest_is_unknown(lab, text):
    lab.write("package.json", text)
    assert not lab.is_understood("npm run clean")
