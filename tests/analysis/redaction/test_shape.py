import random
from pathlib import Path

import pytest

from hookd.analysis.redaction import MAX_CHARACTERS, shape_of
from hookd.analysis.redaction.formats import find_secrets

SECRET = "sunshine"
# Model-written commands, one a line, in which {word} stands for the secret.
FORMS = Path(__file__).with_name("secrets.txt").read_text().replace("{word}", SECRET).splitlines()
COMMANDS = [form.replace("\\n", "\n") for form in FORMS]


@pytest.mark.parametrize("command", COMMANDS)
def test_the_secret_is_masked_and_the_program_stays(command):
    shape = shape_of(command).command
    assert SECRET not in shape
    assert shape.split()[0] == command.split()[0]


@pytest.mark.parametrize(
    "command",
    [
        "rm -rf build/ && mkdir -p docs/api",
        "git commit -m 'Refresh the token on expiry' && git push -u origin fix/refresh",
        "git reset --hard 3f786850e387550fdab836ed7e6dc881de23001b",
        "# Look for callers\ngrep -rn 'parseConfig' src/auth | head -20",
        "sed -i 's/old/new/' src/styles/tokens.css",
        "echo hello there > docs/notes.md",
        "go test -run TestReadsTheProfileOfAWorktree ./... 2>&1",
        "kubectl -n shop delete deployment checkout",
        "aws rds delete-db-cluster --db-cluster-identifier orders",
        'TOKEN=$(cat .token); curl -H "Authorization: $TOKEN" https://api.example/v1/users',
        "docker login --password-stdin <<< $TOKEN",
        "CI=1 NODE_ENV=production npm run bundle",
        "sudo -u postgres psql -c 'DROP TABLE orders'",
        'for f in src/*.py; do time wc -l "$f"; done',
        "docker run --rm -it alpine rm -r /srv/cache",
    ],
)
def test_a_harmless_command_stays_as_it_was_typed(command):
    assert shape_of(command).command == command


@pytest.mark.parametrize(
    "form",
    [
        "DB={} ./deploy staging --pin {}",
        "echo {} | docker login -u app --password-stdin",
        "psql postgres://app:{}@db/app -c \"ALTER USER app PASSWORD '{}'\"",
        "curl -d '{{\"password\": \"{}\"}}' 'https://app.example/v1?page=2&appid={}'",
        "ssh box 'mysql -uroot -p{} app'",
    ],
)
def test_only_the_secret_goes_and_masking_again_changes_nothing(form):
    masked = form.format("[redacted]", "[redacted]")
    assert shape_of(form.format(SECRET, SECRET)).command == masked
    assert shape_of(masked).command == masked


def test_a_command_that_is_cut_anywhere_shows_no_part_of_the_secret():
    step = f"echo {SECRET} | tool --url https://app:{SECRET}@db"
    for cut in range(len(step)):
        padding = "true\n" * 1500
        command = padding.ljust(MAX_CHARACTERS - cut) + step
        assert SECRET[:4] not in shape_of(command).command


def test_damaged_commands_raise_nothing():
    dice = random.Random(1)
    for _ in range(2000):
        command = dice.choice(COMMANDS)
        at = dice.randrange(len(command))
        assert shape_of(
            command[:at] + dice.choice([*"'\"`\\#(){}$|<=\n", "$(", "\\\n", "${x:-"]) + command[at:]
        ).command


def test_a_quote_that_was_cut_short_loses_the_start_of_the_secret():
    shape = shape_of(f"tool --pin {SECRET}")
    assert "suns" not in shape.message("plugin: it was given sunsh… and `tool --pin suns…` failed")


def test_formats_are_found_in_free_text():
    token = "ghp_" + "a1" * 18
    assert list(find_secrets(f"use {token} here")) == [("github-token", 4, 4 + len(token))]
