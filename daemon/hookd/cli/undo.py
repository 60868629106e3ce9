import os
from typing import Any

import click

from hookd.analysis.redaction import mask_cause
from hookd.cli.control import send_control_request
from hookd.cli.output import json_option, print_json, print_line, print_table
from hookd.cli.times import age
from hookd.model.text import shorten

MAX_LISTED = 30
CAUSE_CHARACTERS = 50


@click.command()
@click.argument("name", metavar="[ID]", required=False)
@json_option
def undo(name: str | None, as_json: bool) -> None:
    """List the kept copies, newest first, or put back the copy or the ledger entry with this ID.

    What is replaced is kept too, so an undo can be undone.

    \b
    Example:
      hookd undo 3fa85f6457
    """
    answer = send_control_request("undo" if name else "copies", needs_install=False, id=name or "")
    for copy in answer["restored" if name else "copies"]:
        copy["cause"] = mask_cause(copy["cause"])  # an earlier version of hookd may have left more in it
    if as_json:
        print_json(answer)
    elif name:
        for copy in answer["restored"]:
            print_line(f"{'Restored' if copy['existed'] else 'Removed'} {_relative_to_cwd(copy['path'])}")
        print_line(f"`hookd undo {answer['entry']}` reverses this.")
    else:
        _print_copies(answer["copies"])


def _print_copies(copies: list[dict[str, Any]]) -> None:
    if not copies:
        print_line("No copies are kept.")
        return
    rows = [
        (
            copy["id"],
            age(copy["time"]),
            _relative_to_cwd(copy["path"]) + ("" if copy["existed"] else " (did not exist)"),
            shorten(copy["cause"], CAUSE_CHARACTERS),
            copy["entry"] or "",
        )
        for copy in copies[:MAX_LISTED]
    ]
    print_table(rows, header=("ID", "AGE", "FILE", "KEPT BEFORE", "LEDGER ENTRY"))
    if len(copies) > MAX_LISTED:
        print_line("--json lists older ones.")


def _relative_to_cwd(path: str) -> str:
    return path.removeprefix(f"{os.getcwd()}/")
