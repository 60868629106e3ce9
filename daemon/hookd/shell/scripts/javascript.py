"""Lower JavaScript and TypeScript to the shared tree."""

import re

from tree_sitter import Node as Syntax
from tree_sitter import Parser

from hookd.host.budget import Budget
from hookd.host.grammars import grammar
from hookd.model.effects import HOLE
from hookd.model.languages import Language
from hookd.shell.scripts import tree
from hookd.shell.scripts.tree import NOTHING, UNKNOWN, Assign, Block, Constant, Name, Node, Slot, member, operation
from hookd.shell.scripts.values import Regex

_LITERALS = {"true": True, "false": False, "null": None, "undefined": None}
_OPERATORS = {"===": "==", "!==": "!=", **{name: name for name in ("+", "|", "==", "!=", "<", "<=", ">", ">=", "in")}}
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_DECLARED_FUNCTIONS = ("function_declaration", "generator_function_declaration")
_FUNCTIONS = ("arrow_function", "function_expression", "generator_function", "method_definition")
_TYPES = re.compile(r"type_\w+|\w+_type|interface_declaration|ambient_declaration")


def lower(code: str, file: str, budget: Budget) -> Node:
    # TypeScript's grammars cover JavaScript. Only one of `<T>x` and `<tag>` can be understood at a time.
    language = Language.TSX if file.endswith("x") else Language.TYPESCRIPT
    root = Parser(grammar(language)).parse(code.encode(errors="replace")).root_node
    if root.has_error or code.strip() == HOLE:
        raise tree.Unreadable("does not parse")
    return _Lowering(budget).block(root, has_scope=False)


def _source(node: Syntax | None) -> str:
    return (node.text or b"").decode(errors="replace") if node else ""


def _source_of(node: Syntax, field: str) -> str:
    return _source(node.child_by_field_name(field))


def _parts(node: Syntax | None) -> list[Syntax]:
    return [part for part in node.named_children if part.type != "comment"] if node else []


def _unescape(escape: str) -> str:
    if escape[1] in "xu" and len(escape) > 2:
        code = int(escape[2:].strip("{}"), 16)
        return chr(code) if code < 0xD800 else HOLE
    return _ESCAPES.get(escape[1:], escape[1:])


class _Lowering(tree.Lowering[Syntax]):
    def block(self, node: Syntax, *, has_scope: bool) -> Node:
        hoisted = ("import_statement", *_DECLARED_FUNCTIONS)
        return Block(self.each(sorted(_parts(node), key=lambda part: part.type not in hoisted)), has_scope)

    def field(self, node: Syntax, name: str) -> Node:
        return self.lower(node.child_by_field_name(name))

    def translate(self, syntax: Syntax) -> Node:
        return self._literal(syntax) or self._expression(syntax) or self._statement(syntax)

    def _literal(self, node: Syntax) -> Node | None:
        match node.type:
            case "identifier" | "this" | "meta_property" | "type_identifier" | "shorthand_property_identifier_pattern":
                return Name(_source(node))
            case "property_identifier" | "private_property_identifier" | "string_fragment":
                return Constant(_source(node))
            case "escape_sequence":
                return Constant(_unescape(_source(node)))
            case "string" | "template_string":
                return operation("template", *self.each(_parts(node)))
            case "number":
                return Constant(int(_source(node))) if re.fullmatch(r"\d{1,15}", _source(node)) else UNKNOWN
            case "regex":
                flags = "(?i)" if "i" in _source_of(node, "flags") else ""
                return Constant(Regex(flags + _source_of(node, "pattern")))
            case "import":
                return Name("require")
            case "array":
                return tree.Items(self.each(_parts(node)))
            case "object" | "class_body":
                return tree.Table([self._entry(part) for part in _parts(node)])
            case "array_pattern" | "formal_parameters":
                return tree.Pattern(self._positions(node))
            case "object_pattern":
                return tree.Pattern([self._property(part) for part in _parts(node)])
        return Constant(_LITERALS[node.type]) if node.type in _LITERALS else None

    def _expression(self, node: Syntax) -> Node | None:
        match node.type:
            case "member_expression":
                return tree.Member(self.field(node, "object"), self.field(node, "property"))
            case "subscript_expression":
                return tree.Member(self.field(node, "object"), self.field(node, "index"))
            case "call_expression" | "new_expression":
                callee = self.field(node, "function" if node.type == "call_expression" else "constructor")
                given = node.child_by_field_name("arguments")
                is_tagged = given and given.type == "template_string"
                return tree.CallExpression(callee, [self.lower(given)] if is_tagged else self.each(_parts(given)))
            case "binary_expression":
                return self._binary(node, _source_of(node, "operator"))
            case "assignment_expression":
                return Assign(self.field(node, "left"), self.field(node, "right"), declares=False)
            case "augmented_assignment_expression":
                value = self._binary(node, _source_of(node, "operator")[:-1])
                return Assign(self.field(node, "left"), value, declares=False)
            case "update_expression":
                return Assign(self.field(node, "argument"), UNKNOWN, declares=False)
            case "unary_expression":
                operator = {"!": "not", "-": "negative"}.get(_source_of(node, "operator"), "?")
                return operation(operator, self.field(node, "argument"))
            case "ternary_expression" | "if_statement":
                return tree.branch(*(self.field(node, name) for name in ("condition", "consequence", "alternative")))
            case "spread_element" | "rest_pattern":
                return tree.Spread(self.lower(_parts(node)[0]))
            case "yield_expression":
                yielded, is_delegated = Block(self.each(_parts(node))), any(part.type == "*" for part in node.children)
                return tree.Jump("yield", tree.Spread(yielded) if is_delegated else yielded)
            case "as_expression" | "satisfies_expression" | "parenthesized_expression":
                return self.lower(_parts(node)[0])
        return self._function(node) if node.type in _FUNCTIONS else None

    def _statement(self, node: Syntax) -> Node:
        match node.type:
            case "statement_block":
                return self.block(node, has_scope=any(part.type == "lexical_declaration" for part in _parts(node)))
            case "variable_declarator":
                return Assign(self.field(node, "name"), self.field(node, "value"))
            case "class" | "class_declaration":
                bases = [Block(self.each(_parts(part))) for part in _parts(node) if part.type == "class_heritage"]
                return Assign(self.field(node, "name"), operation("class", self.field(node, "body"), *bases))
            case "for_in_statement":
                iterable = self.field(node, "right")
                if _source_of(node, "operator") == "in":
                    iterable = operation("Object.keys", iterable)
                return tree.For(self.field(node, "left"), iterable, self.field(node, "body"))
            case "for_statement" | "while_statement" | "do_statement":
                test, body, step = (self.field(node, name) for name in ("condition", "body", "increment"))
                return Block([self.field(node, "initializer"), tree.Repeat(Block([test, tree.Attempt(body), step]))])
            case "try_statement":
                recovery = tree.perhaps(self.field(node, "handler"))
                return Block([tree.Attempt(self.field(node, "body")), recovery, self.field(node, "finalizer")])
            case "switch_case" | "switch_default":
                return tree.perhaps(*self.each(_parts(node)))
            case "return_statement":
                return tree.Jump("return", Block(self.each(_parts(node))))
            case "break_statement" | "continue_statement":
                return tree.Jump("break" if node.type == "break_statement" else "continue", NOTHING)
            case "import_statement":
                return self._import(node)
            case "export_statement" if node.child_by_field_name("value"):
                return Assign(Name("default"), self.field(node, "value"))
        if node.type in _DECLARED_FUNCTIONS:
            return Assign(self.field(node, "name"), self._function(node))
        return UNKNOWN if _TYPES.fullmatch(node.type) else Block(self.each(_parts(node)))

    def _binary(self, node: Syntax, operator: str) -> Node:
        left, right = self.field(node, "left"), self.field(node, "right")
        if operator in ("&&", "||", "??"):
            return tree.both(left, right) if operator == "&&" else tree.either(left, right)
        return operation(_OPERATORS.get(operator, "?"), left, right)

    def _function(self, node: Syntax) -> Node:
        only, body = node.child_by_field_name("parameter"), node.child_by_field_name("body")
        parameters = [Slot(0, self.lower(only))] if only else self._positions(node.child_by_field_name("parameters"))
        steps = self.lower(body) if body and body.type == "statement_block" else tree.Jump("return", self.lower(body))
        return tree.Function(parameters, steps, None if node.type == "arrow_function" else "this")

    def _positions(self, node: Syntax | None) -> list[Slot]:
        slots, index = [], 0
        for part in node.children if node else ():
            index += part.type == ","
            if part.is_named and part.type != "comment":
                slots.append(self._slot(index, part))
        return slots

    def _slot(self, key: int | str, node: Syntax) -> Slot:
        if node.type.endswith("_parameter"):
            return Slot(key, self.field(node, "pattern"), self.field(node, "value"))
        if node.type.endswith("assignment_pattern"):
            return Slot(key, self.field(node, "left"), self.field(node, "right"))
        return Slot(key, self.lower(node), UNKNOWN if isinstance(key, str) else None)

    def _property(self, node: Syntax) -> Slot:
        key = node.child_by_field_name("key") or node.child_by_field_name("left") or node
        return self._slot(_source(key).strip("'\""), node.child_by_field_name("value") or node)

    def _entry(self, node: Syntax) -> tuple[Node | None, Node]:
        match node.type:
            case "shorthand_property_identifier":
                return Constant(_source(node)), Name(_source(node))
            case "pair":
                return self.field(node, "key"), self.field(node, "value")
            case "public_field_definition":
                return self.field(node, "name"), self.field(node, "value")
            case "method_definition":
                return self.field(node, "name"), self.lower(node)
        return None, self.lower(node)

    def _import(self, node: Syntax) -> Node:
        module = Name("imported module")
        clause = next((part for part in _parts(node) if part.type.endswith("_clause")), node)
        specifier = node.child_by_field_name("source") or clause.child_by_field_name("source")
        steps: list[Node] = [Assign(module, operation("require", self.lower(specifier)))]
        for part in _parts(clause):
            if part.type == "identifier":
                steps.append(Assign(tree.Pattern([Slot("default", self.lower(part), module)]), module))
            elif part.type == "namespace_import":
                steps.append(Assign(self.lower(_parts(part)[0]), module))
            elif part.type == "named_imports":
                for names in map(_parts, _parts(part)):
                    steps.append(Assign(self.lower(names[-1]), member(module, _source(names[0]))))
        return Block(steps)
