"""Lower Python to the shared tree."""

import ast
import re
import warnings
from collections.abc import Iterable
from functools import reduce

from hookd.host.budget import Budget
from hookd.shell.scripts import library, tree
from hookd.shell.scripts.tree import NOTHING, UNKNOWN, Assign, Block, Constant, Name, Node, Slot, member, operation

_FILE_NAME = "<script under analysis>"
_OPERATORS: dict[type, str] = {
    ast.Add: "+",
    ast.Div: "/",
    ast.Mod: "%",
    ast.BitOr: "|",
    ast.Eq: "==",
    ast.Is: "==",
    ast.NotEq: "!=",
    ast.IsNot: "!=",
    ast.Lt: "<",
    ast.LtE: "<=",
    ast.Gt: ">",
    ast.GtE: ">=",
    ast.In: "in",
    ast.NotIn: "lacks",
}
_PLAIN_CONVERSIONS = (-1, ord("s"))  # `{x}` and `{x!s}`

warnings.filterwarnings("ignore", module=_FILE_NAME)


def lower(code: str, budget: Budget) -> Node:
    try:
        module = ast.parse(code.encode(errors="surrogateescape"), _FILE_NAME)
    except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
        raise tree.Unreadable("does not parse") from error
    return _Lowering(budget).block(module.body)


def _constant(value: object) -> Node:
    if isinstance(value, bytes):
        return Constant(value.decode(errors="surrogateescape"))
    return Constant(value) if value is None or isinstance(value, (str, int)) else UNKNOWN


class _Lowering(tree.Lowering[ast.AST]):
    def __init__(self, budget: Budget) -> None:
        super().__init__(budget)
        self._outer_names: set[str] = set()

    def block(self, nodes: Iterable[ast.AST]) -> Node:
        return Block(self.each(nodes))

    def lower(self, syntax: ast.AST | None) -> Node:
        """Half of all nodes are leaves, which use up no depth and no time to speak of."""
        if type(syntax) is ast.Name:
            return Name(syntax.id)
        return _constant(syntax.value) if type(syntax) is ast.Constant else tree.Lowering.lower(self, syntax)

    def translate(self, syntax: ast.AST) -> Node:
        return self._expression(syntax) if isinstance(syntax, ast.expr) else self._statement(syntax)

    def _expression(self, node: ast.expr) -> Node:
        match node:
            case ast.Attribute():
                return member(self.lower(node.value), node.attr)
            case ast.Call():
                return tree.CallExpression(self.lower(node.func), self.each(node.args), self._keywords(node.keywords))
            case ast.Subscript(owner, key, ast.Del()):
                return operation(".pop", self.lower(owner), self.lower(key))
            case ast.Subscript(owner, ast.Slice(start, stop, step), ast.Load()):
                bounds = [UNKNOWN, UNKNOWN] if step else [self.lower(start), self.lower(stop)]
                return operation(".slice", self.lower(owner), *bounds)
            case ast.Subscript(owner, key):
                return tree.Member(self.lower(owner), self.lower(key))
            case ast.Slice(None, None, None):
                return NOTHING
            case ast.List(parts, ast.Store()) | ast.Tuple(parts, ast.Store()):
                return tree.Pattern([Slot(index, part) for index, part in enumerate(self.each(parts))])
            case ast.List(parts) | ast.Tuple(parts) | ast.Set(parts):
                return tree.Items(self.each(parts))
            case ast.Dict(keys, values):
                entries = zip(keys, values, strict=True)
                return tree.Table([(self.lower(key) if key else None, self.lower(value)) for key, value in entries])
            case ast.Starred(inner):
                return tree.Spread(self.lower(inner))
            case ast.JoinedStr(parts):
                return operation("template", *self.each(parts))
            case ast.FormattedValue(inner, conversion, None) if conversion in _PLAIN_CONVERSIONS:
                return self.lower(inner)
            case ast.Await(inner):
                return self.lower(inner)
            case ast.BinOp(left, operator, right):
                return operation(_OPERATORS.get(type(operator), "?"), self.lower(left), self.lower(right))
            case ast.Compare(left, [comparison], [right]):
                return operation(_OPERATORS[type(comparison)], self.lower(left), self.lower(right))
            case ast.UnaryOp(ast.Not(), inner):
                return operation("not", self.lower(inner))
            case ast.UnaryOp(ast.USub(), ast.Constant(int(number))):
                return Constant(-number)
            case ast.BoolOp(connective, parts) if len(parts) < tree.MAX_NESTING:
                return reduce(tree.both if isinstance(connective, ast.And) else tree.either, self.each(parts))
            case ast.IfExp(test, then, otherwise):
                return tree.branch(self.lower(test), self.lower(then), self.lower(otherwise))
            case ast.NamedExpr(target, inner):
                return self._assign(target, self.lower(inner))
            case ast.Lambda(parameters, body):
                return tree.Function(self._parameters(parameters), tree.Jump("return", self.lower(body)))
            case ast.ListComp(item, loops) | ast.SetComp(item, loops) | ast.GeneratorExp(item, loops):
                return self._comprehension(self.lower(item), loops)
            case ast.DictComp(key, entry, loops):
                return operation("dict", self._comprehension(tree.Items(self.each([key, entry])), loops))
            case ast.Yield(yielded):
                return tree.Jump("yield", self.lower(yielded))
            case ast.YieldFrom(inner):
                return tree.Jump("yield", tree.Spread(self.lower(inner)))
        return Block([*self.each(ast.iter_child_nodes(node)), UNKNOWN])

    def _statement(self, node: ast.AST) -> Node:
        match node:
            case ast.Expr(value):
                return self.lower(value)
            case ast.Assign([target], value):
                return self._assign(target, self.lower(value))
            case ast.Assign(targets, value):
                kept = Name("assigned value")
                return Block([Assign(kept, self.lower(value)), *(self._assign(target, kept) for target in targets)])
            case ast.AnnAssign(annotated, _, initial):
                return self._assign(annotated, self.lower(initial)) if initial else NOTHING
            case ast.AugAssign(target, operator, value):
                name = "+=" if isinstance(operator, ast.Add) else _OPERATORS.get(type(operator), "?")
                return self._assign(target, operation(name, self.lower(target), self.lower(value)))
            case ast.If(test, then, otherwise):
                return tree.branch(self.lower(test), self.block(then), self.block(otherwise) if otherwise else NOTHING)
            case ast.For(item, iterable, body, last) | ast.AsyncFor(item, iterable, body, last):
                return Block([tree.For(self.lower(item), self.lower(iterable), self.block(body)), *self.each(last)])
            case ast.While(test, body, last):
                return Block([tree.Repeat(self.block([test, *body])), *self.each(last)])
            case ast.With(managers, body) | ast.AsyncWith(managers, body):
                return self._with(managers, body)
            case ast.Try(body, handlers, rest, last) | ast.TryStar(body, handlers, rest, last):
                recovery = [tree.perhaps(self.block(handler.body)) for handler in handlers]
                return Block([tree.Attempt(self.block([*body, *rest])), *recovery, *self.each(last)])
            case ast.FunctionDef() | ast.AsyncFunctionDef():
                # A decorator may call the function, as click's do.
                uses = [tree.CallExpression(self.lower(each), [Name(node.name)]) for each in node.decorator_list]
                return Block([Assign(Name(node.name), self._function(node)), *uses])
            case ast.ClassDef():
                return Assign(Name(node.name), operation("class", self._members(node.body), *self.each(node.bases)))
            case ast.Return(returned):
                return tree.Jump("return", self.lower(returned))
            case ast.Break() | ast.Continue():
                return tree.Jump("break" if isinstance(node, ast.Break) else "continue", NOTHING)
            case ast.Global(names) | ast.Nonlocal(names):
                self._outer_names.update(names)
            case ast.Import(aliases):
                return Block([self._import(alias) for alias in aliases])
            case ast.ImportFrom(module, aliases, level):
                return self._import_from("." * level + (module or ""), aliases)
            case ast.match_case(_, _, body):
                return tree.perhaps(self.block(body))
        return self.block(ast.iter_child_nodes(node))

    def _assign(self, target: ast.expr, value: Node) -> Node:
        return Assign(self.lower(target), value, not (isinstance(target, ast.Name) and target.id in self._outer_names))

    def _keywords(self, keywords: list[ast.keyword]) -> tree.Table | None:
        if not keywords:
            return None
        return tree.Table([(Constant(each.arg) if each.arg else None, self.lower(each.value)) for each in keywords])

    def _with(self, managers: list[ast.withitem], body: list[ast.stmt]) -> Node:
        steps: list[Node] = []
        exits: list[Node] = []
        for manager in managers:
            value = self.lower(manager.context_expr)
            match value:
                case tree.CallExpression(Name("chdir") | tree.Member(_, Constant("chdir"))):
                    folder = Name(f"folder {self.depth}")
                    steps.append(Assign(folder, operation("os.getcwd")))
                    exits.append(operation("os.chdir", folder))
            steps.append(Assign(self.lower(manager.optional_vars), value))
        return Block([*steps, *self.each(body), *exits])

    def _comprehension(self, item: Node, loops: list[ast.comprehension]) -> Node:
        result = Name("comprehension")
        body = operation(".append", result, item)
        for loop in reversed(loops):
            for test in reversed(loop.ifs):
                body = tree.If(self.lower(test), body, NOTHING)
            body = tree.For(self.lower(loop.target), self.lower(loop.iter), body)
        return Block([Assign(result, tree.Items([])), body, result], has_scope=True)

    def _parameters(self, node: ast.arguments, skipped: int = 0) -> list[Slot]:
        names = [*node.posonlyargs, *node.args]
        defaults = [*[None] * (len(names) - len(node.defaults)), *node.defaults]
        positional = list(zip(names, defaults, strict=True))[skipped:]
        slots = [Slot(index, Name(name.arg), self.lower(default)) for index, (name, default) in enumerate(positional)]
        for name, default in zip(node.kwonlyargs, node.kw_defaults, strict=True):
            slots.append(Slot(name.arg, Name(name.arg), self.lower(default)))
        if node.vararg:
            slots.append(Slot(len(positional), tree.Spread(Name(node.vararg.arg))))
        if node.kwarg:
            slots.append(Slot("**", tree.Spread(Name(node.kwarg.arg))))
        return slots

    def _function(self, node: ast.FunctionDef | ast.AsyncFunctionDef, *, is_method: bool = False) -> Node:
        is_static = any(isinstance(each, ast.Name) and each.id == "staticmethod" for each in node.decorator_list)
        receiver = node.args.args[0].arg if is_method and node.args.args and not is_static else None
        outer, self._outer_names = self._outer_names, set()
        body = self.block(node.body)
        self._outer_names = outer
        return tree.Function(self._parameters(node.args, skipped=bool(receiver)), body, receiver)

    def _members(self, body: list[ast.stmt]) -> Node:
        entries: list[tuple[Node | None, Node]] = []
        for node in body:
            match node:
                case ast.FunctionDef() | ast.AsyncFunctionDef():
                    entries.append((Constant(node.name), self._function(node, is_method=True)))
                case ast.Assign([ast.Name(name)], value):
                    entries.append((Constant(name), self.lower(value)))
                case _:
                    entries.append((None, tree.perhaps(self.lower(node))))
        return tree.Table(entries)

    def _import(self, alias: ast.alias) -> Node:
        package = alias.name.partition(".")[0]
        module = alias.name if alias.asname else package
        return Assign(Name(alias.asname or package), operation("require", Constant(module)))

    def _import_from(self, module: str, aliases: list[ast.alias]) -> Node:
        if aliases[0].name == "*":
            known = (re.fullmatch(rf"{re.escape(module)}\.(\w+)", name) for name in library.functions())
            aliases = [ast.alias(found[1]) for found in known if found]
        slots = [Slot(alias.name, Name(alias.asname or alias.name), UNKNOWN) for alias in aliases]
        return Assign(tree.Pattern(slots), operation("require", Constant(module)))
