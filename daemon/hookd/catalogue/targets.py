"""Name what a command would hit, from its options, its variables and the local configs in `targets.toml`."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cache, lru_cache

import msgspec

from hookd.catalogue.arguments import Arguments
from hookd.catalogue.database_clients import database_clients
from hookd.catalogue.entries import Operation, operations_of
from hookd.catalogue.lookup import arguments_of, listed_name, setting
from hookd.host import Host
from hookd.model.data_files import toml_beside
from hookd.model.effects import HOLE, Run
from hookd.model.text import shorten

_PLAIN_VALUE = re.compile(r"[\w .:/,\[\]@+-]+")
_SECRET_NAME = re.compile(r"pass|pwd|token|secret|key\b|auth", re.IGNORECASE)


class Target(msgspec.Struct, frozen=True, forbid_unknown_fields=True, rename="kebab"):
    """One setting. The table explains each field."""

    program: str
    label: str
    given: tuple[str, ...]
    file: str
    pattern: str
    chosen_in: str = ""
    moved_by: tuple[str, ...] = ()
    changed_by: frozenset[str] = frozenset()


@lru_cache(maxsize=1024)
def variables_of(program: str) -> Sequence[str]:
    """The variables that say what the program's operations would hit."""
    sources = [source for entry in operations_of(program) for source in (*entry.target, *entry.endpoint)]
    if operations_of(program):
        sources += (source for target in _table().get(program, ()) for source in (*target.given, *target.moved_by))
    sources += (f"${name}" for client in database_clients().get(program, ()) for name in client.variables)
    return sorted({name[1:] for source in sources for name in source.split("|") if name.startswith("$")})


def targets_of(operation: Operation, run: Run, earlier: Sequence[Run], host: Host) -> Iterator[str]:
    """Such as "context prod (from ~/.kube/config)" and "namespace shop". `earlier` are the call's runs before it."""
    arguments = arguments_of(run)
    if run.machine:
        yield shorten(run.machine, 80)
    named: set[str] = set()
    for target in _table().get(listed_name(run), ()):
        named.update(name for source in target.given for name in source.split("|"))
        if given := _first_setting(target.given, run, arguments):
            yield f"{target.label} {without_secrets(given)}"
        elif not _is_overridden(target, run, arguments, earlier) and (stored := _stored(target, run, host)):
            yield f"{target.label} {without_secrets(stored[0])} (from {stored[1]})"
    for source in operation.target:
        names = source.split("|")
        label = max(names, key=len).lstrip("-$")
        if named.isdisjoint(names) and not _SECRET_NAME.search(label) and (value := setting(source, run, arguments)):
            yield f"{label} {without_secrets(value)}"


def _first_setting(sources: Sequence[str], run: Run, arguments: Arguments) -> str | None:
    return next(filter(None, (setting(source, run, arguments) for source in sources)), None)


def _is_overridden(target: Target, run: Run, arguments: Arguments, earlier: Sequence[Run]) -> bool:
    is_changed = any(not target.changed_by.isdisjoint(other.arguments) for other in earlier)
    is_elsewhere = bool(run.machine) or HOLE in run.folder
    return is_changed or is_elsewhere or _first_setting(target.moved_by, run, arguments) is not None


def _stored(target: Target, run: Run, host: Host) -> tuple[str, str] | None:
    """The value in the config, and that file's name."""

    def read(name: str) -> str:
        return host.files.read_text(host.resolve(name, run.folder)) or ""

    file = target.file.format(read(target.chosen_in).strip()) if target.chosen_in else target.file
    match = re.search(target.pattern, read(file), re.MULTILINE)
    return (match[1], file) if match else None


def without_secrets(value: str) -> str:
    """Without a URL's login and query. A value that may still hold a password, such as `a=b;c=d`, is left out."""
    if HOLE in value:
        return "unknown"
    address, _, query = value.partition("?")
    if ":" in address.rpartition("@")[0]:
        address = address.rpartition("@")[2]
    is_plain = _PLAIN_VALUE.fullmatch(address) and "@" not in query
    return shorten(address, 80) if is_plain else "not shown"


@cache
def _table() -> Mapping[str, Sequence[Target]]:
    content = toml_beside(__file__)
    table: dict[str, list[Target]] = {}
    for target in msgspec.convert(content["target"], list[Target]):
        for program in target.program.split("|"):
            table.setdefault(program, []).append(target)
    return table
