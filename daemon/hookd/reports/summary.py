"""The report as plain values: what `--json` prints, and what the terminal, the page and `reflect` are made from."""

import heapq
import time
from collections import Counter, defaultdict
from datetime import datetime, timedelta
from operator import add
from typing import Any

from msgspec import Struct

from hookd.reports.clusters import Group, count_in, groups_of
from hookd.reports.ledgers import Filter, Ledgers
from hookd.reports.lines import describe_skipped
from hookd.reports.rows import Case, clean
from hookd.reports.tally import EXAMPLES, MISTAKE, WEEKS, Folder, Tally
from hookd.reports.times import moment_of
from hookd.store.outcomes import Result

FORMAT_VERSION = 1
MAX_CLUSTERS = 100
MAX_CLIENTS = 10
MAX_DAYS = 20 * 365  # a time further off is a mistake, and is left out of the dates
COARSE = "There are too many folders or rules to tell apart, so some findings count in a folder above their own."


class Figures(Struct):
    rule: str
    count: int
    decisions: dict[str, int]
    outcomes: dict[str, int]
    mistakes: int
    weeks: list[int]  # oldest first, ending now
    trend: str  # the last seven days against the seven before
    examples: list[Case]

    @property
    def outcome_text(self) -> str:
        """The outcomes for a message, such as "3 complied, 1 retried, 1 mistake"."""
        counts = self.outcomes | {"mistake" if self.mistakes == 1 else "mistakes": self.mistakes}
        return ", ".join(f"{count:,} {name}" for name, count in counts.items() if count)


class Cluster(Figures):
    prefix: str
    project: str
    is_rest: bool  # without the clusters below it

    @property
    def place(self) -> str:
        return f"{self.prefix} (the rest)" if self.is_rest else self.prefix


class Report(Struct):
    v: int
    title: str
    total: int
    rules: list[Figures]
    clusters: list[Cluster]
    days: dict[str, int]  # findings by UTC date
    clients: dict[str, int]
    by_a_person: dict[str, int]
    skipped: dict[str, int]
    is_coarse: bool

    @property
    def period(self) -> str:
        return " to ".join(dict.fromkeys((min(self.days), max(self.days)))) if self.days else ""

    @property
    def clients_text(self) -> str:
        return ", ".join(f"{count:,} in {name}" for name, count in self.clients.items())

    @property
    def notes(self) -> list[str]:
        skipped = [describe_skipped(self.skipped)] if self.skipped else []
        return [*skipped, COARSE] if self.is_coarse else skipped


def report_of(ledgers: Ledgers, wanted: Filter) -> Report:
    tally = Tally(ledgers, wanted, min(time.time(), wanted.until))
    by_rule: defaultdict[str, list[Folder]] = defaultdict(list)
    days: Counter[int] = Counter()
    for (rule, _), tree in tally.trees.items():
        by_rule[rule] += tree.walk()
        days.update(tree.days)
    rules = [Figures(**_figures(rule, folders, ledgers)) for rule, folders in by_rule.items()]
    return Report(
        v=FORMAT_VERSION,
        title=ledgers.title,
        total=sum(rule.count for rule in rules),
        rules=sorted(rules, key=lambda rule: (-rule.count, rule.rule)),
        clusters=_largest_clusters(tally, ledgers),
        days=_dated(days, tally.end_of_today),
        clients={clean(name): count for name, count in Counter(tally.clients).most_common(MAX_CLIENTS) if name},
        by_a_person=dict(tally.by_a_person),
        skipped=dict(ledgers.skipped),
        is_coarse=tally.is_coarse,
    )


def _largest_clusters(tally: Tally, ledgers: Ledgers) -> list[Cluster]:
    groups = [(rule, tree.project, group) for (rule, _), tree in tally.trees.items() for group in groups_of(tree)]
    groups.sort(key=lambda found: (-count_in(found[2].folders), found[0], found[2].prefix))
    return [_cluster(rule, project, group, ledgers) for rule, project, group in groups[:MAX_CLUSTERS]]


def _cluster(rule: str, project: str, group: Group, ledgers: Ledgers) -> Cluster:
    figures = _figures(rule, group.folders, ledgers)
    return Cluster(**figures, prefix=clean(group.prefix), project=clean(project), is_rest=group.is_rest)


def _dated(by_days_ago: Counter[int], today: datetime) -> dict[str, int]:
    plausible = (days for days in sorted(by_days_ago, reverse=True) if abs(days) < MAX_DAYS)
    return {(today - timedelta(days)).date().isoformat(): by_days_ago[days] for days in plausible}


def _figures(rule: str, folders: list[Folder], ledgers: Ledgers) -> dict[str, Any]:
    by_age = [0] * (WEEKS + 1)
    decisions: Counter[str] = Counter()
    outcome_counts: Counter[str] = Counter()
    for folder in folders:
        for decision, counts in folder.by_week():
            by_age = list(map(add, by_age, counts))
            decisions[decision] += sum(counts)
        outcome_counts.update(folder.outcome_counts)
    cases = ((row, folder.project) for folder in folders for row in folder.examples())
    latest = heapq.nlargest(EXAMPLES, cases, key=lambda case: moment_of(case[0].time))
    return {
        "rule": clean(rule),
        "count": sum(by_age),
        "decisions": dict(decisions.most_common()),
        "outcomes": {result.value: outcome_counts[result] for result in Result},
        "mistakes": outcome_counts[MISTAKE],
        "weeks": by_age[WEEKS - 1 :: -1],
        "trend": _trend(by_age),
        "examples": [ledgers.case(row, project) for row, project in latest],
    }


def _trend(by_age: list[int]) -> str:
    this, last = by_age[:2]
    if this == sum(by_age):
        return "new"
    if not this and not last:
        return "quiet"
    return direction(last, this)


def direction(before: int, after: int, share_after: float = 0.5) -> str:
    """A difference counts when it is over two standard deviations of what chance gives at an unchanged rate.

    `share_after` is the later period's share of the time, or of the tool calls.
    """
    expected = (before + after) * share_after
    if (after - expected) ** 2 <= 4 * expected * (1 - share_after):
        return "steady"
    return "rising" if after > expected else "falling"
