import sys
import time

import click
import msgspec

from hookd.cli.output import json_option, print_json, print_line, print_table
from hookd.cli.selection import with_filter_options
from hookd.model.text import shorten
from hookd.reports.ledgers import Filter, Ledgers
from hookd.reports.lines import describe_skipped
from hookd.reports.rows import Case, shorten_start
from hookd.reports.times import NO_TIME, moment_of

COLOURS = {"deny": "red", "ask": "yellow"}
SUBJECT_CHARACTERS = 37


@click.command()
@click.argument("entry", metavar="[ID]", required=False)
@with_filter_options
@click.option("-n", "--limit", metavar="N", type=click.IntRange(0), default=50, help="The newest N (50); 0 for all.")
@click.option("-f", "--follow", is_flag=True, help="Keep printing new entries; with --json, one a line.")
@json_option
def log(ledgers: Ledgers, wanted: Filter, entry: str | None, limit: int, follow: bool, as_json: bool) -> None:
    """List this project's ledger, oldest first, or show the entry with this ID in full.

    \b
    Example:
      hookd log --rule frozen --since 2d
    """
    if entry:
        row, source = ledgers.find(entry)
        case = ledgers.case(row, source.project)
        if as_json:
            print_json(case)
        else:
            _print_entry(case)
    elif follow:
        _follow(ledgers, wanted, limit or sys.maxsize, as_json)
    else:
        cases = ledgers.newest(wanted, limit or sys.maxsize)
        if as_json:
            print_json({"entries": cases, "skipped": dict(ledgers.skipped)})
        else:
            _print_list(cases, ledgers, wanted, is_cut=bool(cases) and len(cases) == limit)


def _follow(ledgers: Ledgers, wanted: Filter, limit: int, as_json: bool) -> None:
    if not as_json:
        _print_header()
    try:
        for case in ledgers.follow(wanted, limit):
            if as_json:
                click.echo(msgspec.json.encode(case))
            else:
                _print_row(case, ledgers)
    except KeyboardInterrupt:
        click.echo(describe_skipped(ledgers.skipped), err=True)


def _print_list(cases: list[Case], ledgers: Ledgers, wanted: Filter, *, is_cut: bool) -> None:
    if cases:
        _print_header()
    else:
        print_line(f"No entries for {ledgers.title}{' match those options' if wanted.is_narrow else ''}.")
    for case in cases:
        _print_row(case, ledgers)
    if is_cut:
        print_line(f"These are the newest {len(cases)}. `-n 0` lists all.", dim=True)
    if ledgers.skipped:
        print_line(describe_skipped(ledgers.skipped), fg="yellow")


def _print_header() -> None:
    print_line(_columns("ID", "TIME", "CLIENT", "DECISION", "RULE", "OUTCOME", "SUBJECT"), bold=True)


def _print_row(case: Case, ledgers: Ledgers) -> None:
    moment = moment_of(case.time)
    when = "" if moment == NO_TIME else time.strftime("%m-%d %H:%M", time.localtime(moment))
    subject = case.path if ledgers.everywhere and case.path else case.subject
    is_path = subject in (case.path, case.file)
    subject = shorten_start(subject, SUBJECT_CHARACTERS) if is_path else shorten(subject, SUBJECT_CHARACTERS)
    outcome = "mistake" if case.mistake else case.outcome
    line = _columns(case.id, when, case.client, case.decision, case.rule, outcome, subject)
    click.secho(line, fg=COLOURS.get(case.decision or ""))


def _columns(*cells: str | None) -> str:
    """One line of the list. The widths are fixed, since `--follow` cannot know what is to come."""
    return "{:10}  {:11}  {:8}  {:8}  {:16}  {:8}  {}".format(*(shorten(cell or "-", 40) for cell in cells))


def _print_entry(case: Case) -> None:
    mistake = "marked by a person" if case.mistake else None
    fields = msgspec.structs.asdict(case) | {"v": None, "file": None, "mistake": mistake}
    print_table((name.capitalize(), str(value)) for name, value in fields.items() if value)
