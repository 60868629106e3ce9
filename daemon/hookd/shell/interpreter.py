"""Walk a command's tree and collect its effects. Nothing is run, and the machine is seen only through the host."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from msgspec.structs import astuple, replace

from hookd.catalogue.wrappers import Wrapper
from hookd.host import Host
from hookd.host.files import Kind
from hookd.model.effects import HOLE, WHOLE_CALL, Effect, FileEffect, GitOperation
from hookd.shell import conditions, control, dispatch, zsh
from hookd.shell.expansion import Expander
from hookd.shell.git_session import GitSession
from hookd.shell.overlay import Entry, Overlay
from hookd.shell.provenance import Provenance
from hookd.shell.recorder import Recorder
from hookd.shell.redirections import Redirections
from hookd.shell.skimming import Skimmer
from hookd.shell.state import State, Value
from hookd.shell.steps import Steps
from hookd.shell.syntax import MAX_NESTING, LimitExceeded, ParseError, nodes, parse
from hookd.shell.syntax.nodes import Command
from hookd.shell.values import Stream

DEPTH_PER_LEVEL = 4  # nodes between one level of nesting and the next

# Each level of nesting takes several frames, in the parser and here.
sys.setrecursionlimit(max(sys.getrecursionlimit(), 10_000))


def interpret(
    command: str,
    host: Host,
    *,
    succeeded: bool = False,
    wrappers: Sequence[Wrapper] = (),
    temp_folder: str | None = None,
) -> list[Effect]:
    """The effects of a command, in order. `succeeded` says that it has run and ended well. Raises `LimitExceeded`.

    The first pass leaves file lists and unset variables unknown. Only if a change depends on one is there another.
    """
    shell = _one_pass(partial(Shell, host, wrappers=wrappers, temp_folder=temp_folder), command, succeeded)
    if shell.met_hole and shell.skipped_list:
        shell = _one_pass(partial(Shell, host, resolves_lists=True, earlier=shell), command, succeeded)
    effects = shell.effects
    if shell.met_unset and (shell.met_hole or any(type(e) is FileEffect and e.changes for e in effects)):
        emptied = partial(Shell, host, shell.resolves_lists, unset_is_empty=True, earlier=shell)
        effects += _one_pass(emptied, command, False).effects
    return _without_repeats(effects) if shell.has_doubted or shell.met_unset else effects


def interpret_with_lists(command: str, host: Host) -> list[Effect]:
    """The effects, after a walk for the lists that only feed reads, such as that of `find | xargs cat`."""
    return _one_pass(partial(Shell, host, resolves_lists=True), command, False).effects


def _one_pass(new_shell: Callable[..., "Shell"], command: str, succeeded: bool) -> "Shell":
    shell = new_shell().interpret(command, succeeded)
    if shell.skimmer.missed_something(shell):
        shell = new_shell(skims=False).interpret(command, succeeded)
    shell.effects += shell.skimmer.skipped_looks(shell)
    for stream in shell.printed_to:
        stream.chunks.clear()  # A lazy chunk leads back to the shell, and collecting such cycles stalls later events.
    return shell


def _without_repeats(effects: list[Effect]) -> list[Effect]:
    first: dict[tuple[Any, ...], Effect] = {}
    for effect in effects:
        first.setdefault(astuple(replace(effect, certain=True)), effect)
    return list(first.values())


class Shell:
    """One pass over a command: what is the same for all of its states."""

    def __init__(
        self,
        host: Host,
        resolves_lists: bool = False,
        unset_is_empty: bool = False,
        earlier: "Shell | None" = None,
        wrappers: Sequence[Wrapper] = (),
        temp_folder: str | None = None,
        skims: bool = True,
    ) -> None:
        self.host = host
        self.wrappers: Sequence[Wrapper] = earlier.wrappers if earlier else wrappers  # those that profiles declare
        self.temp_folder: str | None = earlier.temp_folder if earlier else temp_folder  # TMPDIR, if the client sets it
        self.machine = ""  # the container or other machine that this shell runs on
        # Syntax trees by their code, which loops and later passes meet again.
        self.trees: dict[str, Command] = earlier.trees if earlier else {}
        self.steps: Steps = earlier.steps if earlier else Steps()
        self.budget = host.budget
        self.files = Overlay(host.files)
        self.effects: list[Effect] = []
        self.terminal = self.stdout = Stream()
        self.stdin = Stream()
        self.stdin.is_typed = True
        self.printed_to: list[Stream] = []
        self.provenance = Provenance()
        self.skimmer = Skimmer(is_on=skims)
        self.sockets: dict[str, Stream] = {}  # the descriptors that are open on /dev/tcp or /dev/udp

        self.resolves_lists = resolves_lists
        self.unset_is_empty = unset_is_empty
        self.met_hole = False  # a change or an unknown program depends on unknown text
        self.met_unset = False
        self.skipped_list = False

        self.doubt = int(unset_is_empty)  # above zero, effects are only possible
        self.has_doubted = False
        self.trusts_tests = unset_is_empty  # skip a branch that a test of variables rules out
        self.succeeded: Command | None = None
        self.step = WHOLE_CALL
        self.within: tuple[int, ...] = ()  # the steps whose words hold the code that is running
        self.expanded_words: set[str] = set()  # as opposed to those that are written literally
        self.sweep: str | None = None
        self.scripts: tuple[str, ...] = ()
        self.script_arguments: tuple[str, ...] | None = None  # inside a script that was on disk before the call
        self.task_arguments: tuple[str, ...] | None = None  # inside such a task: what the call gave the outermost
        self.calls: tuple[str, ...] = ()  # the functions and aliases that are running
        self.piped_code: tuple[str, ...] = ()  # what the running shells have read from their input
        self.git_steps: list[tuple[GitOperation, int]] = []  # each with the doubt that it depends on
        self.git_session = GitSession()
        self.in_background = False
        self.temporaries = 0
        self.depth = 0

    def interpret(self, command: str, succeeded: bool) -> "Shell":
        host = self.host
        variables: dict[str, Value] = {
            "HOME": host.places.home,
            "PATH": host.environment.get("PATH", HOLE),
            "TMPDIR": host.environment.get("TMPDIR", self.temp_folder),
        }
        state = State(host.cwd, variables, exported=frozenset(variables))
        if host.client.runs_zsh(host.environment):
            state.options = zsh.OPTIONS
        tree = self._parse(command)
        if succeeded:
            self.succeeded = tree.commands[-1] if type(tree) is nodes.Sequence and tree.commands else tree
        self.run_isolated(tree, state)
        for read in self.terminal.reads:
            read.shown = True
        for look, view in self.terminal.views:
            look.view = view
        return self

    def run(self, node: Command, state: State) -> list[State]:
        self._descend(1)
        states = _RUNNERS[type(node)](self, node, state)
        self.depth -= 1
        return states

    def runner(self, node: Command) -> control.Runner:
        return partial(self.run, node)

    def run_code(self, code: str, state: State, caller: Recorder) -> list[State]:
        return self.run(self.read_code(code, caller), state)

    def read_code(self, code: str, caller: Recorder) -> Command:
        if HOLE in self.skimmer.without_stand_ins(code):
            self.met_hole = True
            caller.unknown("part of the code that it runs is not known")
        return self._parse(code, caller)

    def run_program(self, arguments: list[str], state: State, source: str) -> list[State]:
        """Run a program on behalf of another, such as a wrapper."""
        self._descend(DEPTH_PER_LEVEL)
        states = dispatch.run_program(self, arguments, state, source)
        self.depth -= DEPTH_PER_LEVEL
        return states

    def run_isolated(self, node: Command, state: State) -> bool | None:
        """Run a shell to its end, traps included, and return its status."""
        streams = self.stdin, self.stdout
        states = self.run(node, state)
        status = states[0].status if len(states) == 1 else None
        for last in states:
            if last.traps:
                self._run_traps(last)
        self.stdin, self.stdout = streams
        return status

    def run_subshell(self, node: Command, state: State) -> bool | None:
        inner = state.child()
        inner.traps = ()
        status = self.run_isolated(node, inner)
        state.by_data = inner.by_data
        return status

    def capture(self, node: Command, state: State) -> Stream:
        with self.setting(stdout=Stream()):
            match node:
                case nodes.Simple(_, (), (), [nodes.Redirect("", "<") as redirect]):  # $(<file)
                    cat = nodes.Simple(node.source, (), ("cat",), (redirect,))
                    node = self.trees.setdefault(f"cat {node.source}", cat)  # so that it stays one step
            start = len(self.provenance.expanded)
            state.status = self.run_subshell(node, state)
            self.provenance.expanded[start:] = [self.stdout.pipe]
            return self.stdout

    def substitute_process(self, node: Command, state: State, *, is_output: bool) -> str:
        written = Stream(HOLE)
        written.pipe = self.stdin.pipe  # What a program writes to `>(...)` is taken to be its input, as with `tee`.
        with self.setting(stdin=written if is_output else self.stdin):
            output = self.capture(node, state)
        self.temporaries += 1
        path = f"/dev/fd/{100 + self.temporaries}"
        self.files.put(self.files.resolve(path), Entry(Kind.FILE, output))
        return path

    def unset_variable(self) -> Value:
        self.met_unset = True
        return None if self.unset_is_empty else HOLE

    def wants_lists(self) -> bool:
        self.skipped_list = True
        return self.resolves_lists

    @contextmanager
    def doubting(self) -> Iterator[None]:
        removals = len(self.files.removals)
        self.doubt += 1
        self.has_doubted = True
        yield
        self.doubt -= 1
        self.files.doubt_removals(removals)

    @contextmanager
    def setting(self, **attributes: Any) -> Iterator[None]:
        before = [(name, getattr(self, name)) for name in attributes]
        for name, value in attributes.items():
            setattr(self, name, value)
        yield
        for name, value in before:
            setattr(self, name, value)

    def _run_traps(self, state: State) -> None:
        traps, state.traps, state.jump = state.traps, (), None
        for trap in traps:
            with self.doubting():
                self.run_code(trap, state, Recorder(self, state.cwd, "trap", trap))

    def _descend(self, steps: int) -> None:
        self.budget.check()
        self.depth += steps
        if self.depth > (MAX_NESTING + 1) * DEPTH_PER_LEVEL:
            raise LimitExceeded(f"commands and scripts are nested more than {MAX_NESTING} deep")

    def _parse(self, code: str, caller: Recorder | None = None) -> Command:
        if code in self.trees:
            return self.trees[code]
        self.budget.before_processing(len(code))
        try:
            return self.trees.setdefault(code, parse(code))
        except LimitExceeded:
            raise
        except ParseError as error:
            # Bash runs the lines before a faulty one, and zsh may run all of it.
            caller = caller or Recorder(self, self.host.cwd, "bash", code[:100])
            caller.unknown(f"it does not parse: {error}", [word.strip("'\"<>;()") for word in code.split()])
            return error.parsed


def _run_pipeline(shell: Shell, node: nodes.Pipeline, state: State) -> list[State]:
    stdin, stdout = shell.stdin, shell.stdout
    *feeders, last = node.commands
    for command in feeders:
        pipe = shell.stdout = Stream()
        shell.run_subshell(command, state)
        shell.stdin = pipe
    shell.stdout = stdout
    if feeders and "lastpipe" not in state.options:
        state.status, states = shell.run_subshell(last, state), [state]
    else:
        states = shell.run(last, state)
    shell.stdin = stdin
    for after in states:
        if feeders and "pipefail" in state.options:
            after.status = None
        elif node.negated and after.status is not None:
            after.status = not after.status
    return states


def _run_subshell(shell: Shell, node: nodes.Subshell, state: State) -> list[State]:
    state.status = shell.run_subshell(node.body, state)
    return [state]


def _run_background(shell: Shell, node: nodes.Background, state: State) -> list[State]:
    with shell.setting(stdout=Stream(), in_background=True):
        shell.run_subshell(node.command, state)
    shell.stdout.chunks.append(HOLE)
    state.status = True
    return [state]


def _run_redirected(shell: Shell, node: nodes.Redirected, state: State) -> list[State]:
    redirections = Redirections(shell, state, node.redirects)
    states = shell.run(node.command, state)
    redirections.restore()
    return states


def _define_function(_shell: Shell, node: nodes.Function, state: State) -> list[State]:
    state.functions, state.status = state.functions | {node.name: node.body}, True
    return [state]


def _run_arithmetic(shell: Shell, node: nodes.ArithmeticCommand, state: State) -> list[State]:
    Expander(shell, state).number(node.expression)
    state.status = None
    return [state]


_RUNNERS: dict[type, Callable[[Shell, Any, State], list[State]]] = {
    nodes.Simple: dispatch.run_simple,
    nodes.Pipeline: _run_pipeline,
    nodes.AndOr: control.run_and_or,
    nodes.Sequence: control.run_sequence,
    nodes.Background: _run_background,
    nodes.Subshell: _run_subshell,
    nodes.If: control.run_if,
    nodes.While: control.run_while,
    nodes.For: control.run_for,
    nodes.ArithmeticFor: control.run_arithmetic_for,
    nodes.Case: control.run_case,
    nodes.Function: _define_function,
    nodes.Test: conditions.run_double_brackets,
    nodes.ArithmeticCommand: _run_arithmetic,
    nodes.Redirected: _run_redirected,
}
