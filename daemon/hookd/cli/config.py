import json
import sys
from collections.abc import Iterable
from types import GenericAlias
from typing import Any

import click
import msgspec

from hookd.cli.here import Here
from hookd.cli.output import json_option, print_json, print_line, print_table
from hookd.config.document import DEFAULT_FLOOR
from hookd.config.notices import settings_notices
from hookd.config.rules import Rule
from hookd.config.schema import Examples, OpaqueSettings
from hookd.policy.registry import Policy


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
    plan = here.plan
    waiting = {(layer.path, table.policy) for layer, table in plan.waiting}
    dormant = {policy for plugin in plan.waiting_plugins for policy in plugin.policies.values()}
    rules = [_described(rule, (rule.origin, rule.policy) in waiting or rule.policy in dormant) for rule in plan.written]
    notices = [notice.message for notice in settings_notices(here.layers, plan, here.host)]
    if as_json:
        print_json({"files": [layer.path for layer in here.layers], "rules": rules, "notices": notices})
    else:
        for rule, written in zip(rules, plan.written, strict=True):
            note = ", waiting for `hookd trust`" if rule["waiting"] else ""
            print_line(f"{written.policy.heading}  # from {here.host.show(rule['origin'])}{note}", bold=True)
            values = rule["settings"].items()
            print_table((key, f"= {json.dumps(value, ensure_ascii=False)}") for key, value in values if _is_set(value))
            click.echo()
        for notice in notices:
            print_line(notice, fg="yellow")
    sys.exit(here.has_faults)


def _is_set(value: object) -> bool:
    return value not in (None, "", ())


def _described(rule: Rule, is_waiting: bool) -> dict[str, Any]:
    settings = msgspec.to_builtins(rule.settings)
    if isinstance(rule.settings, OpaqueSettings):
        settings |= settings.pop("options")
    return {"policy": rule.policy.name, "origin": rule.origin, "waiting": is_waiting, "settings": settings}


def _schema(known: Iterable[Policy]) -> dict[str, Any]:
    kinds = {policy.name: _kind(policy) for policy in known} | {"examples": Examples}
    keys = {f"table_{number}": name for number, name in enumerate(kinds)}
    fields: list[Any] = [(field, kinds[name], msgspec.UNSET) for field, name in keys.items()]
    fields.append(("floor", tuple[str, ...], DEFAULT_FLOOR))
    return msgspec.json.schema(msgspec.defstruct("hookd", fields, rename=keys, forbid_unknown_fields=True))


def _kind(policy: Policy) -> object:
    if policy.settings is OpaqueSettings:
        return dict[str, Any]
    return GenericAlias(list, policy.settings) if policy.is_array else policy.settings
