"""The report as one HTML page that needs no script and no network."""

import math
from collections import Counter
from datetime import date, timedelta
from pathlib import Path

import jinja2

from hookd.model.text import counted
from hookd.reports.summary import Report

MAX_BARS = 60
MIN_BARS = 14
MAX_CLUSTERS = 20


def render(template: str, **values: object) -> str:
    loader = jinja2.FileSystemLoader(Path(__file__).parent)
    environment = jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["number"] = "{:,}".format
    environment.filters["counted"] = counted
    return environment.get_template(template).render(values)


def page_of(report: Report) -> str:
    days_a_bar, bars = _timeline(report.days)
    return render(
        "page.html",
        report=report,
        clusters=report.clusters[:MAX_CLUSTERS],
        outcomes=sum((Counter(rule.outcomes) for rule in report.rules), Counter()),
        bars=bars,
        days_a_bar=days_a_bar,
    )


def _timeline(days: dict[str, int]) -> tuple[int, list[tuple[date, int]]]:
    """How many days a bar covers, and each bar's first day and count."""
    if not days:
        return 1, []
    last = date.fromisoformat(max(days))
    span = max((last - date.fromisoformat(min(days))).days + 1, MIN_BARS)
    first, width = last - timedelta(span - 1), math.ceil(span / MAX_BARS)
    counts = [0] * math.ceil(span / width)
    for day, count in days.items():
        counts[(date.fromisoformat(day) - first).days // width] += count
    return width, [(first + timedelta(number * width), count) for number, count in enumerate(counts)]
