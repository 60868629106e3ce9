"""Lists and tables."""

from hookd.model.effects import HOLE
from hookd.shell.scripts.library import LibraryCall, function, members, unknown
from hookd.shell.scripts.library.files import lines_of
from hookd.shell.scripts.values import (
    MAX_ITEMS,
    Some,
    Value,
    is_exact,
    items,
    loosely,
    one_of,
    plain,
    summary,
    text,
    truth,
)


def like(item: Value, value: Value) -> Value:
    """`value`, as often as `item` is there."""
    return Some(value) if isinstance(item, Some) else value


def listed(call: LibraryCall, position: int = 0) -> list[Value]:
    return items(lines_of(call.process, call.get(position, default=[])))


def rows(columns: list[list[Value]]) -> list[Value]:
    if all(map(is_exact, columns)):
        return [list(row) for row in zip(*columns, strict=False)]
    return [Some([one_of(column) for column in columns])]


function("list tuple set frozenset iter Set .toArray")(listed)
function(".slice .substring")(lambda call: members.cut(call.get(0), call.get(1), call.get(2)))
function("len")(lambda call: members.fetch(call.process, call.get(0), "length") if type(call.get(0)) is list else HOLE)
function("next")(lambda call: one_of(listed(call)))
function("getattr .at", takes_functions=True)(lambda call: members.fetch(call.process, call.get(0), call.get(1)))
function("enumerate")(lambda call: [like(item, [HOLE, plain(item)]) for item in listed(call)])
function("zip")(lambda call: rows([listed(call, position) for position in range(len(call.arguments))]))
function("itertools.chain")(lambda call: [item for part in call.arguments for item in items(part)])


@function("min max")
def extreme(call: LibraryCall) -> Value:
    candidates = call.arguments if call.arguments[1:] else listed(call)
    return one_of([*candidates, call.keywords["default"]] if "default" in call.keywords else candidates)


@function(".concat")
def concatenate(call: LibraryCall) -> Value:
    return [item for part in call.arguments for item in (part if isinstance(part, list) else [part])]


@function(".copy")
def shallow_copy(call: LibraryCall) -> Value:
    return owner.copy() if isinstance(owner := call.get(0), list | dict) else unknown(call)


@function("sorted reversed .sort .reverse .toSorted")
def reorder(call: LibraryCall) -> Value:
    reordered = loosely(listed(call))
    if isinstance(values := call.get(0), list) and call.name in (".sort", ".reverse"):
        values[:] = reordered
    return reordered


def _set_items(owner: list[Value], values: list[Value]) -> None:
    owner[:] = values if len(values) <= MAX_ITEMS else [Some(summary(values))]


@function(".append .push .add .extend")
def append(call: LibraryCall) -> Value:
    if isinstance(owner := call.get(0), list):
        added = listed(call, 1) if call.name in (".extend", ".update") else call.arguments[1:]
        owner += added if call.process.evaluator.is_sure else loosely(added)
        if len(owner) > MAX_ITEMS:
            _set_items(owner, owner)
    return HOLE


@function(".unshift .insert .splice")
def insert(call: LibraryCall) -> Value:
    if not isinstance(owner := call.get(0), list):
        return HOLE
    first_added = {".unshift": 1, ".insert": 2, ".splice": 3}[call.name]
    _set_items(owner, loosely([*call.arguments[first_added:], *owner]))
    return list(owner) if call.name == ".splice" else HOLE


@function(".update Object.assign")
def update(call: LibraryCall) -> Value:
    if not isinstance(owner := call.get(0), dict):
        return append(call)
    for table in (*call.arguments[1:], call.keywords):
        for name, value in list(table.items()) if isinstance(table, dict) else ():
            members.put(owner, name, value, is_sure=False)
    return owner


@function(".pop .shift .popleft")
def take(call: LibraryCall) -> Value:
    owner, index = call.get(0), call.get(1, default=-1 if call.name == ".pop" else 0)
    if not isinstance(owner, list):
        return members.fetch(call.process, owner, index)
    if owner and index in (0, -1) and is_exact(owner) and call.process.evaluator.is_sure:
        return owner.pop(-1 if index else 0)
    owner[:] = loosely(owner)
    return one_of(owner)


@function(".remove")
def remove(call: LibraryCall) -> Value:
    owner, item = call.get(0), call.get(1)
    if not isinstance(owner, list):
        return unknown(call)
    if isinstance(item, str) and item in owner and call.process.evaluator.is_sure:
        owner.remove(item)
    return None


@function("any")
def any_true(call: LibraryCall) -> Value:
    undismissed = [item for item in listed(call) if truth(plain(item)) is not False]
    if any(not isinstance(item, Some) and truth(item) for item in undismissed):
        return True
    return HOLE if undismissed else False


@function(".keys .values .items .entries Object.keys Object.values Object.entries")
def entries(call: LibraryCall) -> Value:
    table, view = call.get(0), call.name.rpartition(".")[2]
    pairs = table.items() if isinstance(table, dict) else [(HOLE, plain(item)) for item in items(table)]
    views = [(key, {"keys": key, "values": value}.get(view, [key, value])) for key, value in pairs]
    return [Some(value) if HOLE in key else value for key, value in views]


@function("dict Object.fromEntries")
def make_table(call: LibraryCall) -> Value:
    given = call.get(0, default={})
    if isinstance(given, dict):
        return given | call.keywords
    table: dict[str, Value] = {}
    for pair in items(given):
        key, value = (members.fetch(call.process, plain(pair), index) for index in (0, 1))
        members.put(table, text(key), value)
    return table | call.keywords


@function(".setdefault")
def set_default(call: LibraryCall) -> Value:
    if isinstance(table := call.get(0), dict):
        members.put(table, call.text(1), call.get(2), is_sure=False)
    return members.fetch(call.process, table, call.get(1))


@function(".get")
def look_up(call: LibraryCall) -> Value:
    found = members.fetch(call.process, call.get(0), call.get(1), missing=call.get(2, default=HOLE))
    # The table may have been filled in a way that was not followed.
    return one_of([found, HOLE]) if truth(found) is False else found
