"""The counts of one period. Tallies of separate transcripts add up."""

from collections import Counter
from dataclasses import dataclass, field

from msgspec import Struct


class Example(Struct, frozen=True, order=True):
    time: float
    session: str
    call: str
    message: str
    decision: str
    agent: str


@dataclass
class Tally:
    totals: Counter[str] = field(default_factory=Counter)
    operations: Counter[tuple[str, str, str]] = field(default_factory=Counter)  # by route, kind and program
    rule_files: Counter[tuple[str, str]] = field(default_factory=Counter)  # by file and measure
    findings: Counter[tuple[str, str]] = field(default_factory=Counter)  # by rule and decision
    examples: dict[str, list[Example]] = field(default_factory=dict)  # by rule, one for each call counted

    def add(self, other: "Tally") -> None:
        self.totals.update(other.totals)
        self.operations.update(other.operations)
        self.rule_files.update(other.rule_files)
        self.findings.update(other.findings)
        for rule, examples in other.examples.items():
            self.examples.setdefault(rule, []).extend(examples)


@dataclass
class Counts:
    """Without a date to split at, everything is `before`."""

    before: Tally = field(default_factory=Tally)
    after: Tally = field(default_factory=Tally)
    skipped: Counter[str] = field(default_factory=Counter)

    def add(self, other: "Counts") -> None:
        self.before.add(other.before)
        self.after.add(other.after)
        self.skipped.update(other.skipped)
