import pytest

from tests.support.programs import require


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("bash -c 'rm notes.txt'", {"notes.txt"}),
        ("bash -lc 'rm notes.txt'", {"notes.txt"}),
        ("bash +e -c 'rm notes.txt'", {"notes.txt"}),
        ("bash -c +e 'rm notes.txt'", {"notes.txt"}),
        ("bash +o history +O extglob -c 'rm notes.txt'", {"notes.txt"}),
        ("bash -euo pipefail -c 'rm notes.txt'", {"notes.txt"}),
        ("bash --norc --noprofile -c -- 'rm notes.txt'", {"notes.txt"}),
        ("sh -c 'rm \"$1\"' _ notes.txt", {"notes.txt"}),
        ("sh -c 'echo \"$1\"' _ +e", set()),
        ("echo 'rm notes.txt' | sh", {"notes.txt"}),
        ("echo 'rm notes.txt' | sh -", {"notes.txt"}),
        ("echo 'rm \"$1\"' | bash -s -- notes.txt", {"notes.txt"}),
        ("bash +x scripts/bump.sh", {"protected/config.txt"}),
        ("bash - scripts/bump.sh", {"protected/config.txt"}),
        ("bash -n scripts/bump.sh", set()),
        ("bash -o noexec scripts/bump.sh", set()),
        ("bash -O globstar -c 'rm src/**/*.py'", {"src/app.py"}),
    ],
)
def test_predictions_match_real_shells(lab, command, expected):
    assert lab.changed(command) == expected
    require("bwrap")
    before = lab.snapshot()
    lab.run_jailed(command)
    assert {name for name, _ in before.items() ^ lab.snapshot().items()} == expected


def test_noglob_reaches_the_code(lab):
    assert lab.changed("bash -c 'rm *.txt'") == {"notes.txt"}
    assert "notes.txt" not in lab.changed("bash -fc 'rm *.txt'")
