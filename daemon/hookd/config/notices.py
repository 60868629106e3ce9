"""Warnings about the settings: faults, held files, near misses, and what waits for `hookd trust`."""

from collections.abc import Iterator

from hookd.config.faults import Fault
from hookd.config.layers import Layer
from hookd.config.near_matches import near_miss_warnings
from hookd.config.registry import loading_faults
from hookd.config.rules import Plan
from hookd.host import Host
from hookd.model.findings import Audience, Decision, Finding
from hookd.model.text import some_of


def settings_notices(
    layers: tuple[Layer, ...], plan: Plan, host: Host, *, insist: bool = False, afresh: bool = False
) -> Iterator[Finding]:
    """The warnings for these layers. Each is given once a session.

    With `insist`, faults are repeated. With `afresh`, patterns are tried on the files again.
    """
    for cause in loading_faults():
        remedy = "Mend or remove it, then run `hookd restart`."
        yield Finding(None, cause, remedy, Decision.WARN, audience=Audience.USER, once=True, rule="settings")
    for layer in layers:
        if layer.is_held:
            yield held_notice(layer.path, host)
        if layer.is_foreign:
            yield _notice(layer, f"{host.show(layer.path)} is ignored, because another user owns it", "", Audience.USER)
        for fault in layer.faults:
            remedy = (
                "Its last good version stays in force." if layer.uses_last_good else "Its sound tables still apply."
            )
            yield _notice(layer, describe_fault(layer, fault, host), remedy, Audience.BOTH, once=not insist)
        for problem in near_miss_warnings(layer, host, afresh=afresh):
            yield _notice(layer, problem, "As it stands, it covers no such file.", Audience.USER)
        if tables := [table for owner, table in plan.waiting if owner is layer]:
            names = some_of([f"[{table.name}]" for table in tables])
            powers = sorted({"run programs" if table.policy.runs_programs else "relax your rules" for table in tables})
            problem = f"{names} in {host.show(layer.path)} would {some_of(powers)}, and waits for approval"
            yield _notice(layer, problem, "Run `hookd trust` in that folder to review it.", Audience.USER)
        for plugin in (plugin for plugin in layer.plugins if plugin in plan.waiting_plugins):
            # With its digest, each new version is a new notice.
            name = f"the plug-in {host.show(plugin.path)} ({plugin.to_approve['sha256'][:7]})"
            if plugin.fault:
                yield _notice(layer, f"{name} is off: {plugin.fault}", "", Audience.USER)
            else:
                problem = f"{name} is new or changed, and is off while it waits for approval"
                yield _notice(layer, problem, "Run `hookd trust` in that folder to review it.", Audience.USER)


def held_notice(path: str, host: Host) -> Finding:
    problem = f"{host.show(path)} was loosened or removed during a call, and stays in force as it was"
    remedy = "Run `hookd trust` in that folder to accept the change."
    return Finding(path, problem, remedy, Decision.WARN, audience=Audience.USER, once=True, rule="settings")


def describe_fault(layer: Layer, fault: Fault, host: Host) -> str:
    return host.show(layer.path) + (f", line {fault.line}" if fault.line else "") + f": {fault.cause}"


def _notice(layer: Layer, problem: str, remedy: str, audience: Audience, *, once: bool = True) -> Finding:
    return Finding(layer.path, problem, remedy, Decision.WARN, audience=audience, once=once, rule="settings")
