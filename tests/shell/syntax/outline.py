"""Reduce hookd's tree and shfmt's to the same outline: commands, words, redirections and nesting.

An outline is a string of nested `kind<item item>`. Quoted text is in «», and unquoted text is bare. Of arithmetic,
subscripts, operands and `[[ ]]`, it keeps only the commands that are substituted there.
"""

import json
import os
import re
import shutil
import subprocess
import sysconfig

import msgspec

from hookd.shell.syntax import ParseError, nodes, parse
from hookd.shell.syntax.literals import decode_ansi_c, plain_word

SHFMT = shutil.which("shfmt", path=sysconfig.get_path("scripts")) or "shfmt"
_BARE = {"PATH": os.environ["PATH"]}


def bash_accepts(source):
    """Bash reports a fault inside `[[ ]]` yet exits with 0, so its messages count too."""
    result = subprocess.run(["bash", "-n", "-O", "extglob", "-c", "--", source], capture_output=True, env=_BARE)
    faults = [line for line in result.stderr.splitlines() if line.startswith(b"bash:") and b"warning" not in line]
    return result.returncode == 0 and not faults


def hookd_outline(source):
    """None if the source is rejected."""
    try:
        return _ours(parse(source))
    except ParseError:
        return None


def shfmt_outline(source):
    """None if the source is rejected."""
    result = subprocess.run([SHFMT, "-ln", "bash", "--to-json"], input=source.encode(), capture_output=True)
    return None if result.returncode else _statements(json.loads(result.stdout).get("Stmts"))


def _tag(kind, *items):
    return f"{kind}<{' '.join(items)}>"


def _sequence(items):
    return items[0] if len(items) == 1 else _tag("list", *items)


def _text(value, quoted):
    return f"«{value}»" if quoted else value


def _word(pieces):
    return "".join(pieces).replace("»«", "").replace("«»", "") or "«»"


def _expansion(kind, quoted, *items):
    return _tag(f'"{kind}' if quoted else kind, *items)


def _our_substitutions(value):
    if isinstance(value, nodes.CommandSubstitution | nodes.ProcessSubstitution):
        return [_ours(value.body)]
    if isinstance(value, msgspec.Struct):
        value = msgspec.structs.astuple(value)
    return [found for item in value for found in _our_substitutions(item)] if isinstance(value, tuple) else []


def _ours(node):
    match node:
        case nodes.Text(value, quoted):
            return _text(value, quoted)
        case nodes.Parameter(name, quoted):
            return _expansion("$", quoted, name, *_our_substitutions(node))
        case nodes.CommandSubstitution(body, quoted):
            return _expansion("$()", quoted, _ours(body))
        case nodes.ProcessSubstitution(body, is_output):
            return _tag(">(" if is_output else "<(", _ours(body))
        case nodes.Arithmetic(expression, quoted):
            return _expansion("$(())", quoted, *_our_substitutions(expression))
        case nodes.Opaque():
            return _tag("opaque", *_our_substitutions(node))
        case str():
            return _ours(plain_word(node))
        case nodes.Word(_, parts):
            return _word(map(_ours, parts))
        case nodes.Assignment(name, value, elements, index, appends):
            values = [_ours(value)] if value else [_tag("array", *(_ours(word) for _, word in elements))]
            return _tag(name + ("+=" if appends else "="), *_our_substitutions(index), *values)
        case nodes.Redirect(descriptor, operator, target, heredoc):
            return _tag(descriptor + operator, _ours(heredoc.body if heredoc else target))
        case nodes.Simple(_, assignments, words, redirects):
            return _tag("run", *map(_ours, assignments + words)) + "".join(map(_ours, redirects))
        case nodes.Redirected(command, redirects):
            return _ours(command) + "".join(map(_ours, redirects))
        case nodes.Pipeline(commands, negated):
            return "!" * negated + " | ".join(map(_ours, commands))
        case nodes.AndOr(first, rest):
            return _ours(first) + "".join(f" {operator} {_ours(command)}" for operator, command in rest)
        case nodes.Sequence(commands):
            return _tag("list", *map(_ours, commands))
        case nodes.Background(command):
            return _tag("background", _ours(command))
        case nodes.Subshell(body):
            return _tag("subshell", _ours(body))
        case nodes.If(branches, otherwise):
            blocks = [block for branch in branches for block in branch] + ([otherwise] if otherwise else [])
            return _tag("if", *map(_ours, blocks))
        case nodes.While(condition, body, until):
            return _tag("until" if until else "while", _ours(condition), _ours(body))
        case nodes.For(name, words, body):
            return _tag("for", name, *([] if words is None else [_tag("in", *map(_ours, words))]), _ours(body))
        case nodes.ArithmeticFor(header, body):
            return _tag("for(())", *_our_substitutions(header), _ours(body))
        case nodes.Case(subject, arms):
            return _tag("case", _ours(subject), *map(_ours, arms))
        case nodes.CaseArm(patterns, body, terminator):
            return _tag(terminator, *map(_ours, patterns), _ours(body))
        case nodes.Function(name, body):
            return _tag("function", name, _ours(body))
        case nodes.Test():
            return _tag("[[]]", *_our_substitutions(node))
        case nodes.ArithmeticCommand():
            return _tag("(())", *_our_substitutions(node))
    raise AssertionError(node)


def _substitutions(value):
    if isinstance(value, dict):
        if value.get("Type") in ("CmdSubst", "ProcSubst"):
            return [_statements(value.get("Stmts"))]
        value = list(value.values())
    return [found for item in value for found in _substitutions(item)] if isinstance(value, list) else []


def _statements(statements):
    return _sequence([_statement(statement) for statement in statements or []])


def _statement(statement):
    command = _command(statement["Cmd"]) if "Cmd" in statement else _tag("run")
    outline = "!" * statement.get("Negated", 0) + command + "".join(map(_redirect, statement.get("Redirs", [])))
    return _tag("background", outline) if statement.get("Background") else outline


def _command(node):
    match node["Type"]:
        case "CallExpr":
            return _tag("run", *map(_assignment, node.get("Assigns", [])), *map(_their_word, node.get("Args", [])))
        case "DeclClause":
            return _tag("run", node["Variant"]["Value"], *map(_assignment, node.get("Args", [])))
        case "BinaryCmd":
            operator = "2>&<1> |" if node["Op"] == "|&" else " " + node["Op"]
            return f"{_statement(node['X'])}{operator} {_statement(node['Y'])}"
        case "Block":
            return _statements(node.get("Stmts"))
        case "Subshell":
            return _tag("subshell", _statements(node.get("Stmts")))
        case "IfClause":
            blocks = []
            while node:
                blocks += [_statements(node[key]) for key in ("Cond", "Then") if key in node]
                node = node.get("Else")
            return _tag("if", *blocks)
        case "WhileClause":
            return _tag("until" if node.get("Until") else "while", _statements(node["Cond"]), _statements(node["Do"]))
        case "ForClause" if node["Loop"]["Type"] == "WordIter":
            loop = node["Loop"]
            words = [_tag("in", *map(_their_word, loop.get("Items", [])))] if "InPos" in loop else []
            return _tag("for", loop["Name"]["Value"], *words, _statements(node["Do"]))
        case "ForClause":
            return _tag("for(())", *_substitutions(node["Loop"]), _statements(node["Do"]))
        case "CaseClause":
            arms = [
                _tag(arm["Op"], *map(_their_word, arm["Patterns"]), _statements(arm.get("Stmts")))
                for arm in node.get("Items", [])
            ]
            return _tag("case", _their_word(node["Word"]), *arms)
        case "FuncDecl":
            return _tag("function", node["Name"]["Value"], _statement(node["Body"]))
        case "TestClause":
            return _tag("[[]]", *_substitutions(node))
        case "ArithmCmd":
            return _tag("(())", *_substitutions(node))
        case "TimeClause":
            return _statement(node["Stmt"]) if "Stmt" in node else _tag("list")
        case "CoprocClause":
            return _tag("background", _statement(node["Stmt"]))
    return _tag(node["Type"])


def _assignment(node):
    if node.get("Naked"):
        return node["Name"]["Value"] if "Name" in node else _their_word(node["Value"])
    if "Array" in node:
        value = _tag("array", *(_their_word(item.get("Value", {})) for item in node["Array"].get("Elems", [])))
    else:
        value = _their_word(node.get("Value", {}))
    return _tag(
        node["Name"]["Value"] + ("+=" if node.get("Append") else "="), *_substitutions(node.get("Index")), value
    )


def _redirect(node):
    target = _their_word(node["Word"])
    if node["Op"] in ("<<", "<<-"):
        parts = node.get("Hdoc", {}).get("Parts", [])
        if "«" in target:
            target = _word(_text(part.get("Value", ""), True) for part in parts)
        else:
            target = _word(_part(part, r"[$`\\]") for part in parts)
        if node["Op"] == "<<-":
            target = _word([re.sub(r"(\A«|\n)\t+", r"\1", target)])
    return _tag(node.get("N", {}).get("Value", "") + node["Op"], target)


def _their_word(node):
    return _word(_part(part, "") for part in node.get("Parts", []))


def _part(node, escapes):
    """`escapes` matches what a backslash escapes in quoted text, and is empty outside quotes."""
    quoted = bool(escapes)
    value = node.get("Value", "")
    match node["Type"]:
        case "Lit" if quoted:
            return _text(re.sub(rf"\\({escapes})", r"\1", value), True)
        case "Lit":
            return re.sub(r"\\(.)", r"«\1»", value)
        case "SglQuoted":
            return _text(decode_ansi_c(value) if node.get("Dollar") else value, True)
        case "DblQuoted":
            return "".join(_part(part, r'[$`\\"]') for part in node.get("Parts", []))
        case "ParamExp":
            return _expansion("$", quoted, node["Param"]["Value"], *_substitutions(node))
        case "CmdSubst":
            return _expansion("$()", quoted, _statements(node.get("Stmts")))
        case "ProcSubst":
            return _tag(node["Op"], _statements(node.get("Stmts")))
        case "ArithmExp":
            return _expansion("$(())", quoted, *_substitutions(node))
        case "ExtGlob":
            return f"{node['Op']}{node['Pattern']['Value']})"
    raise AssertionError(node)
