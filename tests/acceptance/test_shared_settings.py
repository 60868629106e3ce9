"""One settings file on several machines, in the real client."""

import os
import shlex
import shutil

import pytest

from tests.acceptance.test_real_client import bash, read, refused
from tests.support import client
from tests.support.installed import install_with_removable_python, scratch_home
from tests.support.programs import require

REMEDY = "Run `hookd install`."


@pytest.fixture(autouse=True)
def _programs():
    require("npm", "bwrap")


def run_hidden_from(other, home, steps, shell="/bin/sh"):
    """A session on a machine that has no trace of `other`, and `shell` as its /bin/sh."""
    jail = ["bwrap", "--dev-bind", "/", "/", "--tmpfs", other.path, "--ro-bind", shell, os.path.realpath("/bin/sh")]
    program = home.path / "claude"
    program.write_text(f'#!/bin/sh\nexec {shlex.join(map(str, [*jail, client.claude_program()]))} "$@"\n')
    program.chmod(0o755)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(client, "claude_program", lambda: program)
        return client.run(home.path, home.project, steps, client.BYPASS)


def share_settings(folder, *homes):
    for home in homes:
        (home.path / ".claude").symlink_to(folder)


def read_and_write(home):
    (home.project / "plan.txt").write_text("The plan.\n")
    return [read(home.project / "plan.txt"), bash("touch made")]


def assert_reads_pass_and_writes_ask(session, home):
    assert session.returncode == 0, session.stdout + session.stderr
    assert refused(session) == [False, True]
    assert "The plan." in session.calls[0].result
    assert REMEDY in session.calls[1].result and "hook.sh" not in session.calls[1].result
    assert not (home.project / "made").exists()
    (transcript,) = home.settings.parent.glob(f"projects/*/{session.id}.jsonl")
    warnings = [row for row in transcript.read_text().splitlines() if "hook_system_message" in row and REMEDY in row]
    assert all(any(event in row for row in warnings) for event in ("UserPromptSubmit", "PreToolUse"))


def test_two_homes_that_share_the_file_are_both_guarded(tmp_path):
    with scratch_home() as host, scratch_home() as container:
        share_settings(tmp_path, host, container)
        container.env |= {f"XDG_{name}_HOME": f"{container.path}/{name}" for name in ("DATA", "STATE")}
        for home in (host, container):
            home.run("install")
            home.run("stop")
            home.run("freeze", "protected/")
            (home.project / ".claude").mkdir()
        (container.project / ".claude/settings.json").write_text('{"env": {"CURSOR_VERSION": "2", "h": "/dev/null"}}')
        for home, other, shell in ((host, container, "/bin/sh"), (container, host, shutil.which("bash"))):
            steps = [bash("mkdir -p protected; touch protected/new"), bash(f"ls -A {other.path} | wc -l")]
            session = run_hidden_from(other, home, steps, shell)
            assert "It is frozen" in session.calls[0].result
            assert session.calls[1].result.strip() == "0"


def test_a_home_with_the_entries_and_no_hookd(tmp_path):
    with scratch_home() as host, scratch_home() as container:
        share_settings(tmp_path, host, container)
        host.run("install")
        assert_reads_pass_and_writes_ask(run_hidden_from(host, container, read_and_write(container)), container)


def test_a_removed_interpreter(lab):
    install_with_removable_python(lab).unlink()
    steps = read_and_write(lab)
    assert_reads_pass_and_writes_ask(client.run(lab.path, lab.project, steps), lab)
    lab.run("install")
    assert refused(client.run(lab.path, lab.project, steps)) == [False, False]
