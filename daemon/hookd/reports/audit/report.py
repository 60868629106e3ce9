"""The counts, in the shape that `hookd audit --json` prints."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from msgspec import Struct

from hookd.host import Host
from hookd.model.findings import Decision
from hookd.reports.audit.judging import AFTERWARDS
from hookd.reports.audit.sources import Transcript
from hookd.reports.audit.tally import Counts, Example, Tally
from hookd.reports.rows import clean

KINDS = ("read", "search", "list", "edit")
DECISIONS = (Decision.DENY.value, Decision.ASK.value, AFTERWARDS, Decision.WARN.value)
MEASURES = ("tool_touches", "shell_touches", "needed", "loaded", "loads")
SKIPPED = ("broken", "unknown", "unreadable", "invalid", "copied")
NOTE = "Files and git's state are judged as they are now, not as they were at the time."


class Program(Struct):
    program: str
    route: str  # "tool" or "shell"
    kind: str
    count: int


class Operations(Struct):
    tool: int
    shell: int
    programs: list[Program]

    @classmethod
    def of(cls, programs: list[Program]) -> "Operations":
        tool = sum(program.count for program in programs if program.route == "tool")
        shell = sum(program.count for program in programs if program.route == "shell")
        return cls(tool, shell, programs)


class ScopedRule(Struct):
    rule: str
    tool_touches: int
    shell_touches: int
    needed: int  # contexts in which its files were touched
    loaded: int  # those of them that held the rule
    loads: int


class Case(Struct):
    time: str
    session: str
    call: str
    message: str
    decision: str  # one of DECISIONS
    agent: str | None  # None for the main agent


class Refusals(Struct):
    rule: str
    deny: int
    ask: int
    afterwards: int
    warn: int
    examples: list[Case]  # every call that is counted, newest first


class Period(Struct):
    name: str
    calls: int
    stopped: int  # denied or asked about
    unjudged: int
    operations: Operations
    scoped_rules: list[ScopedRule]
    refusals: list[Refusals]
    blocked_afterwards: int  # of the calls that were not stopped


class Report(Struct):
    transcripts: int
    bytes: int
    periods: list[Period]
    skipped: dict[str, int]
    not_judged: list[str]
    note: str = NOTE

    @property
    def is_split(self) -> bool:
        return len(self.periods) > 1


def report_of(
    counts: Counts,
    transcripts: Sequence[Transcript],
    host: Host,
    *,
    is_split: bool,
    rule_files: Iterable[str],
    not_judged: list[str],
) -> Report:
    """Each period lists the same rule files: those given, and any other that was touched or loaded."""
    tallies = {"before": counts.before, "after": counts.after} if is_split else {"all": counts.before}
    files = sorted({*rule_files, *(path for tally in tallies.values() for path, _ in tally.rule_files)})
    return Report(
        len(transcripts),
        sum(transcript.size for transcript in transcripts),
        [_period(name, tally, files, host) for name, tally in tallies.items()],
        {kind: counts.skipped[kind] for kind in SKIPPED},
        not_judged,
    )


def _period(name: str, tally: Tally, rule_files: list[str], host: Host) -> Period:
    ranked = sorted(tally.operations.items(), key=lambda item: (-item[1], item[0]))
    programs = [Program(clean(program), route, kind, count) for (route, kind, program), count in ranked]
    refusals = [_refusals(rule, tally) for rule in tally.examples]
    return Period(
        name,
        tally.totals["calls"],
        tally.totals["stopped"],
        tally.totals["unjudged"],
        Operations.of(programs),
        [_scoped_rule(path, tally, host) for path in rule_files],
        sorted(refusals, key=lambda one: (-one.deny - one.ask, one.rule)),
        tally.totals["blocked_afterwards"],
    )


def _scoped_rule(path: str, tally: Tally, host: Host) -> ScopedRule:
    return ScopedRule(clean(host.show(path)), *(tally.rule_files[path, measure] for measure in MEASURES))


def _refusals(rule: str, tally: Tally) -> Refusals:
    cases = list(map(_case, sorted(tally.examples[rule], reverse=True)))
    deny, ask, afterwards, warn = (tally.findings[rule, decision] for decision in DECISIONS)
    return Refusals(rule, deny, ask, afterwards, warn, cases)


def _case(example: Example) -> Case:
    return Case(
        time=_moment(example.time),
        session=clean(example.session),
        call=clean(example.call),
        message=example.message,
        decision=example.decision,
        agent=clean(example.agent) or None,
    )


def _moment(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")
