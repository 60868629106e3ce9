"""Attributes, items and slices."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import TYPE_CHECKING

from hookd.model.effects import HOLE
from hookd.model.paths import name_of
from hookd.shell.scripts.library import canonical
from hookd.shell.scripts.values import (
    Handle,
    OneOf,
    Some,
    Symbol,
    Value,
    choices,
    is_exact,
    is_known,
    items,
    loosely,
    one_of,
    text,
)
from hookd.shell.values import sweep_of, swept

if TYPE_CHECKING:
    from hookd.shell.scripts.process import Process

MAX_PARENTS = 12
ENVIRONMENTS = (Symbol("os.environ"), Symbol("process.env"), Symbol("Bun.env"))


def folder_of(path: str) -> str:
    """A HOLE may hide slashes, so what comes before one is all that is sure to stay."""
    if HOLE in name_of(path):
        return path[: path.rindex(HOLE) + 1]
    return os.path.dirname(path.rstrip("/") or "/") or "."


def base_of(path: str) -> str:
    name = name_of(path)
    return name[max(name.rfind(HOLE), 0) :]


def split_ending(path: str) -> list[Value]:
    stem, ending = os.path.splitext(path)
    return [path, HOLE] if HOLE in (ending or name_of(path)) else [stem, ending]


def _parents(path: str) -> Value:
    folders = [folder_of(path)]
    while len(folders) < MAX_PARENTS:
        folders.append(folder_of(folders[-1]))
    return folders


def _parts(path: str) -> Value:
    return [Some(HOLE)] if HOLE in path else [part or "/" for part in os.path.normpath(path).split("/")]


_OF_TEXT: dict[str, Callable[[str], Value]] = {
    "parent": folder_of,
    "parentPath": folder_of,
    "parents": _parents,
    "name": base_of,
    "stem": lambda path: split_ending(base_of(path))[0],
    "suffix": lambda path: split_ending(path)[1],
    "parts": _parts,
    "path": lambda path: path,
    "pathname": lambda path: path,
}
_CONSTANTS: dict[str, Callable[[Process], Value]] = {
    **dict.fromkeys(["sys.argv", "process.argv", "Bun.argv"], lambda process: process.argv),
    **dict.fromkeys(["os.sep", "os.path.sep", "path.sep"], lambda _: "/"),
    **dict.fromkeys(["sys.executable", "process.execPath"], lambda process: process.run.name),
    "Deno.args": lambda process: process.argv[2:],
    "sys.path": lambda process: process.search_path,
    "sys.stdin": lambda _: Handle("/dev/stdin"),
    "os.curdir": lambda _: ".",
    "os.pardir": lambda _: "..",
    "os.devnull": lambda _: "/dev/null",
}


def fetch(process: Process, owner: Value, key: Value, missing: Value = HOLE) -> Value:
    if isinstance(owner, OneOf) or isinstance(key, OneOf):
        return one_of([fetch(process, each, name, missing) for each in choices(owner) for name in choices(key)])
    if isinstance(owner, Symbol):
        if owner in ENVIRONMENTS and key not in ("get", "copy"):
            return process.variable(text(key))
        name = canonical(f"{owner.name}.{text(key)}")
        return _CONSTANTS[name](process) if name in _CONSTANTS else Symbol(name)
    if isinstance(owner, dict):
        name = text(key)
        if HOLE in name:
            return one_of(owner.values())
        value = owner.get(name, missing)
        return one_of([value, owner[HOLE]] if HOLE in owner else [value])
    if isinstance(owner, list):
        return _item(owner, key, missing)
    if isinstance(owner, str) and isinstance(key, str) and key in _OF_TEXT:
        value = _OF_TEXT[key](owner)
        return swept(value, sweep_of([owner])) if isinstance(value, str) else value
    return owner.path if isinstance(owner, Handle) and key == "name" else HOLE


def _item(values: list[Value], key: Value, missing: Value) -> Value:
    if key == "length":
        return len(values) if is_exact(values) else HOLE
    if isinstance(key, int) and is_exact(values[: key + 1] if key >= 0 else values[key:]):
        return values[key] if -len(values) <= key < len(values) else None
    return missing if isinstance(key, str) and is_known(key) else one_of(values)


def cut(owner: Value, start: Value, stop: Value) -> Value:
    if isinstance(start, int | None) and isinstance(stop, int | None):
        if isinstance(owner, str) and is_known(owner):
            return owner[start:stop]
        drops_head = stop is None and (start or 0) >= 0
        if isinstance(owner, list) and is_exact(owner[: start or 0] if drops_head else owner):
            return owner[start:stop]
    return HOLE if isinstance(owner, str) else loosely(items(owner))


def put(table: dict[str, Value], name: str, value: Value, *, is_sure: bool = True) -> None:
    """All the entries whose names are not known share the name HOLE."""
    if HOLE in name:
        name, is_sure = HOLE, False
    table[name] = value if is_sure or name not in table else one_of([table[name], value])


def _store_item(values: list[Value], key: Value, value: Value, *, is_sure: bool) -> None:
    if key is None:  # names[:] = ...
        values[:] = items(value if is_sure else OneOf((values, value)))
    elif is_sure and isinstance(key, int) and 0 <= key < len(values) and is_exact(values):
        values[key] = value
    else:
        values.append(Some(value))


def store(process: Process, owner: Value, key: Value, value: Value) -> None:
    is_sure = process.evaluator.is_sure and not isinstance(owner, OneOf)
    for each in choices(owner):
        if isinstance(each, dict):
            put(each, text(key), value, is_sure=is_sure)
        elif isinstance(each, list):
            _store_item(each, key, value, is_sure=is_sure)
        elif each in ENVIRONMENTS:
            process.run.state.assign(text(key), text(value))
            process.run.state.exported |= {text(key)}
