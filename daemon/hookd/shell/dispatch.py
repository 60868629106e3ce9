"""A simple command: expand it, then hand it to a function, a builtin, a program's model or a script's interpreter."""

from __future__ import annotations

from typing import TYPE_CHECKING

from hookd.catalogue.lookup import listed_name
from hookd.catalogue.targets import variables_of
from hookd.catalogue.wrappers import declared_for
from hookd.model.effects import HOLE, Run
from hookd.model.paths import name_of, parent
from hookd.shell import builtins
from hookd.shell.expansion import Expander
from hookd.shell.invocation import Invocation
from hookd.shell.programs import ANY_OTHER, model_name, models
from hookd.shell.recorder import Recorder
from hookd.shell.redirections import Redirections
from hookd.shell.state import Jump, State, merged
from hookd.shell.syntax import nodes
from hookd.shell.values import sweep_of

if TYPE_CHECKING:
    from hookd.shell.interpreter import Shell

MAX_RECURSION = 2
MAX_CALL_DEPTH = 50

_PROGRAM_FOLDERS = ("bin", "sbin", ".bin", "gnubin", "shims")


def run_simple(shell: Shell, node: nodes.Simple, state: State) -> list[State]:
    caller, within = shell.step, shell.within
    shell.step = shell.steps.at(node, node.source, caller, within)
    shell.within = (*within, shell.step.id)
    states = _run_step(shell, node, state)
    shell.step, shell.within = caller, within
    return states


def _run_step(shell: Shell, node: nodes.Simple, state: State) -> list[State]:
    if state.aliases and (alias := _first_word(node)) in state.aliases.keys() - shell.calls:
        return _run_alias(shell, node, state, alias)
    state.status, state.by_data, state.by_file = True, False, None
    arguments: list[str] = []
    declared: list[nodes.Assignment] = []
    expander = None
    for word in node.words:
        if isinstance(word, str):
            arguments.append(word)
        elif isinstance(word, nodes.Assignment):
            declared.append(word)
        elif word.literal is not None:
            arguments.append(word.literal)
        else:
            expander = expander or Expander(shell, state)
            start = len(shell.provenance.expanded)
            fields = expander.fields([word])
            if pipes := shell.provenance.take(start):
                shell.provenance.set_words(shell.step, fields, pipes)
            shell.expanded_words.update(fields)
            arguments += fields
    redirections = Redirections(shell, state, node.redirects) if node.redirects else None

    if declared:
        builtins.declare(Expander(shell, state), state, arguments, declared)
        states = [state]
    elif not arguments:
        expander = Expander(shell, state)
        for assignment in node.assignments:
            expander.assign(assignment)
        states = [state]
    elif node.assignments:
        states = _run_with_environment(shell, node, arguments, state)
    else:
        states = _run_command(shell, arguments, state, node.source)

    if redirections and arguments != ["exec"]:
        redirections.restore()
    if "$" in node.source:
        states[0].by_data = True
    return states


def _first_word(node: nodes.Simple) -> str:
    first = node.words[0] if node.words else ""
    return first if isinstance(first, str) else first.source if isinstance(first, nodes.Word) else ""


def _run_alias(shell: Shell, node: nodes.Simple, state: State, name: str) -> list[State]:
    code = node.source.replace(name, state.aliases[name], 1)
    with shell.setting(calls=(*shell.calls, name)):
        return shell.run_code(code, state, Recorder(shell, state.cwd, name, node.source))


def _run_with_environment(shell: Shell, node: nodes.Simple, arguments: list[str], state: State) -> list[State]:
    names = [assignment.name for assignment in node.assignments]
    before, exported = {name: state.variables[name] for name in names if name in state.variables}, state.exported
    for assignment in node.assignments:
        Expander(shell, state).assign(assignment)
    state.exported = exported.union(names)
    states = _run_command(shell, arguments, state, node.source)
    for after in states:
        after.exported = exported
        for name in names:
            after.assign(name, before.get(name))
            if name not in before:
                del after.variables[name]
    return states


def _run_command(shell: Shell, arguments: list[str], state: State, source: str) -> list[State]:
    if arguments[0] in state.functions:
        return _call_function(shell, arguments, state, source)
    return run_program(shell, arguments, state, source)


def _call_function(shell: Shell, arguments: list[str], state: State, source: str) -> list[State]:
    name = arguments[0]
    if shell.calls.count(name) >= MAX_RECURSION or len(shell.calls) > MAX_CALL_DEPTH:
        Recorder(shell, state.cwd, name, source).unknown("the function calls itself", arguments[1:])
        state.status = None
        return [state]
    outer = state.arguments, state.shadowed
    state.arguments, state.shadowed = (state.arguments[0], *arguments[1:]), ()
    with shell.setting(calls=(*shell.calls, name), within=()):
        states = shell.run(state.functions[name], state)
    for after in states:
        for variable, value in reversed(after.shadowed):
            after.assign(variable, value)
        after.arguments, after.shadowed = outer
        after.jump = Jump.EXIT if after.jump is Jump.EXIT else None
    return merged(states)


def run_program(shell: Shell, arguments: list[str], state: State, source: str) -> list[State]:
    """Anything but a function, which no other program can call."""
    program = arguments[0]
    name = model_name(program)
    run = Invocation(shell, state, name, arguments[1:], source)
    stdin, stdout = shell.stdin, shell.stdout
    known_input, is_shown = (stdin.chunks and stdin.plain_text()) or None, stdout is shell.terminal
    effect = Run(*run.common, tuple(arguments), state.cwd, known_input, stdin.producers, is_shown, shell.in_background)
    exported = filter(state.exported.__contains__, variables_of(listed_name(effect)))
    effect.variables = tuple((key, value) for key in exported if (value := run.variable(key)) is not None)
    effect.pipes = shell.provenance.pipes_of(shell.step, arguments, stdin, None if is_shown else stdout)
    effect.reads_terminal = stdin.is_typed
    shell.effects.append(effect)

    is_installed = "/" not in program or name_of(parent(program)) in _PROGRAM_FOLDERS
    if model := is_installed and models().get(name):
        model(run)
    elif "/" in program:
        _run_file(run, program)
    else:
        shell.met_hole |= HOLE in program
        models()[ANY_OTHER](run)

    if not run.has_printed:
        stdout.chunks.append(HOLE)
    if not is_shown:
        stdout.producers = tuple(dict.fromkeys((*stdout.producers, *stdin.producers, name)))
        stdout.sweep = stdout.sweep or sweep_of(arguments)
    if run.outcomes is not None:
        return run.outcomes
    state.status = run.status
    return [state]


def _run_file(run: Invocation, program: str) -> None:
    """A script runs under the interpreter that its first line names, or else under the shell."""
    path = run.path(program)
    head = run.files.read_bytes(path, limit=1 << 20) if path else None
    if head is None or b"\0" in head or run.shell.scripts.count(path or "") >= MAX_RECURSION:
        run.shell.met_hole |= path is None
        models()[ANY_OTHER](run)
        return
    first_line = head.partition(b"\n")[0].decode(errors="replace")
    interpreter = first_line[2:].split() if first_line.startswith("#!") else ["sh"]
    if not interpreter or name_of(parent(interpreter[0])) not in _PROGRAM_FOLDERS:
        interpreter = [name_of(interpreter[0]) if interpreter else "sh", *interpreter[1:]]
    run.execute([*interpreter, program, *run.args])
    if declared_for(run.name, run.shell.wrappers):
        models()[ANY_OTHER](run)
