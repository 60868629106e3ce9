"""Policies, and how they are found."""

import sys
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cache, partial
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

from hookd.config.declarations import declarations
from hookd.config.isolation import PolicyFailure, importing, isolated
from hookd.config.schema import GroupSettings, NamedSettings, OpaqueSettings, Settings
from hookd.host.modules import import_with_submodules
from hookd.model.events import Moment
from hookd.model.findings import Approve, Context, Finding, Hold, Keep, Rewrite
from hookd.model.launches import Launch
from hookd.model.session import Forget, Remember

Result = Finding | Context | Remember | Forget | Keep | Hold | Approve | Launch | Rewrite
Check = Callable[[Any, Any], Iterable[Result]]
SomeCheck = TypeVar("SomeCheck", bound=Check)

BUILT_IN = "hookd_policies"
# Other keys of a settings file, and the rules of hookd's own findings.
RESERVED_NAMES = frozenset({"floor", "examples", "hookd", "settings", "limits"})


@dataclass(eq=False)
class Policy:
    name: str
    settings: type[Settings]
    page: str = ""
    default: bool = False
    guards_files: bool = False
    runs_programs: bool = False
    origin: str = ""  # an installed module or a project's file; empty for a built-in
    checks: dict[Moment, Check] = field(default_factory=dict)

    @property
    def is_array(self) -> bool:
        return issubclass(self.settings, NamedSettings)

    @property
    def has_groups(self) -> bool:
        return issubclass(self.settings, GroupSettings)

    @property
    def is_relaxable(self) -> bool:
        return not (self.guards_files or self.is_array)

    @property
    def heading(self) -> str:
        return f"[[{self.name}]]" if self.is_array else f"[{self.name}]"


_registered: dict[str, dict[str, Policy]] = {}  # by top-level package, so that none can replace another's


def registered_by(module: str) -> dict[str, Policy]:
    return _registered.setdefault(module.partition(".")[0], {})


def policy(
    name: str,
    *,
    at: Moment = Moment.BEFORE_CALL,
    default: bool = False,
    guards_files: bool = False,
    runs_programs: bool = False,
) -> Callable[[SomeCheck], SomeCheck]:
    """Register `check(call, settings)`. The annotation of `settings` gives the keys of the policy's table.

    `default` turns it on with no table. With `guards_files` no inner layer relaxes it, and a fault in its table
    makes writes ask. With `runs_programs` a profile's table does nothing until `hookd trust`. A policy may have a
    check for each moment; its first one sets these options.
    """

    def register(check: SomeCheck) -> SomeCheck:
        page = sys.modules[check.__module__].__doc__ or ""
        new = Policy(
            name,
            get_type_hints(check)["settings"],
            page=page,
            default=default,
            guards_files=guards_files,
            runs_programs=runs_programs,
        )
        registered_by(check.__module__).setdefault(name, new).checks[at] = check
        return check

    return register


def policies() -> dict[str, Policy]:
    """The built-in and the installed policies, by name."""
    return _load()[0]


def loading_faults() -> list[str]:
    return _load()[1]


@cache
def _load() -> tuple[dict[str, Policy], list[str]]:
    """Import the policies, and list the faults. Each `hookd.policies` entry point names a module or a package."""
    import_with_submodules(BUILT_IN)
    found, faults, packages = dict(registered_by(BUILT_IN)), [], {}
    for entry in sorted(entry_points(group="hookd.policies"), key=lambda entry: entry.module):
        try:
            with importing(f"the installed plug-in {entry.module}"):
                import_with_submodules(entry.module)
            packages[entry.module.partition(".")[0]] = entry.module
        except PolicyFailure as error:
            faults.append(str(error))
            found = {name: _broken(name, entry.module, str(error)) for name in _likely_names(entry)} | found
    packages.pop(BUILT_IN, None)
    for module in packages.values():
        for name, real in registered_by(module).items():
            if name in found or name in RESERVED_NAMES:
                faults.append(f"`{name}` of the installed plug-in {module} is ignored, because that name is taken")
            else:
                checks: dict[Moment, Check] = {moment: isolated(check) for moment, check in real.checks.items()}
                found[name] = replace(real, origin=module, checks=checks)
    return found, faults


def _likely_names(entry: EntryPoint) -> set[str]:
    """The policy names that a plug-in probably declares, for one that fails to import."""
    names = {entry.name}
    with suppress(Exception):
        if (spec := find_spec(entry.module)) and spec.origin:
            origin = Path(spec.origin)
            for path in origin.parent.rglob("*.py") if spec.submodule_search_locations else [origin]:
                with suppress(ValueError):
                    names.update(found.name for found in declarations(path.read_bytes()))
    return names - RESERVED_NAMES


def _broken(name: str, module: str, cause: str) -> Policy:
    page = f"Not available: {cause}."
    return Policy(name, OpaqueSettings, page, origin=module, checks={Moment.BEFORE_CALL: partial(_fail, cause)})


def _fail(cause: str, call: Any, settings: Settings) -> list[Finding]:
    if call.applies_here or call.reached((*call.changes, *call.looks)):
        raise PolicyFailure(cause)
    return []
