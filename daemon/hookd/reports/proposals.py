"""Candidates for a person to judge, from the clusters and from feedback memories. Each carries its evidence."""

import math
import re
import statistics
from collections.abc import Iterator
from typing import Any, Literal

from msgspec import Struct

from hookd.common.paths import child, is_within
from hookd.common.text import shorten
from hookd.config.patterns import literal_pattern
from hookd.config.rules import Plan
from hookd.host import Host
from hookd.reports.diffs import profile_diff
from hookd.reports.memories import Memory
from hookd.reports.summary import Cluster

MAX_CLUSTERS = 10
LINES_STEP = 50

# Counting is no ground for weakening these.
_GUARDS = frozenset({"self-protect", "frozen", "keep-text", "secrets", "destructive", "delete-scope"})
_LINT_RULES = {
    "silent-errors": "such as Ruff's E722 and S110, ESLint's no-empty or Go's errcheck",
    "em-dash": "such as a Vale rule for the character",
}
_LINE_COUNT = re.compile(r"has (\d{1,7}) lines, over the limit of (\d{1,7})")
_DO_NOT = r"\b(?:never|do not|don['\u2019]t|no|avoid|stop)\b"
_ASKS_FOR = {
    "em-dash": rf"{_DO_NOT}[^.]{{0,40}}\bem[ -]?dash",
    "comments": rf"{_DO_NOT} (?:(?:add|writ|leav)\w* )?(?:(?:any|code|inline) )*comments\b(?! on\b)",
    "silent-errors": rf"{_DO_NOT}[^.]{{0,30}}\b(?:swallow|bare except|empty catch|silent(?:ly)? (?:err|fail|ignor))",
}
_LINE_LIMIT = re.compile(r"(?i)\bfiles?\b[^.]{0,40}\b(?:under|below|over|than|most|exceeds?) (\d{2,5}) lines")
_NOT_TO_EDIT = re.compile(
    rf"(?i){_DO_NOT} (?:edit|touch|modify|chang)\w* (?:\w+ ){{0,3}}`?([\w.@/-]*[./][\w.@/-]*[\w/])"
)
_NOT_TO_RUN = re.compile(rf"(?i){_DO_NOT} (?:run|use|running|using) `([a-z][\w-]*(?: [\w-]+){{0,3}})`")


class Proposal(Struct):
    kind: Literal["new-rule", "threshold", "lint-rule", "decision-record"]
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
        rule, where, outcomes, half = cluster.rule, cluster.place, cluster.outcomes, cluster.count / 2
        evidence = [f"{cluster.count:,} {rule} findings in {where}; {cluster.sequel or 'no outcome recorded'}"]
        evidence += [f"{case.id or '-'}: {shorten(case.message or case.subject, 160)}" for case in cluster.examples]
        path = child(self._project, cluster.prefix)
        is_inside = not cluster.prefix.startswith("/") and is_within(self._host.files.resolve(path), self._project)
        is_folder = not self._host.files.is_file(path)
        is_overruled = max(outcomes["allowed"], cluster.mistakes) >= half

        if rule == "file-size" and is_inside and outcomes["complied"] < half and (limit := _roomier_limit(cluster)):
            folder = cluster.prefix if self._host.files.is_folder(path) else ""
            title = f"Split the files, or raise the limit for {folder or 'the project'} to {limit} lines"
            title += " and run `hookd trust`" * bool(folder)
            if diff := self._diff(rule, {"max-lines": limit}, folder):
                return Proposal("threshold", rule, title, evidence, diff)
        if is_overruled:
            pattern = literal_pattern(cluster.prefix, is_folder)
            may_exclude = is_inside and rule not in _GUARDS and rule in self._settings and not cluster.is_rest
            if may_exclude and (diff := self._diff(rule, {"exclude": [pattern]})):
                return Proposal(
                    "threshold", rule, f"Exclude {where} from {rule}, which you overrule there", evidence, diff
                )
            return Proposal("decision-record", rule, f"Decide whether {rule} is right for {where}", evidence)
        slips_by = rule == "read-before-edit" and outcomes["rerouted"] >= half / 2
        if slips_by and (diff := self._diff("route-tools", {})):
            return Proposal("new-rule", "route-tools", "Turn on route-tools: edits go by the shell", evidence, diff)
        if rule == "lint":
            diff = (
                self._diff(rule, {"action": "deny"}) if rule in self._settings and outcomes["complied"] < half else None
            )
            title = f"Give the lint rule that fails in {where} an automatic fix" + ", or make it block" * bool(diff)
            return Proposal("lint-rule", rule, title, evidence, diff)
        if rule in _LINT_RULES:
            return Proposal("lint-rule", rule, f"Check {where} in CI too, with a rule {_LINT_RULES[rule]}", evidence)
        title = f"Record why {rule} holds in {where}, in a path-scoped rule that Claude reads first"
        return Proposal("decision-record", rule, title, evidence)

    def _for_memory(self, memory: Memory) -> Iterator[Proposal]:
        """A memory that a rule already enforces needs nothing."""
        evidence = [f"memory {memory.name}: {shorten(memory.description or memory.text, 200)}"]
        wishes = list(_wishes(f"{memory.description}. {memory.text}"))
        for table, values, title in wishes:
            name = values.get("name", table)
            if table == "frozen":
                is_needed = table not in self._settings or self._settings[table].patterns() is not None
            else:
                is_needed = name not in self._settings
            if is_needed and (diff := self._diff(table, values)):
                yield Proposal("new-rule", name, title, evidence, diff)
        if not wishes:
            yield Proposal("decision-record", None, f"Make {memory.name} a rule, or record it as a decision", evidence)

    def _diff(self, table: str, values: dict[str, Any], folder: str = "") -> str | None:
        return profile_diff(self._host, self._project, table, values, folder)


def _roomier_limit(cluster: Cluster) -> int | None:
    """The round number that the typical recent case fits under."""
    sizes = [int(found[1]) for case in cluster.examples if (found := _LINE_COUNT.search(case.message or ""))]
    return math.ceil(statistics.median(sizes) / LINES_STEP) * LINES_STEP if sizes else None


def _wishes(text: str) -> Iterator[tuple[str, dict[str, Any], str]]:
    """The table, values and title for each wording that maps to a policy. The skill judges the others."""
    for table, wording in _ASKS_FOR.items():
        if re.search(wording, text, re.IGNORECASE):
            yield table, {}, f"Turn on {table}"
    if limit := _LINE_LIMIT.search(text):
        yield "file-size", {"max-lines": int(limit[1])}, f"Limit files to {limit[1]} lines"
    for path in dict.fromkeys(_NOT_TO_EDIT.findall(text)):
        yield "frozen", {"paths": [path]}, f"Freeze {path}"
    for command in dict.fromkeys(_NOT_TO_RUN.findall(text)):
        program, *arguments = command.split()
        name = "-".join(["no", *re.findall("[a-z0-9]+", command.lower())])
        values = {"name": name, "program": program} | ({"args": arguments} if arguments else {})
        yield "rule", values | {"reason": f"The user has asked not to run `{command}`."}, f"Refuse `{command}`"
