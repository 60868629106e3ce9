"""Find the places where code catches or receives an error and does nothing with it."""

from __future__ import annotations

import re
import sys
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from hookd.analysis.content.markup import pieces_of
from hookd.host.budget import Budget
from hookd.host.grammars import Tree, code_in, first_line, last_line
from hookd.model.languages import Language, language_of
from hookd.model.spots import Spot

if TYPE_CHECKING:
    from tree_sitter import Node

    Found = Iterator[tuple[Node, str]]  # each with a short form of its code

_EXCEPT = re.compile(rb"except\b")
_CATCH = re.compile(rb"catch(?=\s*[({/])")
_GO_BLANK = re.compile(rb"_(?=\s*:?=)")
_GO_CHECK = re.compile(rb"!=(?=\s*nil\s*\{\s*[}/])")
_GO_ERROR = re.compile(r"err\d*|err[A-Z]\w*|\w+Err(or)?")
_GO_FUNCTION = re.compile(rb"(?m)^func\b")
# Functions of Go's standard library whose last result is no error.
_GO_WITHOUT_ERROR = re.compile(
    r"(\.(Cut|CutPrefix|CutSuffix|LookupEnv|LoadOrStore|LoadAndDelete|BasicAuth|Caller|Deadline|Zone|Date|Clock|ISOWeek)"
    r"|^(utf8|math|bits|slices|strings|atomic)\.\w+|^context\.With\w+|path\.Split|^(len|cap|copy|append|recover|new|make))$"
)


def swallowed_errors(path: str, text: str, budget: Budget, *, commented_too: bool = True) -> Iterator[Spot]:
    for language, code, lines_above in pieces_of(language_of(path, text), text, budget):
        clues, find = _FINDERS.get(language, ((), None))
        if find and any(clue in code for clue in clues):
            tree = Tree(language, code, budget)
            for node, label in find(tree):
                if commented_too or not _has_comment(node):
                    # Python's handlers have no end of their own: what follows one decides whether it is empty.
                    end = sys.maxsize if language is Language.PYTHON else lines_above + last_line(node)
                    yield Spot(lines_above + first_line(node), " ".join(label.split()), end)


def _has_comment(node: Node) -> bool:
    """Inside it, or after it on its last line."""
    pending = [node]
    after = node.next_named_sibling or (node.parent and node.parent.next_named_sibling)
    if after and after.is_extra and first_line(after) == last_line(node):
        return True
    while pending:
        inner = pending.pop()
        if inner.is_extra:
            return True
        pending += inner.named_children
    return False


def _python(tree: Tree) -> Found:
    for clause in tree.nodes_at(_EXCEPT):
        if clause.type not in ("except_clause", "except_group_clause") or not (parts := code_in(clause)):
            continue
        caught = tree.text(parts[0]) if len(parts) > 1 else ""
        body = code_in(parts[-1])
        if body and all(tree.text(statement) in ("pass", "...") for statement in body):
            yield clause, f"except {caught}".strip() + f": {tree.text(body[0])}"
        elif not caught and not any(tree.text(statement) == "raise" for statement in body):
            yield clause, "except:"


def _catches(tree: Tree) -> Found:
    for node in tree.nodes_at(_CATCH):
        if node.type == "catch_clause" and _is_empty(node.child_by_field_name("body")):
            caught = node.child_by_field_name("parameter") or next(iter(code_in(node)[:-1]), None)
            yield node, f"catch ({tree.text(caught)}) {{}}" if caught else "catch {}"
        elif node.type == "property_identifier" and tree.text(node) == "catch":
            call = node.parent and node.parent.parent
            arguments = code_in(call.child_by_field_name("arguments") if call else None)
            if arguments and _does_nothing(arguments[0], tree):
                yield arguments[0], ".catch(() => {})"


def _is_empty(block: Node | None) -> bool:
    if block is None or block.type not in ("block", "statement_block", "statement_list"):
        return False
    return all(inner.type == "empty_statement" or _is_empty(inner) for inner in code_in(block))


def _does_nothing(handler: Node, tree: Tree) -> bool:
    body = handler.child_by_field_name("body") if handler.type in ("arrow_function", "function_expression") else None
    return _is_empty(body) or tree.text(body) in ("undefined", "void 0")


def _go(tree: Tree) -> Found:
    yield from _go_discarded(tree)
    yield from _go_empty_checks(tree)


def _go_discarded(tree: Tree) -> Found:
    without_error = set(_go_functions_without_error(tree))
    for blank in tree.nodes_at(_GO_BLANK):
        statement = blank.parent and blank.parent.parent
        if tree.text(blank) != "_" or not statement:
            continue
        values = code_in(statement.child_by_field_name("right"))
        if statement.type in ("assignment_statement", "short_var_declaration") and values:
            function = tree.text(values[-1].child_by_field_name("function"))
            if _GO_ERROR.fullmatch(tree.text(values[-1])):
                yield statement, f"_ = {tree.text(values[-1])}"
            elif function and not _GO_WITHOUT_ERROR.search(function) and function.split(".")[-1] not in without_error:
                yield statement, f"_ = {function}()"


def _go_empty_checks(tree: Tree) -> Found:
    for test in tree.nodes_at(_GO_CHECK):
        branch, name = test.parent, tree.text(test.child_by_field_name("left"))
        if branch and _GO_ERROR.fullmatch(name) and _is_empty(branch.child_by_field_name("consequence")):
            yield branch, f"if {name} != nil {{}}"


def _go_functions_without_error(tree: Tree) -> Iterator[str]:
    """The functions that the file itself declares and that return no error."""
    ends_in_error: dict[str, bool] = {}
    for function in tree.nodes_at(_GO_FUNCTION):
        name, result = (tree.text(function.child_by_field_name(field)) for field in ("name", "result"))
        ends_in_error[name] = ends_in_error.get(name, False) or result.rstrip(" \t\n,)").lower().endswith("error")
    return (name for name, has_error in ends_in_error.items() if not has_error)


# A text that holds none of the clues is not parsed.
_FINDERS: dict[Language, tuple[tuple[str, ...], Callable[[Tree], Found]]] = {
    Language.PYTHON: (("except",), _python),
    Language.JAVASCRIPT: (("catch",), _catches),
    Language.TYPESCRIPT: (("catch",), _catches),
    Language.TSX: (("catch",), _catches),
    Language.JAVA: (("catch",), _catches),
    Language.GO: (("_", "nil"), _go),
}
