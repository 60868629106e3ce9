import pytest

from tests.support.programs import require

# Each is followed by a command.
INSTALLED = [
    "env",
    "env -i A=1 B=2",
    "env - A=1",
    "env -u HOME --",
    "env -S 'A=1 nice -n 1'",
    "env -S-u HOME",
    "timeout 5",
    "timeout -k 1 --signal TERM --preserve-status 5s",
    "nice",
    "nice -n 5",
    "nice -5",
    "ionice -c 3",
    "nohup",
    "setsid -w",
    "stdbuf -oL -e 0",
    "/usr/bin/time -f %e",
    "flock README.md",
    "flock -w 2 protected/config.txt",
    "taskset -c 0-63",
    "chrt -o 0",
    "prlimit --nofile=100",
    "nice timeout 5 env A=1",
]
OTHERS = [
    "sudo",
    "sudo -u root -E A=1",
    "doas -u root",
    "runuser -u root --",
    "busybox",
    "caffeinate -i -t 5",
    "chronic",
    "unbuffer",
    "xvfb-run -a -s '-screen 0 1x1x8'",
    "strace -f -e trace=file",
    "setarch x86_64 -R",
    "script -q /dev/null",
    "watch -n 1",
    "watch -x",
    "direnv exec .",
    "dotenv -e .env --",
    "dotenv run",
    "dotenvx run --convention nextjs --env A=1 --",
    "dotenvx run -f .env --",
    "dotenvx run -fk .env.keys -f .env --",
    "dotenvx run -q -fk .env.keys",
    "dotenvx run -e A=1 B=2 --ignore MISSING_ENV_FILE --",
    "cross-env A=1",
    "rtk",
    "rtk proxy",
]
FILES_WRITTEN = [
    ("env -C docs rm config.txt", {"docs/config.txt"}),
    ("env --chdir=protected rm config.txt; rm notes.txt", {"protected/config.txt", "notes.txt"}),
    ("env F=notes.txt sh -c 'rm \"$F\"'", {"notes.txt"}),
    ("export F=notes.txt; env -u F sh -c 'rm \"${F:-README.md}\"'", {"README.md"}),
    ("env -S 'rm -f notes.txt'", {"notes.txt"}),
    ("/usr/bin/time -o notes.txt true", {"notes.txt"}),
    ("/usr/bin/time -a --output=notes.txt true", {"notes.txt"}),
    ("flock new.lock -c 'echo x > notes.txt'", {"new.lock", "notes.txt"}),
    ("flock notes.txt true", set()),
    ("timeout --help rm notes.txt", set()),
    ("ionice -p 1 rm notes.txt", set()),
]


@pytest.mark.parametrize("wrapper", INSTALLED + OTHERS)
def test_the_wrapped_command_is_judged(lab, wrapper):
    assert lab.changes(f"{wrapper} rm -f protected/config.txt") == ["delete protected/config.txt"]
    assert lab.decide(f"{wrapper} cat protected/config.txt") == "pass"


@pytest.mark.parametrize(
    ("command", "expected"), FILES_WRITTEN + [(f"{wrapper} rm -f notes.txt", {"notes.txt"}) for wrapper in INSTALLED]
)
def test_predictions_match_the_real_programs(lab, command, expected):
    assert lab.changed(command) == expected
    require("bwrap", "/usr/bin/time", "flock")
    before = lab.snapshot()
    lab.run_jailed(command)
    assert {name for name, _ in before.items() ^ lab.snapshot().items()} == expected


@pytest.mark.parametrize(
    ("command", "expected"),
    [
        ("sudo -D docs rm config.txt", ["delete docs/config.txt"]),
        ("sudo -l rm notes.txt", []),
        ("sudo -e notes.txt", ["edit notes.txt"]),
        ("echo 'rm notes.txt' | sudo -s", ["delete notes.txt"]),
        ("su root -c 'rm notes.txt'", ["delete notes.txt"]),
        ("su - root -c 'rm notes.txt'", ["unknown delete */notes.txt"]),
        ("strace -o notes.txt true", ["overwrite notes.txt"]),
        ("script -qec 'rm notes.txt' /dev/null", ["delete notes.txt"]),
        ("script -a -c true notes.txt", ["append notes.txt"]),
        ("script -c true", ["create typescript"]),
        ("watch 'date > notes.txt'", ["overwrite notes.txt"]),
        ("dotenv set A 1", ["edit .env"]),
        ("dotenvx del A", ["edit .env"]),
        ("dotenvx encrypt -fk keys", ["edit .env"]),
        ("dotenv get A", []),
    ],
)
def test_changes(lab, command, expected):
    assert lab.changes(command) == expected


def test_a_first_line_may_pass_options_through_env(lab):
    lab.write("tool", '#!/usr/bin/env -S bash -u\nrm "$1"\n')
    assert lab.changes("./tool notes.txt") == ["delete notes.txt"]


def test_what_the_wrapped_command_prints_is_shown(lab):
    assert lab.shown("sudo timeout 5 cat notes.txt") == lab.shown("rtk read notes.txt") == ["notes.txt"]
