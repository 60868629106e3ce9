"""Layers, added up into rules.

Every table is a rule of its own, so a layer can always tighten. It relaxes the rules of outer layers only once the
user has approved that, only below its own folder, and never for a policy that guards files.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from hookd.config.document import DEFAULT_FLOOR, Table
from hookd.config.layers import Layer
from hookd.config.plugins import Plugin
from hookd.config.records import Approvals
from hookd.config.registry import Policy, policies
from hookd.config.schema import NamedSettings, Settings, allows_more, relaxable_fields
from hookd.config.scope import Area, Scope
from hookd.host import Host
from hookd.model.events import Moment
from hookd.model.paths import is_within

_REFUSING_MOMENTS = frozenset({Moment.BEFORE_CALL, Moment.AFTER_CALL, Moment.FINISH})


class Rule(Struct, frozen=True):
    """One table with the paths that it governs."""

    policy: Policy
    settings: Settings
    scope: Scope
    origin: str  # a file, or "defaults"
    root: str | None = None  # the folder that relative paths in `settings` start from
    folds_case: bool = False

    @property
    def name(self) -> str:
        """The name that the rule's findings carry."""
        return self.settings.name if isinstance(self.settings, NamedSettings) else self.policy.name

    def excludes_current_folder(self, host: Host) -> bool:
        """Whether the session's folder is left out of it."""
        return any(area.holds(host.cwd, True, host) for area in self.scope.exceptions)


class Plan(Struct, frozen=True):
    """The rules that a list of layers adds up to."""

    written: tuple[Rule, ...]  # the defaults and one rule a table, before any is relaxed
    active: dict[Moment, list[Rule]]
    guarding: tuple[Rule, ...]  # the rules whose files are compared before and after a call
    waiting: tuple[tuple[Layer, Table], ...]  # the tables that wait for `hookd trust`
    waiting_plugins: tuple[Plugin, ...]
    in_force: tuple[Rule, ...]

    def is_waiting(self, policy: Policy) -> bool:
        """Whether a table of the policy, or its plug-in, waits for `hookd trust`."""
        in_plugin = any(policy in plugin.policies.values() for plugin in self.waiting_plugins)
        return in_plugin or any(table.policy is policy for _, table in self.waiting)

    def refusing(self, host: Host) -> list[Rule]:
        """The rules worth knowing in advance: those that a person turned on, and that refuse something here."""
        return [
            rule
            for rule in self.in_force
            if not _REFUSING_MOMENTS.isdisjoint(rule.policy.checks)
            and not (rule.policy.default and not rule.policy.origin)
            and rule.settings.action != "warn"
            and rule.settings.summary() is not None
            and not rule.excludes_current_folder(host)
            and rule.policy.name not in host.client.capabilities.skipped_policies
        ]


def approvals_needed(layer: Layer) -> Approvals:
    """What `hookd trust` approves."""
    return {part.name: part.to_approve for part in _parts(layer) if part.to_approve}


def _parts(layer: Layer) -> tuple[Table | Plugin, ...]:
    return (*_tables(layer), *layer.plugins) if layer.plugins else layer.document.tables


def approved_parts(layer: Layer, approved: dict[str, Approvals]) -> set[str]:
    """The tables and plug-ins that were approved as they now are, in this very file or in the main checkout's."""
    records = [approved[key] for key in (layer.trust_key, layer.path) if key in approved]
    return {part.name for record in records for part in _parts(layer) if record.get(part.name) == part.to_approve}


def plan_for(layers: tuple[Layer, ...], approved: dict[str, Approvals]) -> Plan:
    return _plan(layers, frozenset((layer, name) for layer in layers for name in approved_parts(layer, approved)))


@lru_cache(maxsize=256)
def _plan(layers: tuple[Layer, ...], trusted: frozenset[tuple[Layer, str]]) -> Plan:
    rules = [Rule(policy, policy.settings(), Scope(), "defaults") for policy in policies().values() if policy.default]
    floor = next((layer.document.floor for layer in layers if layer.root is None), DEFAULT_FLOOR)
    written, waiting = list(rules), []
    unapproved = [plugin for layer in layers for plugin in layer.plugins if (layer, plugin.name) not in trusted]
    owned = [plugin for layer in layers for plugin in layer.plugins]
    # A local profile can name a plug-in whose own profile is ignored, so that nobody has approved it.
    unowned = [plugin for layer in layers for plugin in layer.known_plugins if plugin not in owned]
    unapproved_policies = {policy for plugin in unapproved + unowned for policy in plugin.policies.values()}
    for layer in layers:
        for table in _tables(layer):
            outer = [rule for rule in rules if _is_outer(rule, table, layer)]
            own = _own_rule(layer, table, outer)
            relaxed = [rule for rule in outer if _relaxations(rule, table)]
            written.append(own)
            if table.policy in unapproved_policies:
                continue
            if layer.root is None or (layer, table.name) in trusted:
                rules = [new for rule in rules for new in (_relax(rule, layer, table) if rule in relaxed else [rule])]
            elif table.policy.runs_programs:
                waiting.append((layer, table))
                continue
            elif relaxed:
                waiting.append((layer, table))
            rules.append(own)
        fallbacks = list(_fallback_rules(layer, floor))
        rules += fallbacks
        written += fallbacks
    on = [rule for rule in rules if rule.settings.action != "off"]
    active = {
        moment: [rule for rule in on if moment in rule.policy.checks and not rule.settings.skips(moment)]
        for moment in Moment
    }
    guarding = tuple(rule for rule in on if rule.policy.guards_files)
    return Plan(
        written=tuple(written),
        active=active,
        guarding=guarding,
        waiting=tuple(waiting),
        waiting_plugins=tuple(unapproved),
        in_force=tuple(on),
    )


def _tables(layer: Layer) -> Iterator[Table]:
    """The layer's tables. A project's plug-in that is on by default counts as an empty table."""
    yield from layer.document.tables
    named = {table.name for table in layer.document.tables}
    for plugin in layer.plugins:
        defaults = (policy for policy in plugin.policies.values() if policy.default and policy.name not in named)
        yield from (Table(policy, policy.settings(), {}) for policy in defaults)


def _is_outer(rule: Rule, table: Table, layer: Layer) -> bool:
    if rule.policy is not table.policy or not rule.policy.is_relaxable:
        return False
    return all(area.root is None or is_within(layer.root or "/", area.root) for area in rule.scope.areas)


def _area(layer: Layer, lines: tuple[str, ...] | None) -> Area:
    return Area(layer.root, lines, folds_case=layer.folds_case)


def own_scope(layer: Layer, settings: Settings) -> Scope:
    excluded = (_area(layer, settings.exclude),) if settings.exclude else ()
    return Scope((_area(layer, settings.patterns()),), excluded)


def _own_rule(layer: Layer, table: Table, outer: list[Rule]) -> Rule:
    """The rule for a table. Keys that it leaves out come from the nearest outer layer that has the policy on."""
    settings, scope = table.settings, own_scope(layer, table.settings)
    if outer and (nearest := outer[-1]).settings.action != "off":
        inherited = {field: getattr(nearest.settings, field) for field in relaxable_fields(type(settings))}
        written = {field: _added(inherited.get(field), value) for field, value in table.written.items()}
        settings = replace(settings, **(inherited | written))
        scope = Scope(scope.areas, scope.exceptions + nearest.scope.exceptions)
    return Rule(table.policy, settings, scope, layer.path, layer.root, layer.folds_case)


def _added(outer: Any, inner: Any) -> Any:
    return outer + inner if isinstance(outer, tuple) else inner


def _relaxations(rule: Rule, table: Table) -> dict[str, Any]:
    return {
        field: _added(getattr(rule.settings, field), table.written[field])
        for field in table.relaxable_values
        # Equal patterns in two layers start from different folders.
        if allows_more(
            type(rule.settings),
            field,
            () if field == "exclude" else getattr(rule.settings, field),
            table.written[field],
        )
    }


def _relax(rule: Rule, layer: Layer, table: Table) -> list[Rule]:
    """Split an outer rule in two: as it was outside the table's scope, and relaxed inside."""
    own, outer = own_scope(layer, table.settings), rule.scope
    outside = replace(rule, scope=Scope(outer.areas, outer.exceptions + own.exceptions + own.areas))
    inside = replace(
        rule,
        settings=replace(rule.settings, **_relaxations(rule, table)),
        scope=Scope(outer.areas + own.areas, outer.exceptions + own.exceptions),
        root=layer.root,
    )
    return [outside, inside]


def _fallback_rules(layer: Layer, floor: tuple[str, ...]) -> Iterator[Rule]:
    """The `frozen` rules that apply while a fault hides which files a layer meant to guard."""
    if not any(fault.hides_guard for fault in layer.faults):
        return
    frozen = policies()["frozen"]
    until = "until the fault in its settings is mended."
    tables: list[dict[str, Any]] = [{"paths": floor, "reason": f"It is frozen {until}"}]
    if not layer.uses_last_good:
        tables.append({"action": "ask", "reason": f"Any file here may be frozen {until}"})
    for fields in tables:
        settings = frozen.settings(**fields)
        yield Rule(frozen, settings, own_scope(layer, settings), f"fault in {layer.path}", layer.root)
