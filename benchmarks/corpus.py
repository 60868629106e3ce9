"""What the benchmarks share: a lab project, a file of real commands, and percentiles."""

import json
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from tests.support.installed import scratch_home
from tests.support.lab import Lab, build_project


@contextmanager
def fresh_lab() -> Iterator[Lab]:
    with tempfile.TemporaryDirectory() as template, scratch_home(Lab, template=build_project(template)) as lab:
        yield lab


def load_commands(path: str, lab: Lab) -> list[str]:
    """JSON lines with a `command` each. They are only ever judged, never run."""
    lines = Path(path).read_text().split("\n")
    return [json.loads(line)["command"].replace("/home/user", str(lab.path)) for line in lines if line]


def percentile(values: Sequence[float], percent: int) -> float:
    return sorted(values)[min(len(values) * percent // 100, len(values) - 1)]
