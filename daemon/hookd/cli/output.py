"""What every reporting command shares."""

from collections.abc import Iterable, Sequence

import click
import msgspec

from hookd.model.text import printable

NOT_INSTALLED = "hookd is not installed, so no agent is guarded. Run `hookd install`."

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))


def print_line(text: str, **style: bool | str) -> None:
    click.secho(printable(text), **style)  # type: ignore[arg-type]


def print_table(rows: Iterable[Sequence[str]], *, header: Sequence[str] = (), indent: str = "") -> None:
    cells = [[printable(cell) for cell in row] for row in ([header, *rows] if header else rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    lines = [indent + "  ".join(map(str.ljust, row, widths)) for row in cells]
    if header:
        click.secho(lines.pop(0).rstrip(), bold=True)
    for line in lines:
        click.echo(line.rstrip())
