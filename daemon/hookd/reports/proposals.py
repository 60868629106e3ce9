"""Candidates for a person to judge, from the clusters and from feedback memories. Each carries its evidence."""

import math
import re
import statistics
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from hookd.config.patterns import literal_pattern
from hookd.config.rules import Plan
from hookd.host import Host
from hookd.model.paths import child, is_within
from hookd.model.text import shorten
from hookd.reports.diffs import profile_diff
from hookd.reports.memories import Memory
from hookd.reports.suggestions import suggestions_in
from hookd.reports.summary import Cluster

MAX_CLUSTERS = 10
LINES_STEP = 50

# Rules that no number of findings is a reason to relax.
_NEVER_RELAXED = frozenset({"self-protect", "frozen", "keep-text", "secrets", "destructive", "delete-scope"})
_LINT_RULES = {
    "silent-errors": "such as Ruff's E722 and S110, ESLint's no-empty or Go's errcheck",
    "em-dash": "such as a Vale rule for the character",
}
_LINE_COUNT = re.compile(r"has (\d{1,7}) lines, over the limit of (\d{1,7})")

Kind = Literal["new-rule", "threshold", "lint-rule", "decision-record"]


class Proposal(Struct):
    kind: Kind
    rule: str | None
    title: str
    evidence: list[str]
    diff: str | None = None


class Proposer:
    def __init__(self, host: Host, project: str, plan: Plan) -> None:
        self._host, self._project = host, project
        self._settings = {rule.name: rule.settings for rule in plan.written}

    def proposals(self, clusters: list[Cluster], memories: list[Memory]) -> list[Proposal]:
        found = [self._for_cluster(cluster) for cluster in clusters[:MAX_CLUSTERS]]
        for memory in memories:
            found += self._for_memory(memory)
        merged: dict[str, Proposal] = {}
        for proposal in found:
            first = merged.setdefault(proposal.diff or proposal.title, proposal)
            if first is not proposal:
                first.evidence += proposal.evidence
        return list(merged.values())

    def _for_cluster(self, cluster: Cluster) -> Proposal:
        """The first proposal that fits the cluster."""
        return (
            self._raise_limit(cluster)
            or self._relax_rule(cluster)
            or self._route_tools(cluster)
            or self._lint(cluster)
            or _record_reason(cluster)
        )

    def _raise_limit(self, cluster: Cluster) -> Proposal | None:
        if cluster.rule != "file-size" or _is_mostly_followed(cluster) or not self._is_inside(cluster):
            return None
        if not (limit := _higher_limit(cluster)):
            return None
        folder = cluster.prefix if self._host.files.is_folder(self._path(cluster)) else ""
        title = f"Split the files, or raise the limit for {folder or 'the project'} to {limit} lines"
        if folder:
            title += " and run `hookd trust`"
        diff = self._diff("file-size", {"max-lines": limit}, folder)
        return _proposal("threshold", cluster, title, diff) if diff else None

    def _relax_rule(self, cluster: Cluster) -> Proposal | None:
        """A proposal for a cluster in which the user mostly overrules the rule."""
        if max(cluster.outcomes["allowed"], cluster.mistakes) < cluster.count / 2:
            return None
        rule, where = cluster.rule, cluster.place
        if diff := self._exclusion(cluster):
            return _proposal("threshold", cluster, f"Exclude {where} from {rule}, which you overrule there", diff)
        return _proposal("decision-record", cluster, f"Decide whether {rule} is right for {where}")

    def _exclusion(self, cluster: Cluster) -> str | None:
        may_weaken = cluster.rule in self._settings and cluster.rule not in _NEVER_RELAXED
        if not may_weaken or cluster.is_rest or not self._is_inside(cluster):
            return None
        is_folder = not self._host.files.is_file(self._path(cluster))
        return self._diff(cluster.rule, {"exclude": [literal_pattern(cluster.prefix, is_folder)]})

    def _route_tools(self, cluster: Cluster) -> Proposal | None:
        if cluster.rule != "read-before-edit" or cluster.outcomes["rerouted"] < cluster.count / 4:
            return None
        title, diff = "Turn on route-tools: edits go by the shell", self._diff("route-tools", {})
        return Proposal("new-rule", "route-tools", title, _evidence(cluster), diff) if diff else None

    def _lint(self, cluster: Cluster) -> Proposal | None:
        rule, where = cluster.rule, cluster.place
        if rule in _LINT_RULES:
            return _proposal("lint-rule", cluster, f"Check {where} in CI too, with a rule {_LINT_RULES[rule]}")
        if rule != "lint":
            return None
        title = f"Give the lint rule that fails in {where} an automatic fix"
        if (
            rule in self._settings
            and not _is_mostly_followed(cluster)
            and (diff := self._diff(rule, {"action": "deny"}))
        ):
            return _proposal("lint-rule", cluster, f"{title}, or make it block", diff)
        return _proposal("lint-rule", cluster, title)

    def _for_memory(self, memory: Memory) -> Iterator[Proposal]:
        """The proposals for one memory. There are none if a rule already enforces it."""
        evidence = [f"memory {memory.name}: {shorten(memory.description or memory.text, 200)}"]
        suggestions = list(suggestions_in(f"{memory.description}. {memory.text}"))
        for table, values, title in suggestions:
            name = values.get("name", table)
            if table == "frozen":
                is_needed = table not in self._settings or self._settings[table].patterns() is not None
            else:
                is_needed = name not in self._settings
            if is_needed and (diff := self._diff(table, values)):
                yield Proposal("new-rule", name, title, evidence, diff)
        if not suggestions:
            yield Proposal("decision-record", None, f"Make {memory.name} a rule, or record it as a decision", evidence)

    def _path(self, cluster: Cluster) -> str:
        return child(self._project, cluster.prefix)

    def _is_inside(self, cluster: Cluster) -> bool:
        real = self._host.files.resolve(self._path(cluster))
        return not cluster.prefix.startswith("/") and is_within(real, self._project)

    def _diff(self, table: str, values: dict[str, Any], folder: str = "") -> str | None:
        return profile_diff(self._host, self._project, table, values, folder)


def _record_reason(cluster: Cluster) -> Proposal:
    title = f"Record why {cluster.rule} holds in {cluster.place}, in a path-scoped rule that the agent reads first"
    return _proposal("decision-record", cluster, title)


def _proposal(kind: Kind, cluster: Cluster, title: str, diff: str | None = None) -> Proposal:
    return Proposal(kind, cluster.rule, title, _evidence(cluster), diff)


def _evidence(cluster: Cluster) -> list[str]:
    figures = (
        f"{cluster.count:,} {cluster.rule} findings in {cluster.place}; {cluster.outcome_text or 'no outcome recorded'}"
    )
    return [figures, *(f"{case.id or '-'}: {shorten(case.message or case.subject, 160)}" for case in cluster.examples)]


def _is_mostly_followed(cluster: Cluster) -> bool:
    return cluster.outcomes["complied"] >= cluster.count / 2


def _higher_limit(cluster: Cluster) -> int | None:
    """The round number that the typical recent case fits under."""
    sizes = [int(found[1]) for case in cluster.examples if (found := _LINE_COUNT.search(case.message or ""))]
    return math.ceil(statistics.median(sizes) / LINES_STEP) * LINES_STEP if sizes else None
