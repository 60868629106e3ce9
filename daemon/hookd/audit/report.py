"""The counts, in the shape that `hookd audit --json` prints."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from msgspec import Struct

from hookd.audit.judging import AFTERWARDS
from hookd.audit.sources import Transcript
from hookd.audit.tally import Counts, Tally
from hookd.common.redact import redact
from hookd.common.text import printable
from hookd.host import Host
from hookd.model.findings import Decision

KINDS = ("read", "search", "list", "edit")
DECISIONS = (Decision.DENY.value, Decision.ASK.value, AFTERWARDS, Decision.WARN.value)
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


class Refusals(Struct):
    rule: str
    deny: int
    ask: int
    afterwards: int
    warn: int
    examples: list[Case]


class Period(Struct):
    name: str
    calls: int
    stopped: int  # denied or asked about
    unjudged: int
    operations: Operations
    scoped_rules: list[ScopedRule]
    refusals: list[Refusals]


class Report(Struct):
    transcripts: int
    bytes: int
    periods: list[Period]
    skipped: dict[str, int]
    not_judged: list[str]
    note: str = NOTE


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
    programs = [Program(_safe(program), route, kind, count) for (route, kind, program), count in ranked]
    tool, shell = (sum(one.count for one in programs if one.route == route) for route in ("tool", "shell"))
    measures = ScopedRule.__struct_fields__[1:]
    rules = [
        ScopedRule(_safe(host.show(path)), *(tally.rule_files[path, measure] for measure in measures))
        for path in rule_files
    ]
    refusals = sorted(
        (_refusals(rule, tally) for rule in tally.examples), key=lambda one: (-one.deny - one.ask, one.rule)
    )
    totals = tally.totals
    operations = Operations(tool, shell, programs)
    return Period(name, totals["calls"], totals["stopped"], totals["unjudged"], operations, rules, refusals)


def _refusals(rule: str, tally: Tally) -> Refusals:
    cases = [
        Case(_moment(example.time), _safe(example.session), _safe(example.call), example.message)
        for example in tally.examples[rule]
    ]
    deny, ask, afterwards, warn = (tally.findings[rule, decision] for decision in DECISIONS)
    return Refusals(rule, deny, ask, afterwards, warn, cases)


def _moment(time: float) -> str:
    return datetime.fromtimestamp(time, UTC).isoformat(timespec="seconds")


def _safe(text: str) -> str:
    return printable(redact(text))
