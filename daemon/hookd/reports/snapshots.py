"""The figures that one reflection leaves for the next, and what has changed since."""

import hashlib
import math
from collections import defaultdict
from typing import Annotated

import msgspec
from msgspec import Meta, Struct

from hookd.config.rules import Plan
from hookd.reports.ledgers import Filter, Ledgers
from hookd.reports.rows import BY_A_PERSON, clean, in_project
from hookd.reports.summary import Report, direction
from hookd.reports.times import date_of, moment_of

FORMAT_VERSION = 1
PER_CALLS = 1000

Place = tuple[str, str | None]  # a rule, and a prefix or else everywhere
Count = Annotated[int, Meta(ge=0, le=1 << 53)]


class Measure(Struct):
    rule: str
    prefix: str | None  # None for the whole rule
    count: Count


class Snapshot(Struct):
    v: Annotated[int, Meta(le=FORMAT_VERSION)]
    time: str
    calls: Count
    calls_that_day: Count  # so that the next snapshot can tell which of that day's calls came later
    measures: list[Measure]  # of the days whose calls were counted, if any were
    settings: dict[str, str]  # a digest for each rule in force


class Change(Struct):
    rule: str
    prefix: str | None
    settings: str  # "new", "changed", "removed" or "same"
    before: int
    since: int
    rate_before: float | None  # per `PER_CALLS` tool calls
    rate_since: float | None
    verdict: str


class Comparison(Struct):
    time: str
    calls_before: int
    calls_since: int
    changes: list[Change]


def take_snapshot(ledgers: Ledgers, report: Report, plan: Plan, since: float, time: str) -> Snapshot:
    # Calls are counted by the day, so a rate needs the findings of whole days, and only of those that were counted.
    calls = {day: count for day, count in ledgers.calls.items() if _start_of(day) >= since}
    start = _start_of(min(calls)) if calls else since
    places: list[Place] = [(rule.rule, None) for rule in report.rules]
    places += [(found.rule, found.prefix) for found in report.clusters]
    measures = [Measure(*place, count) for place, count in _count(ledgers, places, start).items()]
    today = ledgers.calls.get(date_of(moment_of(time)), 0)
    return Snapshot(
        v=FORMAT_VERSION,
        time=time,
        calls=sum(calls.values()),
        calls_that_day=today,
        measures=measures,
        settings=_digests(plan),
    )


def compare(last: Snapshot, now: Snapshot, ledgers: Ledgers) -> Comparison:
    moment = moment_of(last.time)
    from_that_day = sum(count for day, count in ledgers.calls.items() if day >= date_of(moment))
    calls = max(from_that_day - last.calls_that_day, 0)
    before = {(measure.rule, measure.prefix): measure.count for measure in last.measures}
    rules = {measure.rule for measure in now.measures}
    rules |= {rule for rule in last.settings | now.settings if last.settings.get(rule) != now.settings.get(rule)}
    since = _count(ledgers, [*before, *((rule, None) for rule in sorted(rules))], math.nextafter(moment, math.inf))
    changes = []
    for (rule, prefix), count in since.items():
        earlier = before.get((rule, prefix), 0)
        settings = _settings_change(last.settings.get(rule), now.settings.get(rule))
        changes.append(
            Change(
                rule=clean(rule),
                prefix=clean(prefix) if prefix else prefix,
                settings=settings,
                before=earlier,
                since=count,
                rate_before=_rate(earlier, last.calls),
                rate_since=_rate(count, calls),
                verdict=_verdict(settings, earlier, count, last.calls, calls),
            )
        )
    changes.sort(key=lambda change: (change.settings == "same", change.rule, change.prefix or ""))
    return Comparison(clean(last.time), last.calls, calls, changes)


def _settings_change(old: str | None, new: str | None) -> str:
    if old == new:
        return "same"
    if not old:
        return "new"
    return "changed" if new else "removed"


def _verdict(settings: str, before: int, since: int, calls_before: int, calls_since: int) -> str:
    if not (calls_before and calls_since):
        return "no calls counted"
    if settings == "removed":
        return "not measured"
    if settings == "new" and not before:
        return "no baseline"
    trend = direction(before, since, calls_since / (calls_before + calls_since))
    return "no clear change" if trend == "steady" else trend


def _count(ledgers: Ledgers, places: list[Place], since: float) -> dict[Place, int]:
    counts = dict.fromkeys(places, 0)
    for source in ledgers.sources:
        for row in ledgers.rows(source, Filter(since=since)):
            if row.decision in BY_A_PERSON or not row.rule or (row.rule, None) not in counts:
                continue
            counts[row.rule, None] += 1
            prefix = in_project(row.path, row.project, source.project) if row.path else ""
            while prefix:
                if (row.rule, prefix) in counts:
                    counts[row.rule, prefix] += 1
                prefix = prefix.rpartition("/")[0]
    return counts


def _start_of(day: str) -> float:
    return moment_of(f"{day}T00:00Z")


def _rate(count: int, calls: int) -> float | None:
    return round(count * PER_CALLS / calls, 1) if calls else None


def _digests(plan: Plan) -> dict[str, str]:
    tables = defaultdict(list)
    for rule in plan.in_force:
        tables[rule.name].append(rule.settings)
    return {name: hashlib.sha256(msgspec.json.encode(found)).hexdigest()[:12] for name, found in tables.items()}
