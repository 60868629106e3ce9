"""The policies that a Python file declares, read from its syntax without running it."""

import ast

from msgspec import Struct

from hookd.model.events import Moment

_FLAGS = ("default", "guards_files", "runs_programs")


class Declaration(Struct, frozen=True):
    """One use of `@policy`."""

    name: str
    page: str = ""
    at: Moment = Moment.BEFORE_CALL
    default: bool = False
    guards_files: bool = False
    runs_programs: bool = False


def declarations(source: bytes) -> list[Declaration]:
    """The policies in a file's source. Raises `ValueError` with the line and the cause."""
    try:
        module = ast.parse(source)
    except SyntaxError as error:
        raise ValueError(f"line {error.lineno or 1} is not valid Python: {error.msg}") from None
    except (RecursionError, MemoryError):
        raise ValueError("it is nested too deeply") from None
    functions = (node for node in module.body if isinstance(node, ast.FunctionDef))
    calls = (node for function in functions for node in function.decorator_list if isinstance(node, ast.Call))
    page = ast.get_docstring(module, clean=False) or ""
    return [_declaration(call, page) for call in calls if _last_name(call.func) == "policy"]


def _declaration(call: ast.Call, page: str) -> Declaration:
    options = {keyword.arg: keyword.value for keyword in call.keywords}
    name = _constant(call.args[0] if call.args else options.pop("name", None))
    moment = Moment.__members__.get(_last_name(options.pop("at"))) if "at" in options else Moment.BEFORE_CALL
    flags = {flag: _constant(options.pop(flag)) for flag in _FLAGS if flag in options}
    if options or moment is None or not isinstance(name, str) or None in flags.values():
        raise ValueError(f'line {call.lineno} must spell out its arguments: `@policy("name", at=Moment.AFTER_CALL)`')
    return Declaration(name, page, moment, **{flag: bool(value) for flag, value in flags.items()})


def _constant(node: ast.expr | None) -> object:
    return node.value if isinstance(node, ast.Constant) else None


def _last_name(node: ast.expr) -> str:
    if isinstance(node, ast.Attribute):
        return node.attr
    return node.id if isinstance(node, ast.Name) else ""
