import pytest


@pytest.mark.parametrize(
    "runner",
    [
        "uv run --with x -p 3.12",
        "uv run -n",
        "uv run -C a=b --no-extra docs --index-strategy first-index",
        "uvx -c limits.txt --reinstall",
        "uv tool run --from black",
        "uvx",
        "pipx run --spec black==24",
        "poetry run",
        "pdm run",
        "pipenv run",
        "hatch run",
        "conda run -n base",
        "bundle exec",
    ],
)
def test_a_runner_passes_its_command_on(lab, runner):
    assert lab.changes(f"{runner} black src/app.py") == ["edit src/app.py"]
    assert lab.changes(f"{runner} black --check src/app.py") == []


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("uv run scripts/bump.py", {"protected/config.txt"}),
        ("uv run scripts/show.py", set()),
        ("uv run --directory docs rm config.txt", {"docs/config.txt"}),
        ("uv add --dev x", {"pyproject.toml", "uv.lock", ".venv/*"}),
        ("uv sync", {".venv/*"}),
        ("uv lock", {"uv.lock"}),
        ("uv lock --check", set()),
        ("uv pip compile in.txt -o notes.txt", {"notes.txt"}),
        ("poetry update", {"poetry.lock"}),
        ("pip install -r protected/config.txt", set()),
        ("pip3 install -t docs x", {"docs/*"}),
        ("pip install --pre -t docs x", {"docs/*"}),
        ("poetry -C docs run rm config.txt", {"docs/config.txt"}),
    ],
)
def test_changes(lab, command, expected):
    lab.write("pyproject.toml")
    assert lab.changed(command) == expected
