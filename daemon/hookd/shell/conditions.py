"""`test`, `[` and `[[`: true, false, or None when it cannot be known."""

from __future__ import annotations

import operator
import re
from itertools import pairwise
from typing import TYPE_CHECKING

from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.shell.expansion import Expander
from hookd.shell.globs import matcher
from hookd.shell.recorder import Recorder
from hookd.shell.regexes import compile_posix, literal, matchable
from hookd.shell.state import State
from hookd.shell.syntax import nodes

if TYPE_CHECKING:
    from hookd.shell.interpreter import Shell

_FILE_TESTS = {"-e": tuple(Kind), "-f": (Kind.FILE,), "-d": (Kind.FOLDER,), "-L": (Kind.LINK,), "-h": (Kind.LINK,)}
_COMPARISONS = {f"-{name}": getattr(operator, name) for name in ("eq", "ne", "lt", "le", "gt", "ge")}
_EQUALITIES = ("=", "==", "!=")
_NUMBER = re.compile(r"-?\d{1,18}")


def evaluate_test(words: list[str], place: Recorder, *, matches_patterns: bool = False) -> bool | None:
    if any(HOLE in word for word in words) or len(words) > 50:
        return None
    for joints, decisive in ((("||", "-o"), True), (("&&", "-a"), False)):
        index = next((index for index, word in enumerate(words) if word in joints and index), None)
        if index and "(" not in words:
            sides = [
                evaluate_test(side, place, matches_patterns=matches_patterns)
                for side in (words[:index], words[index + 1 :])
            ]
            return decisive if decisive in sides else None if None in sides else not decisive
    match words:
        case [left, equality, right] if equality in _EQUALITIES:
            return (matcher(right)(left) if matches_patterns else left == right) != (equality == "!=")
        case [text, "=~", pattern] if regex := compile_posix(pattern, extended=True):
            return regex.search(matchable(text)) is not None
        case ["!", *rest] if rest:
            result = evaluate_test(rest, place, matches_patterns=matches_patterns)
            return None if result is None else not result
        case [left, comparison, right] if comparison in _COMPARISONS and all(map(_NUMBER.fullmatch, (left, right))):
            return bool(_COMPARISONS[comparison](int(left), int(right)))
        case ["-n" | "-z" as flag, text]:
            return bool(text) == (flag == "-n")
        case [flag, path] if flag in _FILE_TESTS:
            # A file that is missing now may be made by a program that hookd cannot see into.
            kind = place.kind(path, follow=flag not in ("-L", "-h"))
            return None if kind is None else kind in _FILE_TESTS[flag]
        case [] | [_]:
            return any(words)
    return None


def tested_file(words: list[str], place: Recorder) -> str | None:
    paths = (path for flag, path in pairwise(words) if flag in ("-e", "-f") and place.kind(path) is Kind.FILE)
    return place.path(next(paths, ""))


def run_double_brackets(shell: Shell, node: nodes.Test, state: State) -> list[State]:
    expander, words = Expander(shell, state), list[str]()
    for word in node.words:
        if words and words[-1] == "=~":
            words.append(expander.pattern(word, escape=literal))
        else:
            words.append(expander.pattern(word) if words and words[-1] in _EQUALITIES else expander.text(word))
    if "=~" in words:
        state.assign("BASH_REMATCH", HOLE)
    place = Recorder(shell, state.cwd, "[[", "")
    state.status = evaluate_test(words, place, matches_patterns=True)
    state.by_data = any("$" in word.source for word in node.words)
    state.by_file = tested_file(words, place)
    return [state]
