"""Lists, tables, classes, and functions as values."""

from contextlib import nullcontext

from hookd.model.effects import HOLE
from hookd.shell.scripts import tree
from hookd.shell.scripts.library import Call, function, members, unknown
from hookd.shell.scripts.library.files import lines_of
from hookd.shell.scripts.scopes import Closure, Scope
from hookd.shell.scripts.values import MAX_ITEMS, Some, Symbol, Value, is_exact, items, one_of, summary, text, truth


def _like(item: Value, value: Value) -> Value:
    return Some(value) if isinstance(item, Some) else value


def _listed(call: Call, position: int = 0) -> list[Value]:
    return items(lines_of(call.process, call.get(position, default=[])))


function("util.promisify Promise.resolve Promise.all asyncio.run Object.freeze")(lambda call: call.get(0))
function("list tuple set frozenset iter Set .toArray")(_listed)
function(".slice .substring")(lambda call: members.cut(call.get(0), call.get(1), call.get(2)))
function("len")(lambda call: members.fetch(call.process, call.get(0), "length") if type(call.get(0)) is list else HOLE)
function("next")(lambda call: one_of(_listed(call)))
function("getattr .at")(lambda call: members.fetch(call.process, call.get(0), call.get(1)))
function("enumerate")(lambda call: [_like(item, [HOLE, one_of([item])]) for item in _listed(call)])
function(".concat")(lambda call: [i for part in call.arguments for i in (part if isinstance(part, list) else [part])])
function("require __import__")(lambda call: call.process.module(call.text(0)))
function("importlib.import_module")(lambda call: call.process.module(call.text(0)))
function("module.createRequire")(lambda _: Symbol("require"))
function("Array.from")(
    lambda call: _listed(call) if call.get(1) is None else each(Call(call.process, ".map", call.arguments, {}))
)
function(".then")(lambda call: call.apply(call.get(1), call.get(0)))


@function("sorted reversed .sort .reverse .toSorted")
def reorder(call: Call) -> Value:
    reordered: list[Value] = [Some(one_of([item])) for item in _listed(call)]
    if isinstance(values := call.get(0), list) and call.name in (".sort", ".reverse"):
        values[:] = reordered
    return reordered


@function("zip")
def pair_up(call: Call) -> Value:
    columns = [_listed(call, position) for position in range(len(call.arguments))]
    if all(map(is_exact, columns)):
        return [list(row) for row in zip(*columns, strict=False)]
    return [Some([one_of(column) for column in columns])]


@function(".append .push .add .extend .insert .unshift .update")
def extend(call: Call) -> Value:
    owner = call.get(0)
    if isinstance(owner, dict):
        for table in (*call.arguments[1:], call.keywords):
            for name, value in table.items() if isinstance(table, dict) else ():
                members.put(owner, name, value, is_sure=False)
    elif isinstance(owner, list):
        added = (
            _listed(call, 1) if call.name in (".extend", ".update") else call.arguments[1 + (call.name == ".insert") :]
        )
        if call.name in (".insert", ".unshift"):
            owner[:] = [Some(one_of([item])) for item in (*added, *owner)]
        else:
            owner += [Some(one_of([item])) for item in added] if call.process.evaluator.doubt else added
        if len(owner) > MAX_ITEMS:
            owner[:] = [Some(summary(owner))]
    return HOLE


@function(".pop .shift .popleft")
def take(call: Call) -> Value:
    owner, index = call.get(0), call.get(1, default=-1 if call.name == ".pop" else 0)
    if not isinstance(owner, list):
        return members.fetch(call.process, owner, index)
    if owner and index in (0, -1) and is_exact(owner) and not call.process.evaluator.doubt:
        return owner.pop(-1 if index else 0)
    owner[:] = [Some(one_of([item])) for item in owner]
    return one_of(owner)


@function(".remove")
def remove(call: Call) -> Value:
    owner, item = call.get(0), call.get(1)
    if not isinstance(owner, list):
        return unknown(call)
    if isinstance(item, str) and item in owner and not call.process.evaluator.doubt:
        owner.remove(item)
    return None


@function("map filter .map .flatMap .forEach .filter .find .some .every")
def each(call: Call) -> Value:
    source, action = (0, call.get(1)) if call.name[0] == "." else (1, call.get(0))
    if not isinstance(action, Closure | Symbol) and action is not None:
        return HOLE  # such as Python's `text.find`
    results: list[Value] = []
    for item in _listed(call, source):
        value = one_of([item])
        with call.process.evaluator.perhaps() if isinstance(item, Some) else nullcontext():
            is_test = action in (None, Symbol("Boolean"))
            result = value if is_test else call.apply(action, value, *[HOLE] * isinstance(action, Closure))
        if call.name == ".flatMap" and isinstance(result, list):
            results += [_like(item, part) for part in result]
        elif call.name.endswith(("map", "Map")):
            results.append(_like(item, result))
        elif (is_kept := truth(result)) is not False:
            results.append(item if is_kept else Some(value))
    if call.name == ".some":
        return bool(results) and (truth(results) or HOLE)
    return {".find": one_of(results), ".every": HOLE}.get(call.name, results)


@function("any")
def any_true(call: Call) -> Value:
    truths = {truth(item) if not isinstance(item, Some) else truth(item.value) and None for item in _listed(call)}
    return True in truths or (None in truths and HOLE)


@function(".keys .values .items .entries Object.keys Object.values Object.entries")
def entries(call: Call) -> Value:
    table, view = call.get(0), call.name.rpartition(".")[2]
    pairs = table.items() if isinstance(table, dict) else [(HOLE, one_of([item])) for item in items(table)]
    views = [(key, {"keys": key, "values": value}.get(view, [key, value])) for key, value in pairs]
    return [Some(value) if HOLE in key else value for key, value in views]


@function("dict Object.fromEntries")
def make_table(call: Call) -> Value:
    source = call.get(0, default={})
    table = dict(source) if isinstance(source, dict) else {}
    for pair in [] if isinstance(source, dict) else items(source):
        key, value = (members.fetch(call.process, one_of([pair]), index) for index in (0, 1))
        members.put(table, text(key), value)
    return table | call.keywords


@function(".setdefault")
def set_default(call: Call) -> Value:
    if isinstance(table := call.get(0), dict):
        members.put(table, call.text(1), call.get(2), is_sure=False)
    return members.fetch(call.process, table, call.get(1))


@function("threading.Thread multiprocessing.Process")
def start_thread(call: Call) -> Value:
    call.apply(call.option("target"), *items(call.option("args", [])))
    return HOLE


@function("functools.partial")
def bind_arguments(call: Call) -> Value:
    given = [tree.Constant(value) for value in call.arguments] or [tree.UNKNOWN]
    keywords, rest = tree.Table([(None, tree.Constant(call.keywords))]), tree.Spread(tree.Name("rest"))
    body = tree.Jump("return", tree.Call(given[0], [*given[1:], rest], keywords))
    return Closure(tree.Function([tree.Slot(0, rest)], body), Scope({}))


@function(".get")
def look_up(call: Call) -> Value:
    found = members.fetch(call.process, call.get(0), call.get(1), missing=call.get(2, default=HOLE))
    # The table may have been filled in a way that was not followed.
    return one_of([found, HOLE]) if truth(found) is False else found


@function("class")
def make_class(call: Call) -> Value:
    own, *bases = call.arguments
    table: dict[str, Value] = {}
    for part in (*reversed(bases), own):
        table |= part if isinstance(part, dict) else {}
    if any(not isinstance(base, dict) for base in bases):  # a library's class may call any method
        Call(call.process, call.name, list(table.values()), {}).call_back()
    return table


@function("exec eval vm.runInThisContext vm.runInNewContext Function")
def evaluate(call: Call) -> Value:
    evaluator = call.process.evaluator
    if evaluator.is_spent:
        call.process.give_up("its script is too long to follow")
        return HOLE
    return call.process.evaluate(call.text(0), Scope({}) if call.name == "Function" else evaluator.scope)


function("compile")(lambda call: call.get(0))
