import os
import sys
import textwrap

import click

from hookd.cli.client_option import client_option
from hookd.cli.here import Here
from hookd.cli.output import json_option, print_json, print_line
from hookd.clients.checks import Status
from hookd.model.text import counted
from hookd.setup.doctor.examination import Row, examine
from hookd.setup.doctor.setup import Setup

WIDTH = 100
NAME_WIDTH = 13
INDENT = " " * (6 + NAME_WIDTH)
COLOURS = {Status.OK: "green", Status.NOTE: "blue", Status.WARN: "yellow", Status.FAIL: "red"}


@click.command()
@client_option("Check this agent only. Without it: all that hookd is installed for.")
@click.option(
    "--settings",
    type=click.Path(exists=True, dir_okay=False),
    help="Also load this file, as Claude Code's own `--settings FILE` does.",
)
@json_option
def doctor(names: tuple[str, ...], settings: str | None, as_json: bool) -> None:
    """Prove that the guard is live in this folder, and name the rules that can have no effect.

    Each failure comes with its fix. Exits with 1 if there is one.

    \b
    Example:
      cd src && hookd doctor
    """
    here = Here()
    rows = []
    setup = Setup(here.host, settings and os.path.abspath(settings), names)
    for row in examine(setup, here.layers, here.plan):
        rows.append(row)
        if not as_json:
            _print_row(row)
    failures, warnings = (sum(row.status is status for row in rows) for status in (Status.FAIL, Status.WARN))
    if as_json:
        print_json({"ok": not failures, "failures": failures, "warnings": warnings, "checks": rows})
    else:
        click.echo()
        print_line(_summary(failures, warnings), bold=True)
    sys.exit(1 if failures else 0)


def _print_row(row: Row) -> None:
    label = row.status.upper() if row.status is Status.FAIL else row.status
    click.secho(f"{label:<6}", fg=COLOURS[row.status], nl=False)
    click.echo(f"{row.check:<{NAME_WIDTH}}{_wrapped(row.message).lstrip()}")
    if row.fix:
        click.secho(_wrapped(f"Fix: {row.fix}"), fg="cyan")


def _wrapped(text: str) -> str:
    return textwrap.fill(
        text, WIDTH, initial_indent=INDENT, subsequent_indent=INDENT, break_long_words=False, break_on_hyphens=False
    )


def _summary(failures: int, warnings: int) -> str:
    if failures:
        return counted(failures, "failure") + (f" and {counted(warnings, 'warning')}." if warnings else ".")
    return f"The guard answers, with {counted(warnings, 'warning')}." if warnings else "The guard is live."
