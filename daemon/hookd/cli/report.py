import os
import stat

import click

from hookd.cli.output import json_option, print_json, print_line, print_table
from hookd.cli.selection import with_filter_options
from hookd.model.text import counted, shorten
from hookd.reports.ledgers import Filter, Ledgers
from hookd.reports.summary import Cluster, Figures, Report, report_of
from hookd.store.outcomes import Result

MAX_LISTED = 10
WIDTH = 100
BLOCKS = "▁▂▃▄▅▆▇█"


@click.command()
@with_filter_options
@click.option("--html", metavar="FILE", help="Write one page: charts, or with --session its calls and their diffs.")
@json_option
def report(ledgers: Ledgers, wanted: Filter, html: str | None, as_json: bool) -> None:
    """Count this project's findings by rule, and show where they cluster and what followed them.

    \b
    Example:
      hookd report --since 30d --html report.html
      hookd report --session 5f3a --html night.html
    """
    if html and wanted.session:
        from hookd.cli.session_page import page_for

        page, contents = page_for(ledgers, wanted)
        _write_private(html, page)
        if as_json:
            print_json(report_of(ledgers, wanted))
        else:
            print_line(f"Wrote {html}, with {contents}.")
        return
    summary = report_of(ledgers, wanted)
    if html:
        from hookd.reports.page import page_of

        _write_private(html, page_of(summary))
    if as_json:
        print_json(summary)
        return
    if html:
        print_line(f"Wrote {html}, with {counted(summary.total, 'finding')}.")
    else:
        _print_report(summary, ledgers, wanted)
    for note in summary.notes:
        click.echo()
        print_line(note, fg="yellow")


def _write_private(path: str, text: str) -> None:
    """Write a file that only its owner can read. It is written in place, so that `/dev/stdout` works too."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT | os.O_TRUNC, 0o600), "w", encoding="utf-8") as file:
        if stat.S_ISREG(os.fstat(file.fileno()).st_mode):
            os.fchmod(file.fileno(), 0o600)
        file.write(text)


def _print_report(summary: Report, ledgers: Ledgers, wanted: Filter) -> None:
    if not summary.total:
        print_line(f"No findings in {summary.title}{' match those options' if wanted.is_narrow else ''}.")
        return
    period = f", {summary.period}" if summary.period else ""
    print_line(f"{counted(summary.total, 'finding')} in {summary.title}{period}")
    if summary.clients:
        print_line(f"By client: {summary.clients_text}")
    click.echo()
    rows = map(_row, summary.rules)
    print_table(rows, header=("RULE", "COUNT", *map(str.upper, Result), "MISTAKES", "LAST 8 WEEKS"))
    for cluster in summary.clusters[:MAX_LISTED]:
        _print_cluster(cluster, ledgers)
    if len(summary.clusters) > MAX_LISTED:
        print_line("--json lists smaller clusters.", dim=True)


def _row(rule: Figures) -> list[str]:
    counts = (rule.count, *rule.outcomes.values(), rule.mistakes)
    return [shorten(rule.rule, 24), *(f"{count:,}" if count else "-" for count in counts), _trend(rule)]


def _print_cluster(cluster: Cluster, ledgers: Ledgers) -> None:
    click.echo()
    project = f" of {cluster.project}" if ledgers.everywhere else ""
    print_line(shorten(f"{cluster.count:,} {cluster.rule} in {cluster.place}{project}", WIDTH), bold=True)
    print_line(f"  {_trend(cluster)}; {cluster.outcome_text or 'no outcome recorded'}")
    for case in cluster.examples:
        print_line(shorten("  " + "  ".join(filter(None, (case.id, case.file, case.command))), WIDTH), dim=True)


def _trend(figures: Figures) -> str:
    most = max(figures.weeks)
    bars = (BLOCKS[(count * len(BLOCKS) - 1) // most] if count else "·" for count in figures.weeks)
    return f"{''.join(bars)} {figures.trend}"
