"""find. Until a change depends on the walk, one stand-in such as `src/HOLE.py` takes the place of all that it finds."""

import re
import sys
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from itertools import pairwise

from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.model.paths import child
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
    try:
        expression = Expression(letters, words)
    except BadExpression as error:
        for start in starts:
            run.look_up(start, None)
        if CHANGES.isdisjoint(words):
            run.print(HOLE, sweep="find")
        else:
            run.unknown(f"its expression does not parse: {error}", run.args)
        return
    if any(node.name in ("-help", "--help", "--version") for node in expression.primaries):
        return
    only_looks = CHANGES.isdisjoint(words)
    globs = _names_sought(expression, words) if only_looks else []
    for start in starts:
        run.look_up(start, globs, is_recursive=expression.max_depth > 1)
    if only_looks:
        run.print(lambda: Search(run, expression, Stream()).through(starts).text(), sweep="find")
        return
    for node in expression.primaries:
        if node.name in REPORTS:
            run.write(node.words[0])
    run.print("", sweep="find")
    Search(run, expression, run.stdout).through(starts)
    run.status = None


def _names_sought(expression: Expression, words: Sequence[str]) -> list[str]:
    """Globs for the files that it looks for, or none if it asks for more than their names."""
    tests = [(node.name, *node.words) for node in expression.primaries]
    globs = [following for word, following in pairwise(words) if word == "-name"]
    negated = [following for word, following in pairwise(words) if word in ("!", "-not")]
    # Glob cannot leave paths out, but it shows all that such a command would.
    if negated != [test[0] for test in tests if test[0] == "-path"]:
        return []
    if any(test[0] not in ("-name", "-path", "-print", "-true") and test != ("-type", "f") for test in tests):
        return []
    if len(globs) > words.count("-o") + 1 or 1 < expression.max_depth < sys.maxsize:
        return []
    return globs or (["*"] if ("-type", "f") in tests else [])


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
            with self._certainty(is_certain):
                self._run.execute([*node.words[:-2], *paths], cwd=folder)
        return self._output

    def _certainty(self, is_certain: bool) -> AbstractContextManager[None]:
        return nullcontext() if is_certain else self._run.perhaps()

    def _walk(self, start: str, timer: Timer) -> bool:
        """Whether it came to the end."""
        run, expression = self._run, self._expression
        path = run.path(start, follow=expression.follows_starts)
        if path is None or (run.shell.machine and not run.files.entry(path).origin):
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
                with self._certainty(is_certain):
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
        if found.kind is None:
            return None
        if node not in self._tests:
            self._tests[node] = build_test(
                self._run, node.name, "".join(node.words), self._expression.dialect, by_days=node.by_days
            )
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
        with self._certainty(is_certain), run.shell.setting(trusts_tests=True):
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
