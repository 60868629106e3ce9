"""What to ask before a call that would destroy files of which the journal has no copy."""

import asyncio
from collections.abc import Sequence, Set
from contextlib import suppress

from msgspec.structs import replace

from hookd.analysis.unsaved.finder import UnsavedFinder
from hookd.analysis.zones import Zones
from hookd.engine.verdict import Verdict
from hookd.host import Host
from hookd.host.budget import Budget, OutOfTime
from hookd.model.findings import STRICTNESS, Finding
from hookd.model.text import counted

GIT_SECONDS = 1.0


async def objection_to(verdict: Verdict, unheld: Set[str], host: Host) -> Finding | None:
    """One finding for all the files that had to be kept, and were not."""
    findings = {keep.path: keep.otherwise for keep in verdict.keeps if keep.otherwise and keep.path in unheld}
    if not findings or verdict.is_overridden:
        return None
    paths = await asyncio.to_thread(_unsaved, list(findings), host.at(host.cwd, Budget(GIT_SECONDS)), verdict.project)
    if not paths:
        return None
    first = max((findings[path] for path in paths), key=lambda finding: STRICTNESS[finding.decision])
    others = tuple(path for path in paths if path != first.path)
    more = f", nor of {counted(len(others), 'other file')}" if others else ""
    return replace(first, problem=first.problem + more, also=others)


def _unsaved(paths: Sequence[str], host: Host, project: str) -> Sequence[str]:
    """Prediction does not ask git about a small file, so some may be committed, or build output."""
    finder = UnsavedFinder(host, Zones(host, project))
    with suppress(OutOfTime):
        return [path for path in paths if finder.below(path, ()).files]
    return paths
