"""A slip of the user's gets an answer that names it."""

import pytest


@pytest.mark.parametrize(
    ("command", "status", "answer"),
    [
        ("stauts", 2, "Did you mean 'status'?"),
        ("install --client cursor", 2, "Use `--client claude`."),
        ("explain git clean -fd", 2, "hookd explain 'git clean -fd'"),
        ("undo src/app.py", 1, "'src/app.py' is no ID."),
        ("report --session typo --html page.html", 1, "nothing is recorded for a session 'typo'"),
        ("log --rule frozn", 0, "match those options."),
        ("status", 3, "hookd is not installed"),
        ("freeze src", 0, "hookd is not installed"),
    ],
)
def test_the_answer(lab, command, status, answer):
    done = lab.run(*command.split(), check=False)
    assert done.returncode == status
    assert answer in done.stdout + done.stderr


def test_the_log_names_a_command_that_is_about_the_whole_project(lab, served):
    lab.write("unsaved.txt", "work")
    lab.begin("git clean -fd")
    rows = lab.run("log", "--rule", "destructive").stdout.splitlines()
    assert rows[1].endswith("  git clean -fd")
