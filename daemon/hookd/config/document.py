"""One settings file, read into typed tables. A faulty table is named and left out; the sound ones stay."""

import re
import tomllib
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise, starmap
from typing import Any

import msgspec
from msgspec import Struct

from hookd.catalogue.wrappers import Wrapper
from hookd.config.faults import UNKNOWN_TABLE, Fault, explain_fault
from hookd.config.patterns import can_compile, fault_in
from hookd.config.plugins import Plugin
from hookd.config.registry import RESERVED_NAMES, Policy, policies
from hookd.config.schema import Examples, NamedSettings, OpaqueSettings, PathSettings, Settings, relaxable_fields
from hookd.config.spelling import MAX_EXPANSIONS, has_too_many_expansions, normalized

MAX_BYTES = 256 << 10
DEFAULT_FLOOR: tuple[str, ...] = (".htaccess",)


class Table(Struct, frozen=True):
    """One table of a settings file: a policy with its settings."""

    policy: Policy
    settings: Settings
    written: dict[str, Any]  # the fields that the file sets
    group: int = 0  # its place among the policy's groups, from 1; 0 for any other table

    @property
    def name(self) -> str:
        return self.policy.name

    @property
    def label(self) -> str:
        """The table's name in messages. It is unique within a file."""
        if self.group:
            return f"[[{self.name}]] group {self.group}"
        return self.policy.heading + (f" {self.settings.name}" if isinstance(self.settings, NamedSettings) else "")

    @property
    def to_approve(self) -> dict[str, Any]:
        """The values that `hookd trust` shows. An approval holds only while they stay the same."""
        if self.policy.runs_programs:
            return _as_json(msgspec.structs.asdict(self.settings))
        return self.relaxable_values if self.policy.is_relaxable else {}

    @property
    def relaxable_values(self) -> dict[str, Any]:
        """The values that the table sets and that could relax an outer layer."""
        fields = relaxable_fields(type(self.settings))
        return _as_json({field: self.written[field] for field in fields if field in self.written})


def _as_json(fields: dict[str, Any]) -> dict[str, Any]:
    return msgspec.json.decode(msgspec.json.encode(fields), type=dict[str, Any])


class Document(Struct, frozen=True):
    tables: tuple[Table, ...] = ()
    floor: tuple[str, ...] = DEFAULT_FLOOR
    faults: tuple[Fault, ...] = ()
    examples: Examples = Examples()
    wrappers: tuple[Wrapper, ...] = ()
    is_user: bool = False  # the user settings, in which nothing waits for approval


def unreadable(cause: str, line: int | None = None) -> Document:
    return Document(faults=(Fault(line, cause, hides_guard=True),))


def read_document(content: bytes, *, is_user: bool, plugins: Sequence[Plugin] = ()) -> Document:
    try:
        text = content.decode("utf-8-sig")
        values = tomllib.loads(text)
    except UnicodeDecodeError as error:
        return unreadable("it is not UTF-8 text", content.count(b"\n", 0, error.start) + 1)
    except RecursionError:
        return unreadable("it is nested too deeply")
    except tomllib.TOMLDecodeError as error:
        cause, _, place = str(error).partition(" (at ")
        line = re.match(r"line (\d+)", place)
        return unreadable(f"it is not valid TOML: {cause}", int(line[1]) if line else text.rstrip().count("\n") + 1)

    known = policies() | {name: policy for plugin in plugins for name, policy in plugin.policies.items()}
    tables: dict[str, Table] = {}
    faults, floor, examples = [], DEFAULT_FLOOR, Examples()
    wrappers: tuple[Wrapper, ...] = ()
    for name, number, value, span in _parts(text, values, known):
        try:
            if name == "floor" and is_user:
                floor = msgspec.convert(value, tuple[str, ...])
                _check_patterns("floor", floor)
            elif name == "examples":
                examples = msgspec.convert(value, Examples)
            elif name == "wrapper" and name not in known:  # a plug-in may have taken the name
                wrappers = msgspec.convert(value, tuple[Wrapper, ...])
            elif name == "journal" and not is_user:
                raise msgspec.ValidationError("belongs in the user settings, since all projects share one store")
            elif name not in known:
                raise msgspec.ValidationError(UNKNOWN_TABLE)
            elif known[name].is_array and not isinstance(values[name], list):
                raise msgspec.ValidationError(f"is an array of tables: write `{known[name].heading}`")
            else:
                table = _table(known[name], value, number if known[name].has_groups else 0)
                if table.label in tables:
                    raise msgspec.ValidationError("an earlier one has the same - at `$.name`")
                tables[table.label] = table
        except msgspec.ValidationError as error:
            faults.append(explain_fault(text, span, name, str(error), known))
    return Document(tuple(tables.values()), floor, tuple(faults), examples, wrappers, is_user)


def _parts(text: str, values: dict[str, Any], known: Mapping[str, Policy]) -> Iterator[tuple[str, int, Any, slice]]:
    """Each top-level value, or each table of an array with its number, and the stretch of the text that holds it."""
    whole = slice(0, len(text))
    for name, value in values.items():
        if name in known and isinstance(value, list) and (known[name].is_array or _are_groups(known[name], value)):
            headers = re.finditer(rf"""^[ \t]*\[\[[ \t"']*{re.escape(name)}[ \t"']*\]\]""", text, re.M)
            spans = starmap(slice, pairwise([*(header.start() for header in headers), len(text)]))
            yield from ((name, number, table, next(spans, whole)) for number, table in enumerate(value, 1))
        else:
            yield name, 0, value, whole


def _are_groups(policy: Policy, values: list[Any]) -> bool:
    return policy.has_groups and all(isinstance(value, dict) for value in values)


def _table(policy: Policy, value: Any, group: int) -> Table:
    if policy.settings is OpaqueSettings and isinstance(value, dict):
        common = {key: value[key] for key in PathSettings.__struct_fields__ if key in value}
        value = common | {"options": {key: value[key] for key in value if key not in common}}
    settings = msgspec.convert(value, policy.settings)
    _check_patterns("exclude", settings.exclude)
    _check_patterns("paths", settings.patterns() or ())
    if isinstance(settings, NamedSettings):
        _check_name(settings.name)
    fields = zip(settings.__struct_fields__, settings.__struct_encode_fields__, strict=True)
    return Table(policy, settings, {field: getattr(settings, field) for field, key in fields if key in value}, group)


def _check_name(name: str) -> None:
    if not re.fullmatch(r"\w[\w .-]{0,59}", name):
        raise msgspec.ValidationError("must be up to 60 letters, digits and hyphens - at `$.name`")
    if name in policies() or name in RESERVED_NAMES:
        raise msgspec.ValidationError(f"`{name}` is the name of one of hookd's own rules - at `$.name`")


def _check_patterns(key: str, lines: Sequence[str]) -> None:
    for line in lines:
        if has_too_many_expansions(line):
            raise msgspec.ValidationError(f"the pattern `{line}` has over {MAX_EXPANSIONS} choices - at `$.{key}`")
        if fault := next(filter(None, map(fault_in, normalized([line]))), None):
            raise msgspec.ValidationError(f"the pattern `{line}` {fault} - at `$.{key}`")
    if lines and not can_compile(normalized(lines)):
        raise msgspec.ValidationError(f"the patterns are too many or too intricate to compile - at `$.{key}`")
