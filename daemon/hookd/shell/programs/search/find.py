"""find. Until a change depends on the walk, one stand-in such as `src/HOLE.py` takes the place of all that it finds."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import nullcontext
from itertools import pairwise

from hookd.common.paths import child
from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.listing import Timer, joined, something_below
from hookd.shell.programs import program
from hookd.shell.programs.files.pathnames import absolute, folder_part, name_part
from hookd.shell.programs.runners.xargs import substituted
from hookd.shell.programs.search.find_syntax import (
    CHANGES,
    COMMANDS,
    PRINTS,
    REPORTS,
    BadExpression,
    Expression,
    Node,
    split_arguments,
)
from hookd.shell.programs.search.find_tests import Found, Test, build_test
from hookd.shell.programs.text.printing import decode_escapes
from hookd.shell.values import Stream, sweep_of, swept

TEMPLATES = {"-print": "%p\n", "-print0": "%p\0", "-ls": f"{HOLE} %p\n"}

_DIRECTIVE = re.compile(r"%[-+ #0-9.]*+[ABCT]?+.")


@program("find")
def find(run: Invocation) -> None:
    letters, starts, words = split_arguments(run.args)
    globs, is_recursive = _plain_lookup(letters, words)
    for start in starts:
        run.look_up(start, globs, is_recursive=is_recursive)

    def output() -> str:
        try:
            return Search(run, Expression(letters, words), Stream()).through(starts).text()
        except BadExpression:
            return HOLE

    if CHANGES.isdisjoint(words):
        run.print(output, sweep="find")
        return
    try:
        expression = Expression(letters, words)
    except BadExpression as error:
        run.unknown(f"its expression does not parse: {error}", run.args)
        return
    for node in expression.primaries:
        if node.name in REPORTS:
            run.write(node.words[0])
    run.print("", sweep="find")
    Search(run, expression, run.stdout).through(starts)
    run.status = None


def _plain_lookup(letters: str, words: Sequence[str]) -> tuple[list[str], bool]:
    """The names of the files that it looks for, none if it asks for more, and whether it looks in subfolders."""
    if not CHANGES.isdisjoint(words):
        return [], True
    try:
        expression = Expression(letters, words)
    except BadExpression:
        return [], True
    tests = [(node.name, *node.words) for node in expression.primaries]
    others = {test for test in tests if test[0] != "-name"} - {("-type", "f"), ("-print",), ("-true",)}
    globs = [following for word, following in pairwise(words) if word == "-name"]
    negated = [following for word, following in pairwise(words) if word in ("!", "-not")]
    # Glob cannot leave paths out, but it shows all that such a command would.
    if sum(test[0] == "-path" for test in tests) == negated.count("-path") == len(negated):
        others = {test for test in others if test[0] != "-path"}
    elif negated:
        return [], True
    is_plain = not others and len(globs) <= words.count("-o") + 1 and not 1 < expression.max_depth < sys.maxsize
    return (globs or ["*"] * (("-type", "f") in tests)) if is_plain else [], expression.max_depth > 1


class Search:
    def __init__(self, run: Invocation, expression: Expression, output: Stream) -> None:
        self._run = run
        self._expression = expression
        self._output = output
        self._tests: dict[Node, Test] = {}
        self._batches: dict[tuple[Node, str | None, bool], list[str]] = {}  # by `-exec +`, folder and certainty
        self._is_pruned = False
        self._has_quit = False
        self._may_have_quit = False

    def through(self, starts: Sequence[str]) -> Stream:
        timer = Timer(self._run)
        for start in starts:
            if not self._walk(start, timer):
                self._visit_stand_in(start)
        for (node, folder, is_certain), paths in self._batches.items():
            with nullcontext() if is_certain else self._run.perhaps():
                self._run.execute([*node.words[:-2], *paths], cwd=folder)
        return self._output

    def _walk(self, start: str, timer: Timer) -> bool:
        """Whether it came to the end."""
        run, expression = self._run, self._expression
        path = run.path(start, follow=expression.follows_starts)
        if path is None:
            return not start
        first = self._found(start, start, path, run.files.kind(path), 0)
        if first.kind is Kind.FOLDER and expression.max_depth and not run.shell.wants_lists():
            return False
        for found in self._descend(first, ()) if first.kind else ():
            if self._has_quit:
                break
            if timer.has_run_out():
                return False
            self._is_pruned = False
            if found.depth >= expression.min_depth:
                self._evaluate(expression.root, found, not self._may_have_quit)
        return True

    def _found(self, spelled: str, start: str, path: str, kind: Kind | None, depth: int) -> Found:
        if kind is Kind.LINK and self._expression.follows_links and (target_kind := self._run.kind(path)):
            path, kind = self._run.files.resolve(path), target_kind
        return Found(spelled, start, path, kind, depth)

    def _descend(self, found: Found, ancestors: tuple[str, ...]) -> Iterator[Found]:
        expression = self._expression
        if found.path in ancestors:
            return
        if not expression.contents_first:
            yield found
            if self._is_pruned:
                return
        if found.kind is Kind.FOLDER and found.depth < expression.max_depth:
            ancestors = (*ancestors, found.path)
            for name, kind in self._run.files.entries(found.path).items():
                spelled = swept(joined(found.spelled, name), f"find {found.start}")
                below = self._found(spelled, found.start, child(found.path, name), kind, found.depth + 1)
                yield from self._descend(below, ancestors)
        if expression.contents_first:
            yield found

    def _visit_stand_in(self, start: str) -> None:
        spelled = swept(something_below(self._run, start, _ending(self._expression.root)), f"find {start}")
        self._evaluate(self._expression.root, Found(spelled, start, HOLE, None, 1), False)

    def _evaluate(self, node: Node, found: Found, is_certain: bool) -> bool | None:
        """`is_certain` says whether find surely comes to this node."""
        match node.name:
            case "-a" | "-o":
                decisive = node.name == "-o"
                is_known = True
                for operand in node.children:
                    result = self._evaluate(operand, found, is_certain and is_known)
                    if result is decisive:
                        return decisive
                    is_known &= result is not None
                return not decisive if is_known else None
            case ",":
                return [self._evaluate(operand, found, is_certain) for operand in node.children][-1]
            case "!":
                result = self._evaluate(node.children[0], found, is_certain)
                return None if result is None else not result
            case "-false":
                return False
            case "-prune":
                self._is_pruned |= is_certain
            case "-quit":
                self._has_quit, self._may_have_quit = is_certain, True
                return False
            case "-delete":
                with nullcontext() if is_certain else self._run.perhaps():
                    if found.spelled != ".":
                        self._run.delete(found.spelled)
            case name if name in COMMANDS:
                return self._execute(node, found, is_certain and name.startswith("-exec"))
            case name if name in PRINTS:
                self._output.chunks.append(_formatted(TEMPLATES.get(name) or decode_escapes(node.words[0]), found))
            case name if name != "-true" and name not in REPORTS:
                return self._test(node, found)
        return True

    def _test(self, node: Node, found: Found) -> bool | None:
        if found.kind is None or (self._expression.counts_from_midnight and node.name.endswith(("time", "min"))):
            return None
        if node not in self._tests:
            self._tests[node] = build_test(self._run, node.name, "".join(node.words), self._expression.dialect)
        return self._tests[node](found)

    def _execute(self, node: Node, found: Found, is_certain: bool) -> bool | None:
        run, path, folder = self._run, found.spelled, None
        sweep = sweep_of([path])
        if node.name.endswith("dir") and HOLE in path:
            folder = path.partition(HOLE)[0] + HOLE
            path = swept(absolute(run, path), sweep)
        elif node.name.endswith("dir"):
            path, folder = swept(f"./{name_part(path)}", sweep), folder_part(path)
        if node.words[-1] == "+":
            self._batches.setdefault((node, folder, is_certain), []).append(path)
            return True
        run.status = None
        with nullcontext() if is_certain else run.perhaps(), run.shell.setting(trusts_tests=True):
            run.execute(substituted(node.words[:-1], "{}", path), cwd=folder, sweep=sweep)
        return run.status if node.name.startswith("-exec") else None


def _ending(node: Node) -> str:
    """How every name ends that gets past the tests at the start of the expression."""
    if node.name == "-name":
        return re.split(r"[*?\]\\]", node.words[0])[-1]
    for operand in node.children if node.name == "-a" else ():
        if _acts(operand):
            break
        if ending := _ending(operand):
            return ending
    return ""


def _acts(node: Node) -> bool:
    return node.name in CHANGES or node.name in PRINTS or any(map(_acts, node.children))


def _formatted(template: str, found: Found) -> str:
    def value(directive: re.Match[str]) -> str:
        match directive[0]:
            case "%p":
                return found.spelled
            case "%P":
                return found.spelled.removeprefix(found.start).lstrip("/") if HOLE not in found.start else HOLE
            case "%f":
                return name_part(found.spelled)
            case "%h":
                return folder_part(found.spelled)
            case "%H":
                return found.start
            case "%%":
                return "%"
        return HOLE

    return _DIRECTIVE.sub(value, template)
