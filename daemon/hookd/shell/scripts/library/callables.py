"""Functions, classes and modules as values."""

from hookd.model.effects import HOLE
from hookd.shell.scripts import tree
from hookd.shell.scripts.library import LibraryCall, function, unknown
from hookd.shell.scripts.library.containers import like, listed, rows
from hookd.shell.scripts.scopes import Closure, Scope
from hookd.shell.scripts.values import Some, Symbol, Value, items, one_of, plain, truth

function("util.promisify", takes_functions=True)(lambda call: call.get(0))
function("Promise.resolve Promise.all asyncio.run Object.freeze compile")(lambda call: call.get(0))
function("require __import__ importlib.import_module")(lambda call: call.process.module(call.text(0)))
function("module.createRequire")(lambda _: Symbol("require"))
function(".then")(lambda call: call.apply(call.get(1), call.get(0)))


def _is_function(value: Value) -> bool:
    return isinstance(value, Closure | Symbol)


def _applied(call: LibraryCall, action: Value, iterable: list[Value]) -> list[tuple[Value, Value]]:
    """Each item with what `action` makes of it. JavaScript also passes its index."""
    if action in (None, Symbol("Boolean")):
        return [(item, plain(item)) for item in iterable]
    index = [HOLE] if isinstance(action, Closure) else []
    return [(item, _apply_to(call, action, item, [plain(item), *index])) for item in iterable]


def _apply_to(call: LibraryCall, action: Value, item: Value, arguments: list[Value]) -> Value:
    with call.process.evaluator.perhaps(isinstance(item, Some)):
        return call.apply(action, *arguments)


@function("map itertools.starmap", takes_functions=True)
def map_in_python(call: LibraryCall) -> Value:
    columns = [listed(call, position) for position in range(1, len(call.arguments))]
    if len(columns) != 1:
        calls = rows(columns)
    else:
        calls = columns[0] if call.name == "itertools.starmap" else [like(item, [plain(item)]) for item in columns[0]]
    return [like(row, _apply_to(call, call.get(0), row, items(plain(row)))) for row in calls]


@function(".map .flatMap .forEach Array.from", takes_functions=True)
def transform(call: LibraryCall) -> Value:
    if call.process.is_python and call.arguments[2:]:  # a pool's `map`
        return call.apply(Symbol("map"), *call.arguments[1:])
    if call.get(1) is not None and not _is_function(call.get(1)):
        return HOLE
    results: list[Value] = []
    for item, result in _applied(call, call.get(1), listed(call)):
        parts = result if call.name == ".flatMap" and isinstance(result, list) else [result]
        results += [like(item, part) for part in parts]
    return results


@function("filter .filter .find .some .every", takes_functions=True)
def select(call: LibraryCall) -> Value:
    iterable, test = (1, call.get(0)) if call.name == "filter" else (0, call.get(1))
    if test is not None and not _is_function(test):
        return HOLE  # such as Python's `text.find`
    verdicts = [(item, truth(result)) for item, result in _applied(call, test, listed(call, iterable))]
    kept = [item if verdict else Some(plain(item)) for item, verdict in verdicts if verdict is not False]
    match call.name:
        case ".find":
            return one_of(kept)
        case ".some":
            return (truth(kept) or HOLE) if kept else False
        case ".every":
            return HOLE
    return kept


@function(".submit .callback asyncio.to_thread atexit.register setImmediate process.nextTick", takes_functions=True)
@function("setTimeout setInterval")
def call_later(call: LibraryCall) -> Value:
    action, *arguments = call.arguments[call.name.startswith(".") :] or [HOLE]
    if not _is_function(action):
        return unknown(call) if call.name.startswith(".") else HOLE
    if call.name in ("setTimeout", "setInterval"):
        del arguments[:1]  # the delay
    with call.process.evaluator.perhaps():
        call.process.evaluator.call(action, arguments, call.keywords)
    return HOLE


@function("threading.Thread multiprocessing.Process", takes_functions=True)
def start_thread(call: LibraryCall) -> Value:
    call.apply(call.option("target"), *items(call.option("args", [])))
    return HOLE


@function("functools.partial", takes_functions=True)
def bind_arguments(call: LibraryCall) -> Value:
    given = [tree.Constant(value) for value in call.arguments] or [tree.UNKNOWN]
    keywords, rest = tree.Table([(None, tree.Constant(call.keywords))]), tree.Spread(tree.Name("rest"))
    body = tree.Jump("return", tree.CallExpression(given[0], [*given[1:], rest], keywords))
    return Closure(tree.Function([tree.Slot(0, rest)], body), Scope({}))


@function("class", takes_functions=True)
def make_class(call: LibraryCall) -> Value:
    own, *bases = call.arguments
    table: dict[str, Value] = {}
    for part in (*reversed(bases), own):
        table |= part if isinstance(part, dict) else {}
    if any(not isinstance(base, dict) for base in bases):  # a library's class may call any method
        LibraryCall(call.process, call.name, list(table.values()), {}).call_back()
    return table


@function("exec eval vm.runInThisContext vm.runInNewContext Function")
def evaluate(call: LibraryCall) -> Value:
    evaluator = call.process.evaluator
    if evaluator.is_spent:
        call.process.give_up("its script is too long to follow")
        return HOLE
    return call.process.evaluate(call.text(0), Scope({}) if call.name == "Function" else evaluator.scope)
