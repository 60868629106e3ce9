"""The manual's pages, their fenced blocks, and a way to hold a console block against the real output."""

import re
import subprocess
from pathlib import Path

from hookd.config.document import read_document
from tests.support.installed import HOOKD

ROOT = Path(__file__).parents[2]
PAGES = ["README.md", *sorted(f"docs/{path.name}" for path in ROOT.glob("docs/*.md"))]
FENCE = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)

# Pids, ages and the start of a session's id differ from run to run.
VOLATILE = re.compile(r"(?<=pid )\d+|\b\d+s\b|\b[0-9a-f]{8,10}\b|\b\d\d-\d\d \d\d:\d\d\b", re.MULTILINE)


def text_of(page):
    return (ROOT / page).read_text()


def blocks(page, language):
    return [body for kind, body in FENCE.findall(text_of(page)) if kind == language]


def rows(text):
    """The cells of each table row below a heading row."""
    bodies = re.findall(r"^\|[-|]+\|\n((?:\|.*\n)+)", text, re.MULTILINE)
    return [re.split(r"(?<!\\)\|", line)[1:-1] for body in bodies for line in body.splitlines()]


def exchanges(block):
    """Each command of a console block, with the output shown for it."""
    return [part.split("\n", 1) for part in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]]


def output_of(command, home):
    env = home.env | {"PATH": f"{home.env['PATH']}:{HOOKD.parent}"}
    done = subprocess.run(["bash", "-c", command], cwd=home.project, env=env, capture_output=True, text=True)
    assert not done.stderr
    return done.stdout.replace(str(home.path), "/home/me")


def shows(shown, output):
    """A line of `...` stands for any lines, and the width of columns does not count."""
    pieces = re.split(r"^\.\.\.\n", _steady(shown), flags=re.MULTILINE)
    return bool(re.fullmatch(r"(?:.*\n)*".join(map(re.escape, pieces)), _steady(output)))


def check_console(block, home):
    for command, shown in exchanges(block):
        output = output_of(command, home)
        assert shows(shown, output), f"$ {command}\n{output}"


def _steady(text):
    return re.sub(" +", " ", VOLATILE.sub("#", text))


def faults_in(example):
    """The journal's table belongs in the user settings, and any other example has to load as a profile."""
    return read_document(example.encode(), is_user=example.startswith("[journal]")).faults
