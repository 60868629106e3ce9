"""What every reporting command shares."""

import time
from collections.abc import Iterable, Sequence

import click
import msgspec

from hookd.common.text import printable

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")


def print_json(value: object) -> None:
    click.echo(msgspec.json.format(msgspec.json.encode(value)))


def print_line(text: str, **style: bool | str) -> None:
    click.secho(printable(text), **style)  # type: ignore[arg-type]


def print_table(rows: Iterable[Sequence[str]], *, header: Sequence[str] = (), indent: str = "") -> None:
    cells = [[printable(cell) for cell in row] for row in ([header, *rows] if header else rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for number, row in enumerate(cells):
        line = indent + "  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True))
        click.secho(line.rstrip(), bold=(bool(header) and number == 0) or None)


def duration(seconds: float) -> str:
    units = ((86400, "d"), (3600, "h"), (60, "m"))
    return next((f"{seconds // size:.0f}{unit}" for size, unit in units if seconds >= size), f"{max(seconds, 0):.0f}s")


def clock(moment: float) -> str:
    return time.strftime("%H:%M:%S", time.localtime(moment))
