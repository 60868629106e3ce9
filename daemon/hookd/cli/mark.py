import os

import click
import msgspec

from hookd.cli.output import print_line
from hookd.cli.selection import all_option, ledger_option
from hookd.model.errors import HookdError
from hookd.model.paths import parent
from hookd.reports.ledgers import Ledgers
from hookd.reports.rows import BY_A_PERSON
from hookd.store import ledger
from hookd.store import outcomes as outcome_file


@click.command()
@click.argument("entry", metavar="ID")
@click.option("--clear", is_flag=True, help="Take the mark away.")
@all_option
@ledger_option
def mark(entry: str, clear: bool, everywhere: bool, file: str | None) -> None:
    """Mark a ledger entry as a mistake: the rule should not have fired. `report` and `reflect` count the marks.

    \b
    Example:
      hookd mark 3fa85f6457
    """
    row, source = Ledgers(everywhere=everywhere, file=file).find(entry)
    if row.decision in BY_A_PERSON:
        raise HookdError(f"that entry records `hookd {row.decision}`, and is no finding.")
    line = msgspec.json.encode(outcome_file.OutcomeRecord(outcome_file.FORMAT_VERSION, row.id or "", mistake=not clear))
    ledger.append_in(os.open(parent(source.path), os.O_RDONLY), outcome_file.FILE_NAME, line + b"\n")
    print_line(f"{row.id} ({row.rule}) is {'no longer marked' if clear else 'marked'} as a mistake.")
