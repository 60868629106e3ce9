import sys
from pathlib import Path

import pytest

from hookd.shell.programs import formatters
from tests.support.programs import require

PYTHON = {"src/app.py", "scripts/bump.py", "scripts/show.py"}
STYLES = {"src/styles/site.css", "src/styles/tokens.css"}
JSON = {"docs/gen/api.json", "protected/gen/api.json"}


@pytest.mark.parametrize(
    ("writing", "checking"),
    [
        ("prettier --write", "prettier --check"),
        ("npx -y prettier@3 -w", "npx prettier -l"),
        ("eslint --fix", "eslint --fix-dry-run"),
        ("oxlint --fix", "oxlint"),
        ("stylelint --fix", "stylelint"),
        ("npx markdownlint-cli -f", "markdownlint"),
        ("bunx @biomejs/biome check --write", "biome ci"),
        ("biome format --write", "biome format"),
        ("dprint fmt", "dprint check"),
        ("ruff check --fix", "ruff check --fix --diff"),
        ("uvx ruff@0.6 -q format", "uv run ruff format --check"),
        ("black -l 100", "black --diff"),
        ("isort", "isort --check-only"),
        ("autopep8 -i", "autopep8 -d"),
        ("yapf --in-place", "yapf"),
        ("autoflake -i", "autoflake --check"),
        ("pyupgrade --py311-plus", "pyupgrade --help"),
        ("gofmt -s -w", "gofmt -l"),
        ("goimports -w", "goimports -w=false"),
        ("go run mvdan.cc/gofumpt@latest -w", "go run mvdan.cc/gofumpt@latest -d"),
        ("golangci-lint run --fix", "golangci-lint run --new"),
        ("golangci-lint fmt", "golangci-lint fmt --diff"),
        ("rustfmt", "rustfmt --emit stdout"),
        ("clang-format -i", "clang-format -i --dry-run"),
        ("shfmt -i 2 -w", "shfmt -i 2 -d"),
        ("bundle exec rubocop -A", "rubocop"),
        ("terraform fmt", "terraform fmt -check"),
        ("tofu fmt -diff", "tofu fmt -write=false"),
        ("taplo fmt", "taplo fmt --check"),
        ("stylua", "stylua --check"),
        ("codespell -w", "codespell"),
        ("typos -w", "typos --diff"),
    ],
)
def test_only_a_writing_mode_changes_the_file(lab, writing, checking):
    assert lab.changes(f"{writing} protected/config.txt") == ["edit protected/config.txt"]
    assert lab.decide(f"{checking} protected/config.txt") == "pass"


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("prettier --write src", STYLES),
        ("prettier --write 'src/**/*.{css,ts}'", STYLES),
        ("prettier --write src '!**/tokens.css'", {"src/styles/site.css"}),
        ("prettier --write build/out.js", set()),
        ("prettier --write", set()),
        ("eslint --fix", {"build/out.js"}),
        ("eslint -o notes.txt src", {"notes.txt"}),
        ("ruff format", PYTHON),
        ("ruff format --exclude scripts", {"src/app.py"}),
        ("ruff format - < src/app.py", set()),
        ("black --extend-exclude '^/scripts/' .", {"src/app.py"}),
        ("autopep8 -i src", set()),
        ("autopep8 -ir src", {"src/app.py"}),
        ("codespell -w docs", {"docs/config.txt", "docs/gen/api.json"}),
        ("biome format --write --semicolons as-needed", {"README.md", "build/out.js", *JSON, *STYLES}),
        ("biome format --write --stdin-file-path a.js", set()),
        ("prettier --write --quote-props consistent src", STYLES),
        ("prettier --write --no-semi src", STYLES),
        ("ruff format --preview missing.py", {"missing.py"}),
        ("oxfmt --init", set()),
        ("echo tokens.css > skip; stylelint --fix -i skip src", {"skip", "src/styles/site.css"}),
        ('black "$(unheard-of)"', {"*"}),
    ],
)
def test_which_files_are_taken(lab, command, expected):
    assert lab.changed(command) == expected


@pytest.mark.parametrize(("command", "unhiding"), [("codespell -w", "-H"), ("typos -w", "--hidden")])
def test_spell_checkers_pass_over_hidden_files_unless_told(lab, command, unhiding):
    assert ".hookd.toml" not in lab.changed(command)
    assert ".hookd.toml" in lab.changed(f"{command} {unhiding}")


def test_an_ignore_file_keeps_prettier_from_frozen_files(lab):
    assert lab.decide("prettier --write .") == "deny"
    lab.write(".prettierignore", "# generated\nprotected/\ntokens.css\n")
    assert lab.decide("prettier --write . protected/gen/api.json") == "pass"
    assert lab.decide("prettier --write --ignore-path .gitignore .") == "deny"


def test_too_many_files_are_something_below_the_folder(lab, monkeypatch):
    lab.bash("touch src/a.go src/b.go")
    assert lab.changed("gofmt -w src") == {"src/a.go", "src/b.go"}
    monkeypatch.setattr(formatters, "MAX_LISTED_FILES", 1)
    assert lab.changes("gofmt -w src") == ["unknown edit src/*.go"]


def test_files_from_a_folder_are_swept_and_only_possibly_changed(lab):
    (effect,) = [effect for effect in lab.effects("black src") if getattr(effect, "changes", False)]
    assert (effect.sweep, effect.certain) == ("src", False)


@pytest.mark.parametrize(
    ("settings", "arguments"),
    [
        ("", "format"),
        ("", "format --check"),
        ("", "format --color never"),
        ("", "check --select F401 --extend-fixable F401 --fix"),
        ("", "check --select F401 --fix --show-files"),
        ("", "check --select F401 --add-noqa"),
        ("", "check --fix --select F401 protected"),
        ("", "format --exclude protected"),
        ("fix = true", "check --select F401"),
        ("extend-exclude = ['protected']", "format ."),
        ("extend-exclude = ['protected']", "format protected/a.py"),
        ("extend-exclude = ['protected']", "format --force-exclude protected/a.py"),
        ("format.exclude = ['protected/*.py']", "format"),
        ("format.exclude = ['protected/*.py']", "check --select F401 --fix"),
    ],
)
def test_predictions_match_real_ruff(lab, settings, arguments):
    require("bwrap")
    lab.write("pyproject.toml", f"[tool.ruff]\n{settings}\n")
    for name in (*PYTHON, "protected/a.py", "build/b.py"):
        lab.write(name, "import os\nx=1\n")
    command = f"{Path(sys.executable).with_name('ruff')} {arguments} --no-cache"
    predicted, before = lab.changed(command), lab.snapshot()
    lab.run_jailed(command)
    assert predicted == {name for name, _ in before.items() ^ lab.snapshot().items()}
