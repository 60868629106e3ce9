"""Judge the examples that a settings file gives for itself. Nothing is run."""

import asyncio
from collections.abc import Iterator, Sequence

import msgspec
from msgspec import Struct

from hookd.config.layers import Layer, Layers
from hookd.config.schema import Example, Examples, NamedSettings
from hookd.engine.verdict import failure
from hookd.host import Host
from hookd.model.client import BadEvent
from hookd.model.findings import Decision, Finding
from hookd.pipeline.pipeline import Pipeline
from hookd.pipeline.runner import InlineRunner
from hookd.store.sessions import Sessions

# An example comes from no session, so it could never have read a file.
NEEDS_A_SESSION = "read-before-edit"


class Trial(Struct, frozen=True):
    file: str
    rule: str | None  # None for one in [examples]
    expected: str  # stop or pass
    example: Example
    ok: bool
    messages: list[str]

    @property
    def spelled(self) -> str:
        example = self.example
        return example if isinstance(example, str) else f"{example.tool} {msgspec.json.encode(example.input).decode()}"


def trials(layer: Layer, settings: Layers, host: Host) -> Iterator[Trial]:
    """Each is judged in the profile's own folder."""
    groups: list[tuple[str | None, Examples | NamedSettings]] = [(None, layer.document.examples)]
    tables = (table.settings for table in layer.document.tables)
    groups += [(table.name, table) for table in tables if isinstance(table, NamedSettings) and table.action != "off"]
    for rule, group in groups:
        for expected, examples in (("stop", group.stop), ("pass", group.pass_)):
            for example in examples:
                errors, findings = _judged(example, layer.root or host.cwd, settings, host)
                stops = [finding.message for finding in findings if _counts(finding, rule)]
                is_ok = not errors and bool(stops) == (expected == "stop")
                yield Trial(layer.path, rule, expected, example, is_ok, errors or stops)


def _judged(example: Example, folder: str, settings: Layers, host: Host) -> tuple[list[str], Sequence[Finding]]:
    """An example that could not be checked gets `ask`, which proves nothing about a rule."""
    try:
        if isinstance(example, str):
            event = host.client.command_event(example, folder)
        else:
            event = host.client.tool_event(example.tool, example.input, folder)
    except BadEvent as error:
        return [str(error)], []
    pipeline = Pipeline(host.places, InlineRunner(settings), Sessions())
    findings = asyncio.run(pipeline.handle(host.client, event, dict(host.environment))).findings
    unchecked = failure(event, "", "").problem
    return [finding.message for finding in findings if finding.problem.startswith(unchecked)], findings


def _counts(finding: Finding, rule: str | None) -> bool:
    if rule:
        return finding.rule == rule
    return finding.decision is not Decision.WARN and finding.rule != NEEDS_A_SESSION
