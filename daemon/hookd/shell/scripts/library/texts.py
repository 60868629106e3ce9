"""Operators, and what is done with text."""

import json
import operator
import re
import shlex
from base64 import b64decode
from collections.abc import Callable
from typing import Any

import re2

from hookd.model.effects import HOLE
from hookd.shell import globs
from hookd.shell.scripts.library import Call, function, unknown
from hookd.shell.scripts.values import (
    MAX_TEXT,
    Regex,
    Some,
    Symbol,
    Value,
    choices,
    is_exact,
    is_known,
    items,
    text,
    truth,
)

_QUIET = re2.Options()
_QUIET.log_errors = False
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


function("not")(lambda call: _negated(call.get(0)))
function("template")(lambda call: _joined([text(part) for part in call.arguments]))
function("negative")(lambda call: -number if isinstance(number := call.get(0), int) else HOLE)
function("str String os.fspath os.fsdecode os.fsencode .toString .decode .encode .as_posix")(lambda call: call.text(0))
function("shlex.quote")(lambda call: shlex.quote(call.text(0)))
function("re.compile RegExp")(
    lambda call: Regex(call.text(0) if len(call.arguments) + len(call.keywords) == 1 else HOLE)
)


@function("+ |")
def add(call: Call) -> Value:
    left, right = call.arguments
    if isinstance(left, list) or isinstance(right, list) or call.name == "|":
        return [item for side in (left, right) for item in ([side] if isinstance(side, Symbol) else items(side))]
    if isinstance(left, str) or isinstance(right, str):
        return (text(left) + text(right)).replace(HOLE * 2, HOLE)
    return HOLE  # so a counter is unknown from the second round of a loop


def _equal(left: Value, right: Value) -> Value:
    return left == right if is_known(left) and is_known(right) else HOLE


function("==")(lambda call: _equal(*call.arguments))
function("!=")(lambda call: _negated(_equal(*call.arguments)))


@function("< <= > >=")
def compare(call: Call) -> Value:
    left, right = call.arguments
    return _ORDERS[call.name](left, right) if isinstance(left, int) and isinstance(right, int) else HOLE


def _contains(whole: Value, part: Value) -> Value:
    if not is_known(part):
        return HOLE
    if isinstance(whole, str):
        return text(part) in whole or (HOLE in whole and HOLE)
    members = items(whole)
    return part in members or (not all(map(is_known, members)) and HOLE) if isinstance(whole, list) else HOLE


function("in")(lambda call: _contains(call.get(1), call.get(0)))
function(".includes .has")(lambda call: _contains(call.get(0), call.get(1)))
function("lacks")(lambda call: _negated(_contains(call.get(1), call.get(0))))


@function(".startswith .endswith .startsWith .endsWith")
def has_affix(call: Call) -> Value:
    whole, affix = call.text(0), call.get(1)
    affixes = tuple(map(text, affix if isinstance(affix, list) else [affix]))
    if HOLE in whole + "".join(affixes) or len(call.arguments) > 2:
        return HOLE
    return whole.startswith(affixes) if "start" in call.name else whole.endswith(affixes)


@function(
    ".strip .lstrip .rstrip .lower .upper .removeprefix .removesuffix " + " ".join(f".{n}" for n in _PYTHON_NAMES)
)
@function(".split .rsplit .splitlines .partition .rpartition")
def text_method(call: Call) -> Value:
    whole, *rest = call.arguments
    is_alike = call.process.is_python or len(rest) == (call.name == ".split")
    if not isinstance(whole, str) or not all(map(is_known, call.arguments)) or call.keywords or not is_alike:
        return HOLE
    try:
        result = getattr(whole, _PYTHON_NAMES.get(call.name[1:], call.name[1:]))(*rest)
    except (TypeError, ValueError, OverflowError):
        return HOLE
    return list(result) if isinstance(result, tuple) else result


def replace_text(call: Call) -> Value:
    call.call_back()
    whole, old, new = call.text(0), call.text(1), call.text(2)
    count = call.get(3, "count", -1 if call.process.is_python or call.name == ".replaceAll" else 1)
    is_plain = HOLE not in whole + old and type(count) is int and (call.process.is_python or "$" not in new)
    if not is_plain or whole.count(old) * len(new) > MAX_TEXT:
        return HOLE
    return whole.replace(old, new, min(int(text(count)), MAX_TEXT))


function(".replaceAll")(replace_text)


@function(".join")
def join(call: Call) -> Value:
    separator, parts = (call.text(0), call.get(1)) if call.process.is_python else (call.text(1, "", ","), call.get(0))
    return _joined([text(choices(part)[0]) if len(choices(part)) == 1 else HOLE for part in items(parts)], separator)


@function("%")
def interpolate(call: Call) -> Value:
    given = call.get(1)
    values = iter(given if isinstance(given, list) and is_exact(given) else [given])

    def field(found: re.Match[str]) -> str:
        value = "%" if found[0] == "%%" else text(next(values, HOLE))
        return value if found[0] in ("%%", "%s", "%d") else HOLE

    return re.sub(r"%(?:\(\w*\))?[-\d.]*.", field, call.text(0))


@function(".format")
def format_text(call: Call) -> Value:
    values = iter(call.arguments[1:])
    named = {str(index): value for index, value in enumerate(call.arguments[1:])} | call.keywords

    def field(found: re.Match[str]) -> str:
        return found[0][0] if found[1] is None else text(named.get(found[1]) if found[1] else next(values, HOLE))

    return re.sub(r"\{\{|\}\}|\{([^{}]*)\}", field, call.text(0)) if call.text(0).count("{") < 100 else HOLE


@function("re.search re.match re.fullmatch .search .fullmatch .test .match")
def search(call: Call) -> Value:
    pattern, subject = call.get(0), call.get(1)
    if call.name == ".match" and isinstance(pattern, str) and not call.process.is_python:
        pattern, subject = subject, pattern
    source = pattern.pattern if isinstance(pattern, Regex) else text(pattern) if call.name[0] != "." else HOLE
    if HOLE in source + text(subject) or len(call.arguments) + len(call.keywords) > 2:
        return HOLE
    method = call.name.rpartition(".")[2].replace("test", "search") if call.process.is_python else "search"
    try:
        found = getattr(re2.compile(source, _QUIET), method)(text(subject))
    except (re2.error, UnicodeError):
        return HOLE
    return found and {"0": found.group()}


@function("fnmatch.fnmatch fnmatch.fnmatchcase")
def matches_name(call: Call) -> Value:
    return HOLE if HOLE in call.text(0) + call.text(1) else globs.matcher(call.text(1))(call.text(0))


@function("fnmatch.filter")
def matching_names(call: Call) -> Value:
    matches = globs.matcher(call.text(1).replace(HOLE, "*"))
    return [Some(name) for name in items(call.get(0)) if not is_known(name) or matches(text(name))]


def _decoder(names: str, decode: Callable[[str], Any]) -> None:
    @function(names)
    def decoded(call: Call) -> Value:
        try:
            return HOLE if HOLE in call.text(0) else decode(call.text(0))
        except (ValueError, RecursionError):
            return HOLE


_decoder("json.loads JSON.parse", json.loads)
_decoder("shlex.split", shlex.split)
_decoder("base64.b64decode atob", lambda encoded: b64decode(encoded).decode())


@function("Buffer.from")
def buffer(call: Call) -> Value:
    if call.get(1) == "base64":
        return call.apply(Symbol("atob"), call.get(0))
    return call.text(0) if call.get(1) is None else unknown(call)
