import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.programs import require

LARGE = "x=aaaaaaaa; " + "x=$x$x; " * 17 + "holes={}; " + "holes=$holes$holes; " * 15


@pytest.mark.parametrize(
    ("command", "decision"),
    [
        ("echo $x $x", "pass"),
        ("echo ${x//a/$x}", "pass"),
        ('printf "$x%s" {1..900}', "pass"),
        ("echo $x | xargs -I{} echo $holes", "pass"),
        ("echo $x > f; cat " + "f " * 900 + "> g", "pass"),
        ("echo " + "$x " * 900, "ask"),
        ('list=({1..900}); echo "${list[@]/#/$x}"', "ask"),
        ("list=($x); " + 'list+=("${list[@]}"); ' * 11 + 'echo "${list[*]}"', "ask"),
    ],
    ids=lambda text: text[:30],
)
def test_a_short_command_that_stands_for_gigabytes_is_not_spelled_out(lab, command, decision):
    assert lab.decide(LARGE + command) == decision


def test_a_seeded_run_finds_nothing(request):
    require("bwrap")
    rounds = 30_000 if request.config.getoption("--long") else 400
    command = [sys.executable, "-m", "benchmarks.fuzz", "--seed=1", f"--rounds={rounds}"]
    done = subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert f"0 kinds of find in {rounds} rounds" in done.stdout
