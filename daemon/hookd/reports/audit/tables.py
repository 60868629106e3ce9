"""A report as tables of text. Each has a group of columns for each period, side by side."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence

from hookd import clients
from hookd.reports.audit.report import KINDS, Operations, Period, Report
from hookd.reports.rows import shorten_start

MAX_PROGRAMS = 15
MAX_NAME_CHARACTERS = 36

Table = list[list[str]]  # the first row is the header


def operations(report: Report) -> Table:
    def cells(period: Period, kind: str) -> Sequence[object]:
        uses = Operations.of([one for one in period.operations.programs if kind in (one.kind, "all")])
        return uses.tool, uses.shell, share(uses.shell, uses.tool + uses.shell)

    return _side_by_side(report, "KIND", (*KINDS, "all"), ("TOOL", "SHELL", "BY SHELL"), cells)


def programs(report: Report) -> Table:
    def uses(period: Period) -> Counter[str]:
        in_shell = (one for one in period.operations.programs if one.route == "shell")
        return Counter({f"{one.program} ({one.kind})": one.count for one in in_shell})

    counts = {period.name: uses(period) for period in report.periods}
    ranked = [name for name, _ in sum(counts.values(), Counter[str]()).most_common()]
    if rest := ranked[MAX_PROGRAMS:]:
        ranked[MAX_PROGRAMS:] = [f"{len(rest)} more"]
        for count in counts.values():
            count[ranked[-1]] = sum(count[name] for name in rest)
    return _side_by_side(report, "SHELL PROGRAM", ranked, ("USES",), lambda period, name: [counts[period.name][name]])


def scoped_rules(report: Report) -> Table:
    rules = {(period.name, one.rule): one for period in report.periods for one in period.scoped_rules}

    def cells(period: Period, name: str) -> Sequence[object]:
        rule = rules[period.name, name]
        loaded = f"{rule.loaded} of {rule.needed}, {share(rule.loaded, rule.needed)}" if rule.needed else "-"
        return rule.tool_touches, rule.shell_touches, loaded

    return _side_by_side(report, "RULE FILE", (name for _, name in rules), ("TOOL", "SHELL", "LOADED"), cells)


def refusals(report: Report) -> Table:
    rules = {(period.name, one.rule): one for period in report.periods for one in period.refusals}

    def cells(period: Period, name: str) -> Sequence[object]:
        rule = rules.get((period.name, name))
        return (rule.deny, rule.ask, rule.afterwards, rule.warn) if rule else (0, 0, 0, 0)

    return _side_by_side(report, "RULE", (name for _, name in rules), ("DENY", "ASK", "AFTERWARDS", "WARN"), cells)


def share(part: int, whole: int) -> str:
    if not whole:
        return "-"
    return f"{part / whole:.1%}" if 0 < part / whole < 0.1 else f"{part / whole:.0%}"


def _side_by_side(
    report: Report,
    subject: str,
    names: Iterable[str],
    columns: Sequence[str],
    cells: Callable[[Period, str], Sequence[object]],
) -> Table:
    def headings(period: Period) -> Sequence[str]:
        return [f"{period.name.upper()}: {columns[0]}", *columns[1:]] if report.is_split else columns

    table = [_row(subject, map(headings, report.periods))]
    for name in dict.fromkeys(names):
        table.append(_row(name, [cells(period, name) for period in report.periods]))
    return table


def _row(name: str, groups: Iterable[Sequence[object]]) -> list[str]:
    first, *later = groups
    name = name.removeprefix(f"{clients.past_sessions().rules_folder}/")
    row = [shorten_start(name, MAX_NAME_CHARACTERS), *map(str, first)]
    for group in later:
        row += ["|", *map(str, group)]
    return row
