"""The builtins that change the shell's own state."""

import os
import re
from collections.abc import Sequence

from hookd.model.effects import HOLE
from hookd.model.paths import child
from hookd.shell import arithmetic, zsh
from hookd.shell.conditions import evaluate_test, tested_file
from hookd.shell.expansion import DEFAULT_SEPARATORS, Expander, as_list
from hookd.shell.invocation import Invocation
from hookd.shell.options import leading
from hookd.shell.programs import program
from hookd.shell.state import Jump, State
from hookd.shell.syntax.nodes import Assignment
from hookd.shell.values import Stream, swept

FLAGS = leading()
READ = leading("a= d= i= n= N= p= t= u=")
MAPFILE = leading("d= n= O= s= u= C= c=")
EXEC = leading("a=")
SET_LETTERS = {"a": "allexport", "f": "noglob", "u": "nounset"}


@program("cd", "chdir", silent=True)
def cd(run: Invocation) -> None:
    options, state = FLAGS.parse(run.args), run.state
    target = options.operands[0] if options.operands else Expander(run.shell, state).lookup("HOME")
    if target == "-":
        target = state.variables.get("OLDPWD", HOLE)
        run.print(f"{target}\n")
    target = target if isinstance(target, str) else HOLE
    if isinstance(search := state.variables.get("CDPATH"), str) and not re.match(r"/|\.\.?(/|$)", target):
        found = (child(folder or ".", target) for folder in search.split(":"))
        target = next((path for path in found if HOLE in path or run.is_folder(path)), target)
    _enter(run, target, physical=options.has("P"))


def _enter(run: Invocation, target: str, *, physical: bool = False) -> None:
    state = run.state
    folder = os.path.normpath(target if target.startswith(("/", HOLE)) else child(state.cwd, target))
    if physical or (".." in target and not run.is_folder(folder)):
        folder = run.path(target) or HOLE
    if HOLE in target + state.cwd and not folder.startswith("/"):
        folder = HOLE + folder.partition(HOLE)[2]
    # A folder that is missing now may be made by a program that hookd cannot see into.
    stays = [] if HOLE in folder or run.is_folder(folder) else [state.fork(False)]
    state.assign("OLDPWD", state.cwd)
    state.cwd, state.status = folder, True
    run.outcomes = [state, *stays]


@program("pushd")
def pushd(run: Invocation) -> None:
    state, operands = run.state, FLAGS.parse(run.args).operands
    if operands:
        target, rest = HOLE if re.fullmatch(r"\+\d+", operands[0]) else operands[0], state.folders
    else:
        target, rest = (state.folders or (state.cwd,))[0], state.folders[1:]
    _enter(run, target)
    state.folders = (run.cwd, *rest)


@program("popd")
def popd(run: Invocation) -> None:
    if folders := run.state.folders:
        run.state.folders = folders[1:]
        _enter(run, HOLE if run.args else folders[0])


@program("pwd")
def pwd(run: Invocation) -> None:
    run.print(f"{run.path('.') or HOLE if '-P' in run.args else run.cwd}\n")
    run.status = True


@program("true", ":", "false", silent=True)
def constant(run: Invocation) -> None:
    run.status = run.name != "false"


@program("test", "[", silent=True)
def test(run: Invocation) -> None:
    run.status = evaluate_test(run.args[:-1] if run.name == "[" else run.args, run)
    run.state.by_file = tested_file(run.args, run)


@program("exit", "return", "break", "continue", silent=True)
def jump(run: Invocation) -> None:
    run.state.jump = Jump(run.name)
    run.status = run.args == ["0"] if run.args and HOLE not in run.args[0] else None


@program("declare", "typeset", "local", "export", "readonly", silent=True)
def declare_words(run: Invocation) -> None:
    declare(Expander(run.shell, run.state), run.state, [run.name, *run.args], ())
    run.status = True


def declare(expander: Expander, state: State, arguments: list[str], assignments: Sequence[Assignment]) -> None:
    options = FLAGS.parse(arguments[1:])
    if options.has("f", "F", "p"):
        return
    pairs = [operand.partition("=") for operand in options.operands]
    names = [name for name, _, _ in pairs] + [assignment.name for assignment in assignments]
    is_local = arguments[0] in ("local", "declare", "typeset") and not options.has("g")
    if is_local:
        state.shadowed += tuple((name, state.variables.get(name)) for name in names)
    for name, equals, value in pairs:
        if equals or arguments[0] == "local":
            state.assign(name, value if equals else None)
    for assignment in assignments:
        expander.assign(assignment)
    if arguments[0] == "export" or options.has("x"):
        state.exported = state.exported.union(name for name in names if name in state.variables)
    elif options.has("n", "i", "l", "u"):  # the shell works these values out in ways of its own
        for name in names:
            state.assign(name, HOLE)


@program("unset", silent=True)
def unset(run: Invocation) -> None:
    options, state = FLAGS.parse(run.args), run.state
    for name in options.operands:
        if options.has("f"):
            state.functions = {other: body for other, body in state.functions.items() if other != name}
        else:
            state.assign(name.partition("[")[0], HOLE if "[" in name else None)
    run.status = True


@program("set", silent=True)
def set_(run: Invocation) -> None:
    state, rest = run.state, list(run.args)
    while rest and rest[0][:1] in ("-", "+") and rest[0] != "--":
        sign, *letters = list(rest.pop(0))
        names = {rest.pop(0) if letter == "o" and rest else SET_LETTERS.get(letter, letter) for letter in letters}
        state.options = state.options | names if sign == "-" else state.options - names
    if rest:
        state.arguments = (state.arguments[0], *rest[rest[0] == "--" :])
    run.status = True


@program("shopt", silent=True)
def shopt(run: Invocation) -> None:
    options, state = FLAGS.parse(run.args), run.state
    if options.has("s", "u"):
        state.options = (state.options.union if options.has("s") else state.options.difference)(options.operands)
    run.status = True


@program("setopt", "unsetopt", silent=True)
def setopt(run: Invocation) -> None:
    names, state = set(map(zsh.option_named, run.args)), run.state
    state.options = state.options | names if run.name == "setopt" else state.options - names
    run.status = True


@program("shift", silent=True)
def shift(run: Invocation) -> None:
    count, (name, *arguments) = arithmetic.evaluate(run.args[0] if run.args else "1", run.state), run.state.arguments
    run.state.arguments = (name, HOLE) if count is None or HOLE in arguments[:count] else (name, *arguments[count:])


@program("let", silent=True)
def let(run: Invocation) -> None:
    for expression in run.args:
        arithmetic.evaluate(expression, run.state)


@program("getopts", silent=True)
def getopts(run: Invocation) -> None:
    has_options = any(word.startswith(("-", HOLE)) for word in run.state.arguments[1:])
    for name in (*run.args[1:2], "OPTARG", "OPTIND"):
        run.state.assign(name, HOLE if has_options or name != "OPTIND" else "1")
    run.status = None if has_options else False


@program("read", silent=True)
def read(run: Invocation) -> None:
    options, state = READ.parse(run.args), run.state
    stream = Stream(HOLE) if options.has("u", "n", "N") else run.stdin
    line, run.status = stream.next_line(_delimiter(options.value("d")))
    separators = state.variables.get("IFS")
    separators = separators if isinstance(separators, str) else DEFAULT_SEPARATORS
    names = options.operands or ["REPLY"]
    fields = [line.strip("".join(filter(str.isspace, separators)))]
    if separators and (options.has("a") or len(names) > 1):
        fields = re.split(f"[{re.escape(separators)}]+", fields[0], maxsplit=0 if options.has("a") else len(names) - 1)
    fields = [swept(field, stream.sweep) for field in fields]
    if array := options.value("a"):
        state.assign(array, as_list(fields))
    for index, name in enumerate(names):
        state.assign(name, fields[index] if index < len(fields) else HOLE if HOLE in line else "")
    for name in [*names, *options.values("a")]:
        run.shell.provenance.set_variable(name, (stream.pipe, *stream.holds))
    state.by_data = True


@program("mapfile", "readarray", silent=True)
def mapfile(run: Invocation) -> None:
    options = MAPFILE.parse(run.args)
    text = HOLE if options.has("u", "n", "O", "s") else run.stdin.text()
    delimiter = _delimiter(options.value("d"))
    lines = text.removesuffix(delimiter).split(delimiter) if text else []
    name = (options.operands or ["MAPFILE"])[0]
    run.state.assign(name, as_list(swept(line, run.stdin.sweep) for line in lines))
    run.shell.provenance.set_variable(name, (run.stdin.pipe, *run.stdin.holds))


def _delimiter(option: str | None) -> str:
    return "\n" if option is None else option[:1] or "\0"


@program("eval", silent=True)
def eval_(run: Invocation) -> None:
    run.outcomes = run.shell.run_code(" ".join(run.args), run.state, run)


@program("source", ".", silent=True)
def source(run: Invocation) -> None:
    if not run.args:
        return
    state, (file, *arguments) = run.state, run.args
    outer = state.arguments, state.variables.get("BASH_SOURCE")
    with run.script(file, arguments) as code:
        if code is None:
            return
        state.arguments = (state.arguments[0], *arguments) if arguments else state.arguments
        state.assign("BASH_SOURCE", file)
        run.outcomes = run.shell.run_code(code, state, run)
    for after in run.outcomes:
        after.jump = Jump.EXIT if after.jump is Jump.EXIT else None
        after.arguments = outer[0] if arguments else after.arguments
        after.assign("BASH_SOURCE", outer[1])


@program("command", "builtin", "exec", "noglob", "nocorrect", silent=True)
def command(run: Invocation) -> None:
    options = EXEC.parse(run.args)
    if options.has("v", "V"):
        is_bare_name = options.operands and "/" not in options.operands[0]
        run.print(f"{HOLE}/bin/{options.operands[0]}\n" if is_bare_name else HOLE)
    elif options.operands:
        run.outcomes = run.shell.run_program(options.operands, run.state, run.source)
    else:
        run.status = True


@program("trap", silent=True)
def trap(run: Invocation) -> None:
    operands = FLAGS.parse(run.args).operands
    if len(operands) > 1 and operands[0] != "-":
        run.state.traps += (operands[0],)
    run.status = True


@program("alias", silent=True)
def alias(run: Invocation) -> None:
    definitions = (word.partition("=") for word in run.args)
    run.state.aliases = run.state.aliases | {name: code for name, equals, code in definitions if equals}
    run.status = True
