"""A project's own policies: the Python files in `.hookd/policies/` beside a profile.

The daemon only reads their syntax, and puts a proxy in the place of each policy. The proxy imports the file in a
worker process, from the very bytes that `hookd trust` approved.
"""

import hashlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache, partial
from types import ModuleType
from typing import Any

import msgspec
from msgspec.structs import replace

from hookd.config.declarations import declarations
from hookd.config.isolation import PolicyFailure, importing, isolated
from hookd.config.registry import RESERVED_NAMES, Policy, policies, registered_by
from hookd.config.schema import OpaqueSettings, PathSettings, Settings
from hookd.config.scope import Area
from hookd.host.files import Files
from hookd.model.caching import BoundedDict
from hookd.model.events import Moment
from hookd.model.findings import Finding
from hookd.model.paths import child, is_within, name_of
from hookd.model.places import PLUGIN_FOLDER, PROFILE_NAME, PROFILE_NAMES

MAX_FILES = 50
MAX_BYTES = 256 << 10


@dataclass(eq=False)
class Plugin:
    path: str
    source: bytes
    policies: dict[str, Policy] = field(default_factory=dict)  # the proxies
    fault: str = ""

    @property
    def name(self) -> str:
        return f"{PLUGIN_FOLDER}/{name_of(self.path)}"

    @property
    def to_approve(self) -> dict[str, Any]:
        return {"sha256": hashlib.sha256(self.source).hexdigest()}


_cache = BoundedDict[str, tuple[dict[str, bytes | None], tuple[Plugin, ...]]](256)


def plugins_beside(profile: str, files: Files) -> tuple[Plugin, ...]:
    """The plug-ins of a profile. The same objects come back for as long as the files stay the same."""
    above, _, name = profile.rpartition("/")
    folder = f"{above}/{PLUGIN_FOLDER}"
    if name not in PROFILE_NAMES or not files.status(folder):
        return ()
    if name != PROFILE_NAME and not files.status(f"{above}/{PROFILE_NAME}"):  # a local profile only borrows them
        return ()
    names = sorted(name for name in files.entries(folder) if name.endswith(".py") and name[0] not in "._")
    paths = [child(folder, name) for name in names if not name.startswith(("test_", "conftest."))]
    sources = {path: files.read_bytes(files.resolve(path), MAX_BYTES) for path in paths[:MAX_FILES]}
    if len(paths) > MAX_FILES:
        sources[paths[MAX_FILES]] = None  # the first file over the limit gets the fault
    known_sources, plugins = _cache.get(folder, (None, ()))
    if known_sources != sources:
        files.budget.before_processing(sum(len(source or b"") for source in sources.values()))
        plugins = tuple(_read_all(sources))
        _cache[folder] = (sources, plugins)
    return plugins


def _read_all(sources: dict[str, bytes | None]) -> Iterator[Plugin]:
    taken = {*policies(), *RESERVED_NAMES}
    for path, source in sources.items():
        plugin = Plugin(path, source or b"")
        try:
            if source is None:
                raise ValueError(f"hookd takes up to {MAX_FILES} readable files of at most {MAX_BYTES >> 10} KB")
            _add_proxies(plugin, taken)
        except ValueError as error:
            # A guess at its table's name, so that one fault does not make the profile faulty too.
            name = name_of(path).removesuffix(".py").replace("_", "-")
            guess = Policy(name, OpaqueSettings, origin=path)
            plugin.fault = str(error)
            plugin.policies = {} if name in taken else {name: guess}
        taken.update(plugin.policies)
        yield plugin


def _add_proxies(plugin: Plugin, taken: set[str]) -> None:
    for found in declarations(plugin.source):
        if found.name in taken:
            raise ValueError(f"there already is a policy called `{found.name}`")
        declared = Policy(
            found.name,
            OpaqueSettings,
            page=found.page,
            default=found.default,
            guards_files=found.guards_files,
            runs_programs=found.runs_programs,
            origin=plugin.path,
        )
        proxy = plugin.policies.setdefault(found.name, declared)
        proxy.checks[found.at] = isolated(partial(_check, plugin, found.name, found.at))
    if not plugin.policies:
        raise ValueError("it has no function with `@policy`")


def _check(plugin: Plugin, name: str, moment: Moment, call: Any, table: OpaqueSettings) -> Iterator[Any]:
    real = _imported(plugin)[name]
    settings, scope, root = _typed(table, real), call.rule.scope, call.rule.root
    if table.paths is None:  # the policy may have patterns of its own
        scope = replace(scope, areas=(*scope.areas, _area(root, settings.patterns(), call.rule.folds_case)))
    call = replace(call, rule=replace(call.rule, settings=settings, scope=scope))
    for result in real.checks[moment](call, settings) or ():
        if not isinstance(result, Finding) or is_within(call.host.resolve(result.path or ".", call.host.cwd), root):
            yield result


@lru_cache(maxsize=256)
def _area(root: str, patterns: tuple[str, ...] | None, folds_case: bool) -> Area:
    return Area(root, patterns, folds_case=folds_case)


def _typed(table: OpaqueSettings, real: Policy) -> Settings:
    common = {key: value for key in PathSettings.__struct_fields__ if (value := getattr(table, key))}
    try:
        return msgspec.convert(common | table.options, real.settings)
    except msgspec.ValidationError as error:
        raise PolicyFailure(f"its table has a fault ({error})") from None


@lru_cache(maxsize=256)
def _imported(plugin: Plugin) -> dict[str, Policy]:
    module = ModuleType("hookd_plugin_" + hashlib.sha256(ascii(plugin.path).encode() + plugin.source).hexdigest())
    module.__file__ = plugin.path
    sys.modules[module.__name__] = module
    with importing(plugin.name):
        exec(compile(plugin.source, plugin.path, "exec", dont_inherit=True), vars(module))
    return registered_by(module.__name__)
