import json
import sys
from collections.abc import Iterable
from types import GenericAlias
from typing import Any

import click
import msgspec

from hookd.catalogue.wrappers import Wrapper
from hookd.cli.here import Here
from hookd.cli.output import json_option, print_json, print_line
from hookd.config.document import DEFAULT_FLOOR
from hookd.config.registry import Policy
from hookd.config.rules import Plan, Rule
from hookd.config.schema import Examples, OpaqueSettings


@click.command()
@click.option("--schema", is_flag=True, help="Print the JSON Schema of a settings file.")
@json_option
def config(schema: bool, as_json: bool) -> None:
    """Show the settings in force in the current folder, and where each comes from.

    Exits with 1 when a settings file has a fault.

    \b
    Example:
      hookd config --schema > hookd.schema.json
    """
    here = Here()
    if schema:
        print_json(_schema(here.policies.values()))
        return
    if as_json:
        rules = [_described(rule, here.plan) for rule in here.plan.written]
        print_json({"files": [layer.path for layer in here.layers], "rules": rules, "notices": here.notices})
    else:
        for rule in here.plan.written:
            _print_rule(rule, here)
        for notice in here.notices:
            print_line(notice, fg="yellow")
    sys.exit(1 if here.has_faults else 0)


def _print_rule(rule: Rule, here: Here) -> None:
    note = ", waiting for `hookd trust`" if _is_waiting(rule, here.plan) else ""
    print_line(f"{rule.policy.heading}  # from {here.host.show(rule.origin)}{note}", bold=True)
    for key, value in _settings(rule).items():
        # An empty `paths` governs no file, where a missing one governs all.
        if value not in (None, "", ()) or (key, value) == ("paths", ()):
            print_line(f"{key} = {json.dumps(value, ensure_ascii=False)}")
    click.echo()


def _described(rule: Rule, plan: Plan) -> dict[str, Any]:
    is_waiting = _is_waiting(rule, plan)
    return {"policy": rule.policy.name, "origin": rule.origin, "waiting": is_waiting, "settings": _settings(rule)}


def _settings(rule: Rule) -> dict[str, Any]:
    settings: dict[str, Any] = msgspec.to_builtins(rule.settings)
    if isinstance(rule.settings, OpaqueSettings):
        settings |= settings.pop("options")
    return settings


def _is_waiting(rule: Rule, plan: Plan) -> bool:
    if any(rule.policy in plugin.policies.values() for plugin in plan.waiting_plugins):
        return True
    return any(layer.path == rule.origin and table.policy is rule.policy for layer, table in plan.waiting)


def _schema(known: Iterable[Policy]) -> dict[str, Any]:
    kinds = {"examples": Examples, "wrapper": list[Wrapper]} | {policy.name: _kind(policy) for policy in known}
    keys = {f"table_{number}": name for number, name in enumerate(kinds)}
    fields: list[Any] = [(field, kinds[name], msgspec.UNSET) for field, name in keys.items()]
    fields.append(("floor", tuple[str, ...], DEFAULT_FLOOR))
    return msgspec.json.schema(msgspec.defstruct("hookd", fields, rename=keys, forbid_unknown_fields=True))


def _kind(policy: Policy) -> object:
    if policy.settings is OpaqueSettings:
        return dict[str, Any]
    if policy.has_groups:
        return policy.settings | GenericAlias(list, policy.settings)
    return GenericAlias(list, policy.settings) if policy.is_array else policy.settings
