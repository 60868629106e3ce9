"""Shell arithmetic, as far as file names and loop counters need it."""

import ast
import operator
import re
from collections.abc import Callable
from typing import Any

from hookd.model.effects import HOLE
from hookd.shell.state import State

MAX_CHARACTERS = 200

_ASSIGNED = re.compile(r"(?<!\w)([A-Za-z_]\w*+)\s*+(?:(?:[-+*/%&|^]|<<|>>)?=(?!=)|\+\+|--)|(?:\+\+|--)([A-Za-z_]\w*)")
_OPERATORS: dict[type, Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: lambda left, right: int(left / right),
    ast.Mod: lambda left, right: left - right * int(left / right),
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}


def evaluate(expression: str, state: State) -> int | None:
    """The expression's value, or None if that is not known. Whatever the expression assigns becomes unknown."""
    assigned = [before or after for before, after in _ASSIGNED.findall(expression)]
    for name in assigned:
        state.assign(name, HOLE)
    if assigned or HOLE in expression or len(expression) > MAX_CHARACTERS or not _is_plain(expression):
        return None
    try:
        value = _value(ast.parse(expression.strip(), mode="eval").body, state)
    except (SyntaxError, ValueError, KeyError, ArithmeticError):
        return None
    return value if abs(value) < 2**53 else None


def _is_plain(expression: str) -> bool:
    return re.fullmatch(r"(?:\d++(?!\w)|[A-Za-z_]\w*+|[-+*/%() ])*+", expression) is not None


def _value(node: ast.expr, state: State) -> int:
    match node:
        case ast.Constant(int(number)):
            return number
        case ast.Name(name) if isinstance(text := state.variables[name], str):
            return int(text, 0)
        case ast.UnaryOp(op, operand):
            return int(_OPERATORS[type(op)](_value(operand, state)))
        case ast.BinOp(left, op, right):
            return int(_OPERATORS[type(op)](_value(left, state), _value(right, state)))
    raise ValueError(node)
