import pytest

TASKS = """
[tasks]
short = "rm notes.txt"
remove = { run = ["true", "rm"] }
inside = { run = "rm config.txt", dir = "{{config_root}}/docs" }
all = { depends = ["short", "inside"] }
loop = { depends = ["loop"] }
"""


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("mise run short", {"notes.txt"}),
        ("cd src; mise short", {"notes.txt"}),
        ("mise run --dry-run short", set()),
        ("mise run remove -- README.md", {"README.md"}),
        ("mise run all", {"notes.txt", "docs/config.txt"}),
        ("mise run short ::: inside", {"notes.txt", "docs/config.txt"}),
        ("mise run tidy:readme", {"README.md"}),
        ("mise run loop", set()),
        ("mise exec node@22 -- rm notes.txt", {"notes.txt"}),
        ("mise x -c 'rm notes.txt'", {"notes.txt"}),
        ("mise tasks ls", set()),
        ("mise run -c short", {"notes.txt"}),
        ("mise run --timeout 5s short", {"notes.txt"}),
        ("mise use node@22", {"mise.toml"}),
        ("mise use -g node@22", set()),
        ("mise fmt", {"mise.toml"}),
        ("mise fmt --check", set()),
    ],
)
def test_changes(lab, command, expected):
    lab.write("mise.toml", TASKS)
    lab.write("mise-tasks/tidy/readme", "#!/bin/sh\nrm README.md\n")
    assert lab.changed(command) == expected


def test_a_task_that_is_not_found_is_unknown(lab):
    assert not lab.is_understood("mise run test")
