"""A reflection: proposals and a comparison with the last one, as text and as a dated file."""

import hashlib
import os
import textwrap
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from hookd.config.rules import Plan
from hookd.host.saving import make_private_folder
from hookd.model.paths import child
from hookd.model.text import counted, printable
from hookd.reports.ledgers import Filter, Ledgers
from hookd.reports.lines import open_plain
from hookd.reports.memories import Memory, feedback_for
from hookd.reports.proposals import Proposal, Proposer
from hookd.reports.snapshots import PER_CALLS, Comparison, Snapshot, compare, take_snapshot
from hookd.reports.summary import Cluster, report_of
from hookd.reports.times import NO_TIME, moment_of
from hookd.store import ledger

MAX_FILE_BYTES = 4 << 20
WIDTH = 96

_FENCE = "\n```json\n"


class Reflection(Struct):
    total: int
    proposals: list[Proposal]
    comparison: Comparison | None
    clusters: list[Cluster]
    memories: list[Memory]
    snapshot: Snapshot
    skipped: dict[str, int]
    file: str | None = None


def reflect_on(ledgers: Ledgers, plan: Plan, since: float) -> Reflection:
    report = report_of(ledgers, Filter(since=since))
    memories = feedback_for(ledgers.project, ledgers.places)
    proposals = Proposer(ledgers.host, ledgers.checkout, plan).proposals(report.clusters, memories)
    snapshot = take_snapshot(ledgers, report, plan, since, ledger.timestamp())
    last = _last_snapshot(_folder(ledgers))
    comparison = compare(last, snapshot, ledgers) if last else None
    return Reflection(
        total=report.total,
        proposals=proposals,
        comparison=comparison,
        clusters=report.clusters,
        memories=memories,
        snapshot=snapshot,
        skipped=report.skipped,
    )


def sections(reflection: Reflection) -> Iterator[tuple[str, list[str]]]:
    """Headings and their lines. Only the lines hold text from a ledger or a memory."""
    findings, clusters = counted(reflection.total, "finding"), counted(len(reflection.clusters), "cluster")
    calls = counted(reflection.snapshot.calls, "tool call")
    memories = counted(len(reflection.memories), "feedback memory", "feedback memories")
    yield "Figures", [f"{findings}, {clusters}, {calls} and {memories}."]
    yield "Since the last reflection", _compared(reflection.comparison)
    for number, proposal in enumerate(reflection.proposals, 1):
        lines = textwrap.wrap(f"{proposal.title}.", WIDTH)
        for fact in proposal.evidence:
            lines += textwrap.wrap(fact, WIDTH, initial_indent="- ", subsequent_indent="  ")
        if proposal.diff:
            lines += ["", *proposal.diff.splitlines()]
        yield f"Proposal {number}: {proposal.kind.replace('-', ' ')}", lines


def save(reflection: Reflection, ledgers: Ledgers) -> str:
    """Save the reflection as Markdown that ends with its snapshot. Text from elsewhere goes in code blocks."""
    time, folder = reflection.snapshot.time, _folder(ledgers)
    parts = [f"# Reflection of {time[:10]}\n"]
    for heading, lines in sections(reflection):
        parts += [f"## {heading}\n", "".join(f"    {line}\n" for line in lines)]
    snapshot = msgspec.json.format(msgspec.json.encode(reflection.snapshot)).decode()
    parts.append(f"## Snapshot\n{_FENCE}{snapshot}\n```\n")
    name = f"reflect-{time.replace(':', '')}.md"
    if folder.name == ledger.PROJECT_FOLDER:
        descriptor = ledger.open_project_folder(ledgers.project)
    else:
        make_private_folder(ledgers.places.state)
        make_private_folder(str(folder))
        descriptor = os.open(folder, os.O_RDONLY)
    ledger.append_in(descriptor, name, "\n".join(parts).encode())
    return printable(str(folder / name))


def _compared(comparison: Comparison | None) -> list[str]:
    if comparison is None:
        return ["This is the first. The next one is compared with it."]
    lines = [
        f"{counted(comparison.calls_before, 'tool call')} before {comparison.time[:10]} and "
        f"{comparison.calls_since} since. In brackets: per {PER_CALLS:,} calls."
    ]
    for change in comparison.changes:
        name = change.rule if change.settings == "same" else f"{change.rule} ({change.settings} settings)"
        if change.prefix:
            name = f"  in {change.prefix}"
        before, since = _figure(change.before, change.rate_before), _figure(change.since, change.rate_since)
        lines.append(f"{name:<40} {before:>14} -> {since:<14} {change.verdict}")
    return lines


def _figure(count: int, rate: float | None) -> str:
    return f"{count}" if rate is None else f"{count} ({rate})"


def _folder(ledgers: Ledgers) -> Path:
    """Where reflections are saved: beside the project's ledger, unless that folder is a link or git tracks it."""
    host, project = ledgers.host, ledgers.project
    own = child(project, ledger.PROJECT_FOLDER)
    is_tracked = host.checkout_of(project) and host.git.names(project, "ls-files", "--", ledger.PROJECT_FOLDER)
    if is_tracked or os.path.islink(own):
        return Path(ledgers.places.state, "reflections", hashlib.sha256(os.fsencode(project)).hexdigest()[:16])
    return Path(own)


def _last_snapshot(folder: Path) -> Snapshot | None:
    """The newest snapshot that can be read."""
    for path in sorted(folder.glob("reflect-*.md"), reverse=True):
        with suppress(OSError, ValueError, RecursionError), open_plain(str(path)) as file:
            text = file.read(MAX_FILE_BYTES).decode().rpartition(_FENCE)[2].rpartition("```")[0]
            snapshot = msgspec.json.decode(text, type=Snapshot)
            if moment_of(snapshot.time) != NO_TIME:
                return snapshot
    return None
