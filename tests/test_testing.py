import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from hookd.testing import Project
from tests.support.installed import user_env

ROOT = Path(__file__).parents[1]


def test_a_new_policy_with_its_test_is_under_40_lines_and_needs_no_other_file(tmp_path):
    files = [ROOT / "examples/plugin" / name for name in ("no_print.py", "test_no_print.py")]
    assert sum(len(file.read_text().splitlines()) for file in files) < 40
    for file in files:
        shutil.copy(file, tmp_path)
        assert file.read_text() in (ROOT / "docs/writing-a-policy.md").read_text()
    script = "import sys, test_no_print as t; t.test_a_new_print_is_stopped(); assert 'pytest' not in sys.modules"
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path, env=user_env(tmp_path), check=True)


def test_a_call_is_judged_before_and_after_and_a_stopped_one_changes_nothing():
    with Project('[frozen]\npaths = ["a"]\n[file-size]\nmax-lines = 1', files={"a": "1\n"}) as project:
        assert project.edit("a", "1", "2").decision == "deny"
        assert (project.path / "a").read_text() == "1\n"
        assert [finding.rule for finding in project.write("b.py", "x\ny\n").after] == ["file-size"]
        assert [finding.rule for finding in project.bash("make", leaves={"a": None}).after] == ["frozen", "journal"]
        assert project.bash("touch ran").decision == "pass" and not (project.path / "ran").exists()
        assert "frozen" in project.event("SessionStart").contexts[0]
    assert not project.home.exists()


@pytest.mark.parametrize(
    ("options", "cause"), [({"profile": "[frozn]"}, "did you mean"), ({"files": {"../../a": ""}}, "outside")]
)
def test_a_mistake_in_the_setup_raises(options, cause):
    with pytest.raises(ValueError, match=cause):
        Project(**options)
