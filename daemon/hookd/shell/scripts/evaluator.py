"""Evaluate a lowered script. A test that cannot be decided takes both ways, and their variables are merged."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from itertools import islice
from typing import TYPE_CHECKING, Any, NamedTuple

from hookd.model.effects import HOLE
from hookd.shell.scripts import library, tree
from hookd.shell.scripts.library import members
from hookd.shell.scripts.library.files import lines_of
from hookd.shell.scripts.scopes import Closure, Scope
from hookd.shell.scripts.values import (
    OneOf,
    Some,
    Symbol,
    Value,
    bounded,
    choices,
    is_known,
    items,
    loosely,
    one_of,
    summary,
    text,
    truth,
    words,
)

if TYPE_CHECKING:
    from hookd.shell.scripts.process import Process

MAX_STEPS = 50_000  # past this, a loop runs once for all of its items and no function is entered
MAX_DEPTH = 400
MAX_RECURSION = 8

Variables = dict[tuple[Scope, str], Value]


class _Way(NamedTuple):
    """How one side of an undecided test ended."""

    value: Value
    variables: Variables  # the variables that the call set
    jump: str | None


class _Entry(NamedTuple):
    """A call of one of the script's functions."""

    function: tree.Function
    texts: list[str]  # among its arguments
    inputs: list[int]  # the identity of all that it is given

    @property
    def has_hole(self) -> bool:
        return any(HOLE in word for word in self.texts)


class Evaluator:
    def __init__(self, process: Process) -> None:
        self.process = process
        self.scope = Scope({})
        self._shell = process.run.shell
        self._outer_doubt = self._shell.doubt
        self._jump: str | None = None
        self._results: dict[str, list[Value]] = {}  # what the running function returns and yields
        self._overwritten: Variables = {}  # the values from before the running branch
        self._calls: list[_Entry] = []  # the calls under way
        self._steps = self._depth = self._decided_tests = 0

    @property
    def is_spent(self) -> bool:
        return self._steps > MAX_STEPS or self._depth > MAX_DEPTH

    @property
    def is_sure(self) -> bool:
        """Whether what is evaluated now happens whenever the script runs."""
        return self._shell.doubt == self._outer_doubt

    def evaluate(self, node: tree.Node) -> Value:
        if type(node) is tree.Constant:
            return node.value
        self._steps += 1
        if type(node) is tree.Name:
            variables = self.scope.holder(node.name).variables
            return variables[node.name] if node.name in variables else Symbol(node.name)
        self._shell.budget.check()
        self._depth += 1
        value = _EVALUATORS[type(node)](self, node)
        self._depth -= 1
        return value

    def evaluate_in(self, scope: Scope, node: tree.Node) -> Value:
        outer, self.scope = self.scope, scope
        value = self.evaluate(node)
        self.scope = outer
        return value

    def perhaps(self, is_doubtful: bool = True) -> AbstractContextManager[None]:
        return self._shell.doubting() if is_doubtful else nullcontext()

    def call(
        self, callee: Value, arguments: list[Value], keywords: dict[str, Value] | None = None, owner: Value = HOLE
    ) -> Value:
        keywords = keywords or {}
        if isinstance(callee, Closure):
            return self._enter(callee, arguments, keywords, owner)
        if isinstance(callee, dict):  # a class
            instance = dict(callee)
            if constructor := callee.get("__init__") or callee.get("constructor"):
                self.call(constructor if isinstance(constructor, Closure) else HOLE, arguments, keywords, instance)
            return instance
        if isinstance(callee, OneOf):
            with self.perhaps():
                return one_of([self.call(each, arguments, keywords, owner) for each in callee.choices])
        return library.call(self.process, callee.name if isinstance(callee, Symbol) else HOLE, arguments, keywords)

    def _enter(self, closure: Closure, arguments: list[Value], keywords: dict[str, Value], owner: Value) -> Value:
        function = closure.function
        if self.is_spent:
            self.process.give_up("its script is too long to follow")
            return HOLE
        inputs = (closure.scope, owner, *arguments, *keywords.values())
        entry = _Entry(function, words(arguments, depth=0), list(map(id, inputs)))
        earlier = [each for each in self._calls if each.function is function]
        is_last = len(earlier) >= MAX_RECURSION or any(each.has_hole for each in earlier[1:])
        if earlier and _adds_nothing(entry, earlier, is_last=is_last):
            return HOLE
        self._calls.append(entry)
        if is_last:
            # One last round stands for all the deeper ones.
            arguments = [summary([each]) if isinstance(each, str) else each for each in arguments]
        outer = self.scope, self._results
        self.scope, self._results = Scope({function.receiver or "": owner}, closure.scope), {}
        for slot in function.parameters:
            if isinstance(slot.target, tree.Name) and slot.target.name in keywords:
                self._bind(slot.target, keywords[slot.target.name])
            else:
                self._fill(slot, keywords if slot.key == "**" else arguments)
        self.evaluate(function.body)
        self._calls.pop()
        results, self._jump = self._results, None
        self.scope, self._results = outer
        return results.get("yield") or one_of(results.get("return", [None]))

    def _set(self, scope: Scope, name: str, value: Value) -> None:
        if name in scope.variables:
            self._overwritten.setdefault((scope, name), scope.variables[name])
        scope.variables[name] = value

    def _bind(self, target: tree.Node, value: Value, declares: bool = True) -> None:
        match target:
            case tree.Name(name):
                self._set(self.scope if declares else self.scope.holder(name), name, value)
            case tree.Member(owner, key):
                members.store(self.process, self.evaluate(owner), self.evaluate(key), value)
            case tree.Pattern(slots):
                for slot in slots:
                    self._fill(slot, value, declares)

    def _fill(self, slot: tree.Slot, container: Value, declares: bool = True) -> None:
        if isinstance(slot.target, tree.Spread):
            rest = members.cut(container, slot.key, None) if isinstance(slot.key, int) else container
            self._bind(slot.target.value, rest, declares)
            return
        value = members.fetch(self.process, container, slot.key, missing=None)
        if slot.default and value is None:
            value = self.evaluate(slot.default)
        elif slot.default and value == HOLE:
            value = one_of([value, self.evaluate(slot.default)])
        self._bind(slot.target, value, declares)

    def _member(self, node: tree.Member) -> Value:
        return members.fetch(self.process, self.evaluate(node.owner), self.evaluate(node.key))

    def _list(self, nodes: Iterable[tree.Node]) -> list[Value]:
        values: list[Value] = []
        for node in nodes:
            values += items(self.evaluate(node.value)) if isinstance(node, tree.Spread) else [self.evaluate(node)]
        return values

    def _table(self, node: tree.Table) -> dict[str, Value]:
        table: dict[str, Value] = {}
        for key, entry in node.entries:
            value = self.evaluate(entry)
            if key:
                members.put(table, text(self.evaluate(key)), value)
            elif isinstance(value, dict):
                table |= value
        return table

    def _call(self, node: tree.CallExpression) -> Value:
        method = node.callee if isinstance(node.callee, tree.Member) else None
        subject = self.evaluate(method.owner if method else node.callee)
        arguments, keywords = self._list(node.arguments), self._table(node.keywords) if node.keywords else {}
        if method is None:
            return self.call(subject, arguments, keywords)
        name, owners = text(self.evaluate(method.key)), choices(subject)
        if len(owners) == 1:
            return self._call_method(owners[0], name, arguments, keywords)
        with self.perhaps():
            return one_of([self._call_method(owner, name, arguments, keywords) for owner in owners])

    def _call_method(self, owner: Value, name: str, arguments: list[Value], keywords: dict[str, Value]) -> Value:
        if (isinstance(owner, Symbol) and name != "then") or (isinstance(owner, dict) and name in owner):
            return self.call(members.fetch(self.process, owner, name), arguments, keywords, owner)
        return library.call(self.process, f".{name}", [owner, *arguments], keywords)

    def _assign(self, node: tree.Assign) -> Value:
        value = self.evaluate(node.value)
        self._bind(node.target, value, node.declares)
        return value

    def _block(self, node: tree.Block) -> Value:
        if node.has_scope:
            return self.evaluate_in(Scope({}, self.scope), tree.Block(node.steps))
        value: Value = None
        for step in node.steps:
            value = self.evaluate(step)
            if self._jump:
                break
        return value

    def _if(self, node: tree.If) -> Value:
        decided = truth(self.evaluate(node.test))
        if decided is None:
            return self._either_way(node.then, node.otherwise)
        self._decided_tests += 1
        return self.evaluate(node.then if decided else node.otherwise)

    def _either_way(self, then: tree.Node, otherwise: tree.Node = tree.NOTHING) -> Value:
        one, other = self._explore(then), self._explore(otherwise)
        for scope, name in one.variables | other.variables:
            endings = [way.variables.get((scope, name), scope.variables[name]) for way in (one, other)]
            self._set(scope, name, one_of(endings))
        self._jump = one.jump if one.jump == other.jump else None
        return one_of([one.value, other.value])

    def _explore(self, way: tree.Node) -> _Way:
        """Take one way, and undo what it did to the variables. Those that it brought in stay."""
        if type(way) is tree.Constant:
            return _Way(way.value, {}, None)
        outer, self._overwritten, self._jump = self._overwritten, {}, None
        variables, known = self.scope.variables, len(self.scope.variables)
        with self._shell.doubting():
            value = self.evaluate(way)
        for name in islice(reversed(variables), len(variables) - known):
            self._overwritten[self.scope, name] = variables[name]
        ending = {}
        for (scope, name), before in self._overwritten.items():
            ending[scope, name], scope.variables[name] = scope.variables[name], before
        self._overwritten = outer
        return _Way(value, ending, self._jump)

    def _for(self, node: tree.For) -> Value:
        iterable = lines_of(self.process, self.evaluate(node.iterable))
        pending = iterable if isinstance(iterable, Iterator) else iter(items(iterable))
        for item in pending:
            if self.is_spent:
                item = Some(summary([item, *pending]))
            if isinstance(item, Some):
                self._for_some(node, item.value)
            else:
                self._bind(node.target, item)
                self.evaluate(node.body)
            if self._jump == "return":
                break
            jump, self._jump = self._jump, None
            if jump == "break":
                break
        return None

    def _for_some(self, node: tree.For, value: Value) -> None:
        """Any number of rounds. A test that the first one decided, such as of a flag, may go the other way later."""
        decided_before = self._decided_tests
        self._bind(node.target, value)
        self._either_way(node.body)
        if self._decided_tests > decided_before and not is_known(value) and not self.is_spent:
            self._bind(node.target, value)
            self._either_way(node.body)

    def _repeat(self, node: tree.Repeat) -> Value:
        """By the second round, the counters are unknown."""
        for _ in range(1 if self.is_spent else 2):
            self._either_way(node.body)
        return None

    def _attempt(self, node: tree.Attempt) -> Value:
        self.evaluate(node.body)
        self._jump = None
        return None

    def _leave(self, node: tree.Jump) -> Value:
        if node.kind == "yield":
            self._results.setdefault("yield", []).extend(loosely(self._list([node.value])))
        else:
            value = self.evaluate(node.value)
            self._results.setdefault(node.kind, []).append(value)
            self._jump = node.kind
        return HOLE


def _adds_nothing(entry: _Entry, earlier: list[_Entry], *, is_last: bool) -> bool:
    """Whether the calls of the same function that are under way stand for this one too."""
    if entry.has_hole and entry.inputs == earlier[-1].inputs:
        return True  # a walk over unknown data, in which every level looks the same
    if is_last:
        return len(earlier) > MAX_RECURSION or (len(earlier) > 2 and earlier[-2].has_hole)
    return len(earlier) > 1 and any(entry.texts == each.texts for each in earlier)


_EVALUATORS: dict[type, Callable[[Evaluator, Any], Value]] = {
    tree.Member: Evaluator._member,
    tree.Spread: lambda self, node: self.evaluate(node.value),
    tree.Items: lambda self, node: bounded(self._list(node.values)),
    tree.Table: Evaluator._table,
    tree.CallExpression: Evaluator._call,
    tree.Pattern: lambda _, node: HOLE,
    tree.Assign: Evaluator._assign,
    tree.Block: Evaluator._block,
    tree.If: Evaluator._if,
    tree.For: Evaluator._for,
    tree.Repeat: Evaluator._repeat,
    tree.Attempt: Evaluator._attempt,
    tree.Function: lambda self, node: Closure(node, self.scope),
    tree.Jump: Evaluator._leave,
}
