"""What the libraries of Python and JavaScript do, by dotted name. `.name` is a method, with its object first."""

from __future__ import annotations

import re
from collections.abc import Callable
from functools import cache, lru_cache
from itertools import product
from math import prod
from typing import TYPE_CHECKING

from hookd.host.modules import import_with_submodules
from hookd.model.effects import HOLE
from hookd.shell.scripts.library import harmless
from hookd.shell.scripts.scopes import Closure
from hookd.shell.scripts.values import (
    MAX_CHOICES,
    OneOf,
    Some,
    Value,
    bounded,
    choices,
    one_of,
    summary,
    text,
    truth,
    words,
)
from hookd.shell.values import sweep_of, swept

if TYPE_CHECKING:
    from hookd.shell.invocation import Invocation
    from hookd.shell.scripts.process import Process

_UNCERTAIN = frozenset({OneOf, Some})
_DECORATION = re.compile(
    r"^(?:node:|builtins\.|__builtins__\.|globalThis\.|global\.|graceful-)|[./](?:promises|posix|default)\b|-extra|Sync$"
)


class LibraryCall:
    def __init__(self, process: Process, name: str, arguments: list[Value], keywords: dict[str, Value]) -> None:
        self.process = process
        self.run: Invocation = process.run
        self.name = name
        self.arguments: list[Value] = arguments
        self.keywords: dict[str, Value] = keywords

    @property
    def texts(self) -> list[str]:
        return [argument for argument in self.arguments if isinstance(argument, str)]

    def get(self, position: int, names: str = "", default: Value = None) -> Value:
        """An argument, by its position or one of its names."""
        if position < len(self.arguments):
            return self.arguments[position]
        return next((self.keywords[name] for name in names.split() if name in self.keywords), default)

    def text(self, position: int, names: str = "", default: str = HOLE) -> str:
        return text(self.get(position, names, default))

    def path(self, position: int = 0, default: str = HOLE) -> str:
        names = "dst dest destination target" if position else "path file filename name src source top"
        path = self.text(position, names, default)
        return f"{HOLE}/{path}" if "dir_fd" in self.keywords else path

    def option(self, name: str, default: Value = None) -> Value:
        """A keyword in Python, or an entry of an options object in JavaScript."""
        tables = [self.keywords, *(each for each in self.arguments[1:] if isinstance(each, dict))]
        return next((table[name] for table in tables if name in table), default)

    def may(self, option: str) -> bool:
        return truth(self.option(option)) is not False

    def apply(self, function: Value, *arguments: Value) -> Value:
        return self.process.evaluator.call(function, list(arguments))

    def call_back(self, *arguments: Value) -> None:
        """Whatever is given a function may call it."""
        for value in (*self.arguments, *self.keywords.values()):
            if isinstance(value, Closure):
                with self.process.evaluator.perhaps():
                    self.apply(value, *arguments, *[HOLE] * len(value.function.parameters))


Function = Callable[[LibraryCall], Value]
_functions: dict[str, Function] = {}
_taking_functions: set[Function] = set()


def function(names: str, *, takes_functions: bool = False) -> Callable[[Function], Function]:
    """Register a model. With `takes_functions`, a function among the arguments is called only if the model does so."""

    def register(model: Function) -> Function:
        _functions.update(dict.fromkeys(names.split(), model))
        if takes_functions:
            _taking_functions.add(model)
        return model

    return register


@cache
def functions() -> dict[str, Function]:
    import_with_submodules(__name__)
    return _functions


@lru_cache(maxsize=1024)
def canonical(name: str) -> str:
    """`node:fs/promises.rm` and `fs.rmSync` are both `fs.rm`."""
    return _DECORATION.sub("", name)


def contents(process: Process, path: str) -> str:
    """A file's text is looked at only once a change has turned out to depend on something unknown."""
    run = process.run
    return (run.stdin if path == "/dev/stdin" else run.contents(path)).text() if run.shell.wants_lists() else HOLE


def call(process: Process, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
    """Call a function with each combination of the values that its arguments may have."""
    name = canonical(name)
    model = functions().get(name, unknown)
    if _UNCERTAIN.isdisjoint(map(type, arguments)):
        return _result(model, LibraryCall(process, name, arguments, keywords))
    alternatives = [choices(argument) for argument in arguments]
    if prod(map(len, alternatives)) > MAX_CHOICES:
        alternatives = [each if len(each) == 1 else (summary(each),) for each in alternatives]
    calls = [LibraryCall(process, name, list(combination), keywords) for combination in product(*alternatives)]
    with process.evaluator.perhaps(len(calls) > 1):
        return one_of([_result(model, each) for each in calls])


def _result(model: Function, call: LibraryCall) -> Value:
    value = bounded(model(call))
    if not (model is unknown or model in _taking_functions or call.name.startswith(".")):
        call.call_back(None, value)  # as Node does: `callback(error, result)`
    return swept(value, sweep_of(call.arguments)) if type(value) is str else value


def unknown(call: LibraryCall) -> Value:
    call.call_back()
    if harmless.is_harmless(call.name):
        return HOLE
    is_method = call.name.startswith(".")
    given = words([*call.arguments[is_method:], *call.keywords.values()])
    if harmless.only_reads(call.name):
        for word in given[:1]:
            if call.run.kind(word):
                call.run.read(word)
    elif not is_method or "".join(given).strip(HOLE):
        # An entry point such as `main()` takes its words from the command line.
        shown = call.name.replace(HOLE, "a function")
        call.run.unknown(f"hookd does not know what {shown} does", given or words(call.process.argv[1:]))
    return HOLE
