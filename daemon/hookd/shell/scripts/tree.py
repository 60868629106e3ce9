"""The small tree that both languages are lowered to. Every node has a value, and an operator is a library call."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Generic, Literal, TypeVar

from msgspec import Struct

from hookd.host.budget import Budget
from hookd.model.effects import HOLE
from hookd.shell.scripts.values import Symbol, Value

MAX_NESTING = 200

Syntax = TypeVar("Syntax")


class Unreadable(Exception):
    pass


class Node(Struct, frozen=True):
    pass


class Constant(Node, frozen=True):
    value: Value


class Name(Node, frozen=True):
    name: str


class Member(Node, frozen=True):
    owner: Node
    key: Node


class Spread(Node, frozen=True):
    value: Node


class Items(Node, frozen=True):
    values: list[Node]


class Table(Node, frozen=True):
    entries: list[tuple[Node | None, Node]]  # without a key, the value's entries are merged in


class CallExpression(Node, frozen=True):
    callee: Node
    arguments: list[Node]
    keywords: Table | None = None


class Slot(Struct, frozen=True):
    key: int | str
    target: Node  # a Spread takes all that is left
    default: Node | None = None


class Pattern(Node, frozen=True):
    slots: list[Slot]


class Assign(Node, frozen=True):
    target: Node
    value: Node
    declares: bool = True  # otherwise a name is looked for in the scopes around


class Block(Node, frozen=True):
    steps: list[Node]
    has_scope: bool = False


class If(Node, frozen=True):
    test: Node
    then: Node
    otherwise: Node


class For(Node, frozen=True):
    target: Node
    iterable: Node
    body: Node


class Repeat(Node, frozen=True):
    body: Node


class Attempt(Node, frozen=True):
    """What follows may run however `body` ends."""

    body: Node


class Function(Node, frozen=True):
    parameters: list[Slot]
    body: Node
    receiver: str | None = None  # what a method calls its object


class Jump(Node, frozen=True):
    kind: Literal["return", "yield", "break", "continue"]
    value: Node


UNKNOWN = Constant(HOLE)
NOTHING = Constant(None)


class Lowering(Generic[Syntax]):
    """From one language's syntax to this tree, within the limits of time and depth."""

    def __init__(self, budget: Budget) -> None:
        self._budget = budget
        self.depth = 0

    def translate(self, syntax: Syntax) -> Node:
        raise NotImplementedError

    def lower(self, syntax: Syntax | None) -> Node:
        if syntax is None:
            return NOTHING
        self._budget.check()
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unreadable("is nested too deeply")
        node = self.translate(syntax)
        self.depth -= 1
        return node

    def each(self, parts: Iterable[Syntax]) -> list[Node]:
        return list(map(self.lower, parts))


def operation(name: str, *arguments: Node) -> Node:
    return CallExpression(Constant(Symbol(name)), list(arguments))


def member(owner: Node, name: str) -> Node:
    return Member(owner, Constant(name))


def perhaps(*steps: Node) -> Node:
    return If(UNKNOWN, Block(list(steps)), NOTHING)


def branch(test: Node, then: Node, otherwise: Node) -> Node:
    """A write behind a literal `false` counts, as it does in the shell."""
    return If(UNKNOWN if isinstance(test, Constant) else test, then, otherwise)


def both(left: Node, right: Node) -> Node:
    return branch(left, right, Constant(False))


def either(left: Node, right: Node) -> Node:
    kept = Name("left operand")
    return If(Assign(kept, left), kept, right)
