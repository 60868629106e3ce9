"""Operators, and what is done with text."""

import json
import operator
import re
import shlex
from base64 import b64decode
from collections.abc import Callable
from typing import Any

from hookd.model.effects import HOLE
from hookd.shell import globs
from hookd.shell.regexes import compile_regex, matchable
from hookd.shell.scripts.library import LibraryCall, function, unknown
from hookd.shell.scripts.values import (
    MAX_TEXT,
    Regex,
    Some,
    Symbol,
    Value,
    is_exact,
    is_known,
    items,
    plain,
    text,
    truth,
)

MAX_NAME_CHARACTERS = 500

_ORDERS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_PYTHON_NAMES = {
    "trim": "strip",
    "trimEnd": "rstrip",
    "trimStart": "lstrip",
    "toLowerCase": "lower",
    "toUpperCase": "upper",
}


def _joined(parts: list[str], separator: str = "") -> str:
    return separator.join(parts) if sum(map(len, parts)) + len(separator) * len(parts) <= MAX_TEXT else HOLE


def _negated(value: Value) -> Value:
    return HOLE if (decided := truth(value)) is None else not decided


function("not", takes_functions=True)(lambda call: _negated(call.get(0)))
function("template")(lambda call: _joined([text(part) for part in call.arguments]))
function("negative")(lambda call: -number if isinstance(number := call.get(0), int) else HOLE)
function("str String os.fspath os.fsdecode os.fsencode .toString .decode .encode .as_posix")(lambda call: call.text(0))
function("shlex.quote")(lambda call: shlex.quote(call.text(0)))


@function("re.compile RegExp")
def compile_pattern(call: LibraryCall) -> Value:
    has_flags = len(call.arguments) + len(call.keywords) != 1
    return Regex(HOLE if has_flags else call.text(0))


@function("+")
def add(call: LibraryCall) -> Value:
    left, right = call.arguments
    if isinstance(left, list) or isinstance(right, list):
        return items(left) + items(right)
    if isinstance(left, str) or isinstance(right, str):
        return (text(left) + text(right)).replace(HOLE * 2, HOLE)
    return HOLE  # so a counter is unknown from the second round of a loop


@function("+=")
def add_in_place(call: LibraryCall) -> Value:
    """Python extends a list, and all of its names see that."""
    if not isinstance(call.get(0), list):
        return add(call)
    call.apply(Symbol(".extend"), *call.arguments)
    return call.get(0)


@function("|")
def unite(call: LibraryCall) -> Value:
    """Tables, sets, or flags such as `os.O_WRONLY`."""
    left, right = call.arguments
    if isinstance(left, dict) and isinstance(right, dict):
        return left | right
    return [item for side in (left, right) for item in ([side] if isinstance(side, Symbol) else items(side))]


def _equal(left: Value, right: Value) -> Value:
    is_mixed = {type(left), type(right)} == {int, str}  # JavaScript's `==` converts
    return left == right if is_known(left) and is_known(right) and not is_mixed else HOLE


function("==", takes_functions=True)(lambda call: _equal(*call.arguments))
function("!=", takes_functions=True)(lambda call: _negated(_equal(*call.arguments)))


@function("< <= > >=")
def compare(call: LibraryCall) -> Value:
    left, right = call.arguments
    return _ORDERS[call.name](left, right) if isinstance(left, int) and isinstance(right, int) else HOLE


def _contains(whole: Value, part: Value) -> Value:
    if not is_known(part):
        return HOLE
    if isinstance(whole, str):
        is_there, is_complete = text(part) in whole, HOLE not in whole
    elif isinstance(whole, list):
        is_there, is_complete = part in whole, all(map(is_known, whole))
    else:
        return HOLE
    return is_there if is_there or is_complete else HOLE


function("in")(lambda call: _contains(call.get(1), call.get(0)))
function(".includes .has")(lambda call: _contains(call.get(0), call.get(1)))
function("lacks")(lambda call: _negated(_contains(call.get(1), call.get(0))))


@function(".startswith .endswith .startsWith .endsWith")
def has_affix(call: LibraryCall) -> Value:
    whole, affix = call.text(0), call.get(1)
    affixes = tuple(map(text, affix if isinstance(affix, list) else [affix]))
    if HOLE in whole + "".join(affixes) or len(call.arguments) > 2:
        return HOLE
    return whole.startswith(affixes) if "start" in call.name else whole.endswith(affixes)


@function(".strip .lstrip .rstrip .lower .upper .removeprefix .removesuffix .split .rsplit .splitlines .partition")
@function(".rpartition .trim .trimEnd .trimStart .toLowerCase .toUpperCase")
def text_method(call: LibraryCall) -> Value:
    whole, *rest = call.arguments
    is_alike = call.process.is_python or len(rest) == (call.name == ".split")
    if not isinstance(whole, str) or not all(map(is_known, call.arguments)) or call.keywords or not is_alike:
        return HOLE
    try:
        result = getattr(whole, _PYTHON_NAMES.get(call.name[1:], call.name[1:]))(*rest)
    except (TypeError, ValueError, OverflowError):
        return HOLE
    return list(result) if isinstance(result, tuple) else result


def replace_text(call: LibraryCall) -> Value:
    call.call_back()
    whole, old, new = call.text(0), call.text(1), call.text(2)
    count = call.get(3, "count", -1 if call.process.is_python or call.name == ".replaceAll" else 1)
    is_plain = HOLE not in whole + old and type(count) is int and (call.process.is_python or "$" not in new)
    if not is_plain or whole.count(old) * len(new) > MAX_TEXT:
        return HOLE
    return whole.replace(old, new, min(int(text(count)), MAX_TEXT))


function(".replaceAll")(replace_text)


@function(".join")
def join(call: LibraryCall) -> Value:
    separator, parts = (call.text(0), call.get(1)) if call.process.is_python else (call.text(1, "", ","), call.get(0))
    return _joined([text(plain(part)) for part in items(parts)], separator)


@function("%")
def interpolate(call: LibraryCall) -> Value:
    given = call.get(1)
    values = iter(given if isinstance(given, list) and is_exact(given) else [given])

    def field(found: re.Match[str]) -> str:
        value = "%" if found[0] == "%%" else text(next(values, HOLE))
        return value if found[0] in ("%%", "%s", "%d") else HOLE

    return re.sub(r"%(?:\(\w*\))?[-\d.]*.", field, call.text(0))


@function(".format")
def format_text(call: LibraryCall) -> Value:
    values = iter(call.arguments[1:])
    named = {str(index): value for index, value in enumerate(call.arguments[1:])} | call.keywords

    def field(found: re.Match[str]) -> str:
        return found[0][0] if found[1] is None else text(named.get(found[1]) if found[1] else next(values, HOLE))

    return re.sub(r"\{\{|\}\}|\{([^{}]*)\}", field, call.text(0)) if call.text(0).count("{") < 100 else HOLE


@function("re.search re.match re.fullmatch .search .fullmatch .test .match")
def search(call: LibraryCall) -> Value:
    pattern, subject = call.get(0), call.get(1)
    if call.name == ".match" and isinstance(pattern, str) and not call.process.is_python:
        pattern, subject = subject, pattern
    if not isinstance(pattern, Regex):
        pattern = Regex(HOLE if call.name.startswith(".") else text(pattern))
    has_flags = len(call.arguments) + len(call.keywords) > 2
    if has_flags or HOLE in text(subject) or not (regex := compile_regex(pattern.pattern)):
        return HOLE
    method = call.name.rpartition(".")[2].replace("test", "search") if call.process.is_python else "search"
    found = getattr(regex, method)(matchable(text(subject)))
    return found and {"0": found.group()}


@function("re.sub")
def substitute(call: LibraryCall) -> Value:
    """Only for the likes of a file's name: re2 and `re` differ on lines, outside ASCII and on empty matches."""
    regex, replacement, subject = compile_regex(call.text(0)), call.text(1), call.text(2)
    given = subject + replacement
    is_name = len(given) < MAX_NAME_CHARACTERS and given.isascii() and "\n" not in given
    has_options = len(call.arguments) + len(call.keywords) > 3
    if not regex or not is_name or has_options or not all(found.group() for found in regex.finditer(subject)):
        return HOLE
    try:
        return regex.sub(replacement, subject)
    except (IndexError, ValueError, TypeError):  # a faulty reference to a group
        return HOLE


@function("fnmatch.fnmatch fnmatch.fnmatchcase")
def matches_name(call: LibraryCall) -> Value:
    return HOLE if HOLE in call.text(0) + call.text(1) else globs.matcher(call.text(1))(call.text(0))


@function("fnmatch.filter")
def matching_names(call: LibraryCall) -> Value:
    matches = globs.matcher(call.text(1).replace(HOLE, "*"))
    return [Some(name) for name in items(call.get(0)) if not is_known(name) or matches(text(name))]


def _decoder(names: str, decode: Callable[[str], Any]) -> None:
    @function(names)
    def decoded(call: LibraryCall) -> Value:
        try:
            return HOLE if HOLE in call.text(0) else decode(call.text(0))
        except (ValueError, RecursionError):
            return HOLE


_decoder("json.loads JSON.parse", json.loads)
_decoder("shlex.split", shlex.split)
_decoder("base64.b64decode atob", lambda encoded: b64decode(encoded).decode())


@function("Buffer.from")
def buffer(call: LibraryCall) -> Value:
    if call.get(1) == "base64":
        return call.apply(Symbol("atob"), call.get(0))
    return call.text(0) if call.get(1) is None else unknown(call)
