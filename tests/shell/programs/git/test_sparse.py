import pytest

from hookd.model.effects import FileEffect
from tests.support.lab import UNSAVED_WORK
from tests.support.programs import require


@pytest.mark.parametrize(
    ("before", "command"),
    [
        ("true", "git sparse-checkout set docs"),
        ("true", "git sparse-checkout set src/styles docs/gen/"),
        ("true", "git sparse-checkout init"),
        ("true", "git sparse-checkout init --no-cone"),
        ("true", "cd src && git sparse-checkout set styles"),
        ("true", "echo docs | git sparse-checkout set --stdin"),
        ("true", "git sparse-checkout set --no-cone '/*' '!gen/' '!*.css' site.css"),
        ("true", "git sparse-checkout add docs"),
        (UNSAVED_WORK, "git sparse-checkout set docs"),
        ("echo x > docs/.env", "git sparse-checkout set src"),
        ("git sparse-checkout set docs src", "git sparse-checkout set src"),
        ("git sparse-checkout set docs src", "git sparse-checkout init"),
        ("git sparse-checkout set --no-cone '*.txt' '*.json'", "git sparse-checkout set gen"),
    ],
)
def test_the_files_that_go_are_those_that_real_git_removes(lab, before, command):
    require("bwrap")
    lab.bash(f"git update-index -q --refresh; {before}")
    deleted = [lab.short(e.path) for e in lab.effects(command) if isinstance(e, FileEffect) and e.changes]
    files = lab.snapshot().keys()
    lab.run_jailed(command)
    predicted = {file for file in files for path in deleted if f"{file}/".startswith(f"{path}/")}
    assert predicted == files - lab.snapshot().keys()


def test_unsaved_work_is_no_reason_to_stop_it(lab):
    lab.bash(UNSAVED_WORK)
    lab.write(".hookd.toml")
    assert lab.decide("git sparse-checkout set docs") == "pass"
