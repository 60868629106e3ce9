import math
import sys
import textwrap
from collections.abc import Iterator, Sequence

import click

from hookd import clients
from hookd.cli.here import Here
from hookd.cli.output import json_option, print_json, print_line, print_table
from hookd.cli.times import parse_moment, since_option
from hookd.config.document import MAX_BYTES, read_document
from hookd.config.layers import Layer
from hookd.config.notices import describe_fault
from hookd.config.plugins import plugins_beside
from hookd.model.errors import HookdError
from hookd.model.paths import child
from hookd.model.places import PROFILE_NAME
from hookd.model.session import short_id
from hookd.model.text import counted, printable, some_of
from hookd.reports.audit import run, sources, tables
from hookd.reports.audit.replay import Request
from hookd.reports.audit.report import Case, Period, Report, report_of
from hookd.reports.audit.sources import Transcript
from hookd.reports.audit.tally import Counts

WIDTH = 100
PROGRESS_BYTES = 20 << 20
SCOPED_RULES_LEGEND = (
    "TOOL and SHELL count the calls that touched the rule's files. LOADED counts the contexts",
    "that held the rule, of those with such a call.",
)

_SKIPPED = {
    "broken": ("broken line", ""),
    "unknown": ("unknown row", ""),
    "unreadable": ("unreadable file", ""),
    "invalid": ("invalid call", ""),
    "copied": ("copy of a call", "copies of calls"),
}


@click.command()
@click.argument("paths", nargs=-1)
@click.option("--all", "everywhere", is_flag=True, help="Read the transcripts of every project.")
@since_option
@click.option("--split", metavar="DATE", help="Show before and after DATE side by side.")
@click.option("--profile", metavar="FILE", help="Judge by FILE in the place of the project's profile.")
@click.option("--rule", metavar="NAME", help="List only the refusals of this rule.")
@json_option
def audit(
    paths: tuple[str, ...],
    everywhere: bool,
    since: str | None,
    split: str | None,
    profile: str | None,
    rule: str | None,
    as_json: bool,
) -> None:
    """Read Claude Code's past sessions: how files were reached, which rules loaded, and what hookd would refuse.

    PATHS are transcripts or folders of them; by default, this project's. It needs no install and writes nothing.

    \b
    Example:
      hookd audit --since 7d --profile proposed.toml
    """
    if paths and everywhere:
        raise HookdError("give either PATHS or --all, not both.")
    here = Here()
    host, project = here.host, here.host.main_checkout(here.project)
    proposed = _proposed(profile, project, here) if profile is not None else None
    start, end = parse_moment(since), parse_moment(split, math.inf)
    only = None if paths or everywhere else project
    transcripts = sources.find(paths, only, start, host)
    if not transcripts:
        which = "transcripts that recent" if since else "transcripts"
        where = "there" if paths else f"in {host.show(clients.past_sessions().folder(here.places))}"
        whose = f" for {host.show(only)}. Give a file or a folder, or --all" if only else ""
        raise HookdError(printable(f"no {which} {where}{whose}. Only {clients.client().title}'s can be read."))

    layers = list(here.layers)
    if proposed:
        layers = [*(layer for layer in layers if layer.is_local or layer.root != project), proposed]
    for layer in layers:
        for fault in layer.faults:
            click.echo(printable(f"hookd: {describe_fault(layer, fault, host)}"), err=True)
    request = Request(here.places, project, proposed.content if proposed else None, start, end)
    counts = _count(transcripts, request)
    rule_files = clients.past_sessions().scoped_rules(project, host)
    not_judged = sorted(set(_code_runners(layers)))
    report = report_of(counts, transcripts, host, is_split=bool(split), rule_files=rule_files, not_judged=not_judged)
    if rule is not None:
        _keep_examples_of(rule, report)
    if as_json:
        print_json(report)
    else:
        _print_report(report, profile or "the current settings")


def _count(transcripts: list[Transcript], request: Request) -> Counts:
    size = sum(transcript.size for transcript in transcripts)
    is_quiet = size < PROGRESS_BYTES or not sys.stderr.isatty()
    with click.progressbar(length=size, label="Reading", file=sys.stderr, hidden=is_quiet) as bar:
        return run.count(transcripts, request, bar.update, run.processes_for(transcripts))


def _proposed(path: str, project: str, here: Here) -> Layer:
    with open(path, "rb") as file:
        content = file.read(MAX_BYTES + 1)
    if len(content) > MAX_BYTES:
        raise HookdError(f"{path!r} is over the {MAX_BYTES >> 10} KB that a profile may have.")
    plugins = plugins_beside(child(project, PROFILE_NAME), here.host.files)
    document = read_document(content, is_user=False, plugins=plugins)
    layer = Layer(printable(path), project, document, content, document.faults, known_plugins=plugins)
    here.require_sound(layer)
    return layer


def _code_runners(layers: list[Layer]) -> Iterator[str]:
    for layer in layers:
        yield from (table.name for table in layer.document.tables if table.policy.runs_programs)
        yield from (printable(name) for plugin in layer.plugins for name in plugin.policies)


def _keep_examples_of(rule: str, report: Report) -> None:
    refusals = [one for period in report.periods for one in period.refusals]
    if all(one.rule != rule for one in refusals):
        click.echo(printable(f"hookd: no rule called {rule!r} refused anything."), err=True)
    for one in refusals:
        if one.rule != rule:
            one.examples = []


def _print_report(report: Report, settings: str) -> None:
    calls = counted(sum(period.calls for period in report.periods), "call")
    print_line(f"{calls} in {counted(report.transcripts, 'transcript')}, {report.bytes / 1e6:.1f} MB.")
    if skipped := [counted(count, *_SKIPPED[kind]) for kind, count in report.skipped.items() if count]:
        print_line(f"Skipped {some_of(skipped, len(skipped))}.")

    _print_section("File operations on code and docs", tables.operations(report))
    header, *programs = tables.programs(report)
    if programs:
        click.echo()
        print_table(programs, header=header, indent="  ")

    _print_section("Path-scoped rules", tables.scoped_rules(report), legend=SCOPED_RULES_LEGEND)
    _print_section(f"Refusals under {settings}", tables.refusals(report))
    _print_examples(report)
    click.echo()
    for period in report.periods:
        lead = f"{period.name.capitalize()}: " if report.is_split else ""
        print_line(f"  {lead}{_conclusion(period)}")
        if blocked := period.blocked_afterwards:
            share = tables.share(blocked, period.calls)
            print_line(f"  {lead}{blocked} more ({share}) would have run, and been blocked afterwards.")
    if report.not_judged:
        print_line(f"  Left out, because nothing is run or imported: {', '.join(report.not_judged)}.", dim=True)
    print_line(f"  {report.note}", dim=True)


def _conclusion(period: Period) -> str:
    stopped = f"{period.stopped} of {counted(period.calls, 'call')} ({tables.share(period.stopped, period.calls)})"
    unjudged = f" {period.unjudged} could not be judged." if period.unjudged else ""
    return f"{stopped} would have been denied or asked about.{unjudged}"


def _print_section(title: str, table: tables.Table, legend: Sequence[str] = ()) -> None:
    header, *rows = table
    click.echo()
    print_line(title, bold=True)
    if not rows:
        print_line("  none")
        return
    print_table(rows, header=header, indent="  ")
    for line in legend:
        print_line(f"  {line}", dim=True)


def _print_examples(report: Report) -> None:
    by_rule: dict[str, list[Case]] = {}
    for period in reversed(report.periods):
        for one in period.refusals:
            by_rule.setdefault(one.rule, []).extend(one.examples)
    for rule, cases in by_rule.items():
        if cases:
            click.echo()
            print_line(f"  {rule}, newest first:", bold=True)
        for case in cases:
            heading = f"{case.time[:10]} {short_id(case.session)}  {case.decision}  {case.call}"
            click.echo(_wrapped(heading, "  ", "      "))
            click.secho(_wrapped(case.message, "    ", "    "), dim=True)


def _wrapped(text: str, first_indent: str, indent: str) -> str:
    return textwrap.fill(
        printable(text), WIDTH, initial_indent=first_indent, subsequent_indent=indent, break_on_hyphens=False
    )
