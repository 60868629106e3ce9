"""One run of a program, as its model sees it."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING

from hookd.model.effects import HOLE, Action, Cause
from hookd.model.views import Lines, Names, View
from hookd.shell import zsh
from hookd.shell.recorder import Recorder
from hookd.shell.state import State
from hookd.shell.values import Lazy, Stream

if TYPE_CHECKING:
    from hookd.shell.interpreter import Shell

_OPTIONS_OF_SHELLS = dict.fromkeys(("sh", "dash", "ash"), frozenset({"posix"})) | {"zsh": zsh.OPTIONS}


class Invocation(Recorder):
    """A model that prints nothing leaves its output unknown, and one that sets no `status` leaves that unknown."""

    def __init__(self, shell: Shell, state: State, name: str, args: list[str], source: str) -> None:
        Recorder.__init__(self, shell, state.cwd, name, source, Cause.PROGRAM)  # `super` is slow before Python 3.12
        self.state = state
        self.name = name
        self.args = args
        self.stdin = shell.stdin
        self.stdout = shell.stdout
        self.status: bool | None = None
        self.has_printed = False
        self.outcomes: list[State] | None = None  # set by the builtins that can leave the shell in several states

    def variable(self, name: str) -> str | None:
        """An environment variable that the command itself or the session sets."""
        value = self.state.variables.get(name)
        return value if name in self.state.exported and isinstance(value, str) else None

    def print(self, text: Lazy, *, sweep: str | None = None) -> None:
        """`sweep` marks the text as a generated list of files."""
        self.has_printed = True
        self.shell.printed_to.append(self.stdout)
        self.stdout.chunks.append(text)
        self.stdout.sweep = self.stdout.sweep or sweep

    def print_list(self, work_out: Callable[[], str], otherwise: str = HOLE) -> None:
        """Print what takes a walk or git to find. That is done only when a change turns out to depend on it."""
        self.print(lambda: work_out() if self.shell.wants_lists() else otherwise, sweep=self.label)

    def inputs(self, operands: Sequence[str], action: Action = Action.READ, *, shown: bool = True) -> list[Stream]:
        """Read each operand; `-` or none at all is standard input. With `shown`, its lines reach the output."""
        streams = []
        for operand in operands or ["-"]:
            if operand == "-":
                stream, reads = self.stdin, self.stdin.reads
            else:
                effect = self.read(operand, action)
                stream = self.files.contents(effect.path) if effect and effect.path != HOLE else self.contents(operand)
                stream.is_typed = self.is_typed(operand)
                reads, stream.views = ([effect], [(effect, Lines())]) if effect else ([], [])
            if shown:
                for read in reads:
                    read.action = Action.SEARCH if action is Action.SEARCH else read.action
                self.stdout.reads += reads
            self.stdout.sweep = self.stdout.sweep or stream.sweep
            self.stdout.is_typed |= stream.is_typed
            streams.append(stream)
        return streams

    def show(self, streams: Sequence[Stream], narrow: Callable[[View], View | None] | None) -> None:
        """The output is a plain view of these inputs, unless `narrow` is or returns None."""
        for stream in streams:
            for look, view in tuple(stream.views):
                if narrow and (narrowed := narrow(view)):
                    self.stdout.views.append((look, narrowed))

    def look_up(self, folder: str, globs: Sequence[str] | None, *, is_recursive: bool = True) -> None:
        """List a folder. With `globs`, the output is no more than the paths of the files that have such names."""
        effect = self.read(folder, Action.LIST)
        if effect and effect.subtree and globs:
            self.stdout.views.append((effect, Names(effect.path, tuple(globs), is_recursive)))

    def print_filtered(self, streams: Sequence[Stream], transform: Callable[[str], str | None]) -> None:
        """Print `transform` of the streams' text, lazily. It sees only known text, and returns None to give up."""

        def output() -> str:
            text = "".join(stream.text() for stream in streams)
            self.shell.budget.before_processing(len(text))
            result = None if HOLE in text else transform(text)
            return HOLE if result is None else result

        self.print(output)

    @contextmanager
    def perhaps(self) -> Iterator[None]:
        """Effects recorded inside are possible, not certain."""
        with self.shell.doubting():
            yield

    def execute(
        self,
        arguments: Sequence[str],
        *,
        cwd: str | None = None,
        environment: Mapping[str, str | None] | None = None,
        stdin: Stream | None = None,
        sweep: str | None = None,
    ) -> None:
        """Run another program, as a wrapper does. Its output and status become this one's."""
        state = self.state.child()
        state.cwd = self.cwd if cwd is None else self.path(cwd) or HOLE
        for name, value in (environment or {}).items():
            state.assign(name, value)
            state.exported |= {name}
        self.has_printed = True
        if arguments:
            with self.shell.setting(stdin=stdin or self.stdin, sweep=sweep or self.shell.sweep):
                self.status = self.shell.run_program(list(arguments), state, self.source)[0].status

    def execute_shell(self, code: str, arguments: Sequence[str] = ("sh",), *, cwd: str | None = None) -> None:
        """Run shell code in a new shell. `arguments` starts with `$0`."""
        variables = {name: self.state.variables.get(name) for name in self.state.exported}
        folder = self.cwd if cwd is None else self.path(cwd) or HOLE
        state = State(folder, variables, tuple(arguments), self.state.exported, functions=self.state.functions)
        state.assign("BASH_SOURCE", arguments[0])
        state.options = _OPTIONS_OF_SHELLS.get(self.name, frozenset())
        self.has_printed = True
        self.status = self.shell.run_isolated(self.shell.read_code(code, self), state)

    @contextmanager
    def script(self, spelled: str, arguments: Sequence[str] = ()) -> Iterator[str | None]:
        """The text of a script file, or None after an `Unknown`. Effects recorded inside are marked as the script's."""
        path = self.path(spelled)
        text = self.files.read_text(path) if path and self.shell.scripts.count(path) < 2 else None
        if path is None or text is None or "\0" in text:
            self.shell.met_hole |= path is None
            self.unknown("its script cannot be read", list(arguments))
            yield None
            return
        is_own = self.files.is_as_on_disk(path) and not any(HOLE in word for word in arguments)
        with self.shell.setting(
            scripts=(*self.shell.scripts, path), within=(), script_arguments=tuple(arguments) if is_own else None
        ):
            self.read(spelled)
            yield text
