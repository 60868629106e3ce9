"""After `kill -9`, the same undo finishes the job."""

import signal
import subprocess
import sys

import pytest

from tests.support.journals import configure

# The real command, which kills itself before its nth use of one system call in the project.
DYING = """
import os, sys
from hookd.cli.undo import undo

name, left, project = sys.argv[1], int(sys.argv[2]), os.getcwd()
real = getattr(os, name)

def dying(path, *rest, **options):
    global left
    left -= str(path).startswith(project + "/")
    if not left:
        os.kill(os.getpid(), 9)
    return real(path, *rest, **options)

setattr(os, name, dying)
undo(["--session", "night"])
"""
TREE = "find work -printf '%p %m\\n' -type f -exec cksum {} ';' | sort; find . -name '.hookd-undo-*'"


@pytest.mark.parametrize(
    ("name", "count"), [("rename", 2), ("rename", 4), ("rename", 5), ("rename", 6), ("mkdir", 1), ("replace", 1)]
)
def test_the_same_undo_finishes_the_job(lab, request, name, count):
    configure(lab, max_file_mb=1)
    live = request.getfixturevalue("live")
    live.bash("""
        mkdir -p work/folder; cd work; echo 1 > folder/small; echo 2 > file
        for name in a b c; do head -c 1100000 /dev/urandom > $name; done
    """)
    before = live.bash(TREE)
    script = "cd work; mv a t; mv b a; mv t b; mv c d; rm -r folder file; touch folder; mkdir file"
    live.call("./tool", script, session_id="night")
    command = [sys.executable, "-c", DYING, name, str(count)]
    assert subprocess.run(command, cwd=live.project, env=live.env, check=False).returncode == -signal.SIGKILL
    live.run("undo", "--session", "night")
    assert live.bash(TREE) == before
