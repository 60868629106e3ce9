"""From what the policies yield to the findings of a verdict."""

from collections.abc import Iterable
from itertools import islice

from msgspec.structs import replace

from hookd.analysis.redaction import stored_message
from hookd.config.rules import Rule
from hookd.model.events import Event
from hookd.model.findings import STRICTNESS, Decision, Finding, new_id
from hookd.model.session import Fact, Session

MAX_FINDINGS = 20


def as_configured(finding: Finding, rule: Rule) -> Finding:
    """With the table's name, `action` and `reason`."""
    decision = finding.decision
    if rule.settings.action and decision is not Decision.WARN:
        decision = Decision(rule.settings.action)
    if decision is Decision.DENY and not finding.certain:
        decision = Decision.ASK
    return replace(finding, decision=decision, rule=rule.name, reason=finding.reason or rule.settings.reason)


def only_possible(finding: Finding, tool: str) -> Finding:
    """An MCP tool may run its command on another machine, or not at all, so a refusal becomes a question."""
    decision = Decision.ASK if finding.decision is Decision.DENY else finding.decision
    problem = f"if `{tool}` runs this as Bash would, {finding.problem}"
    return replace(finding, decision=decision, certain=False, problem=problem)


def settled(findings: Iterable[Finding], event: Event, session: Session) -> tuple[Finding, ...]:
    """Strictest first, each with an id. Layers that say the same thing say it once."""
    strictest_of_each: dict[tuple[str, str | None, str], Finding] = {}
    for finding in sorted(findings, key=lambda finding: (STRICTNESS[finding.decision], bool(finding.reason))):
        key = (finding.rule, finding.path, finding.problem)
        same = strictest_of_each.get(key)
        is_restored = same and same.restores and same.paths == finding.paths
        strictest_of_each[key] = replace(finding, restores=True) if is_restored else finding
    ranked = sorted(strictest_of_each.values(), key=lambda finding: -STRICTNESS[finding.decision])
    needed = islice((finding for finding in ranked if not _is_needless(finding, ranked)), MAX_FINDINGS)
    return tuple(replace(finding, id=new_id()) for finding in needed if not was_told(finding, event, session))


def was_told(finding: Finding, event: Event, session: Session) -> bool:
    return finding.once and session.knows(Fact.TOLD, stored_message(finding, event))


def _is_needless(finding: Finding, others: Iterable[Finding]) -> bool:
    if not finding.unless or finding.reason:
        return False
    as_strict = (other for other in others if STRICTNESS[other.decision] >= STRICTNESS[finding.decision])
    return {path for other in as_strict if other.rule == finding.unless for path in other.paths} >= set(finding.paths)
