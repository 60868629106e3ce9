"""One way that the shell may be at some point of a command."""

from enum import Enum

from msgspec import Struct
from msgspec.structs import replace

from hookd.model.effects import HOLE
from hookd.shell.syntax.nodes import Command

MAX_STATES = 8

Array = dict[str, str]  # an indexed array has the keys "0", "1", ...
Value = str | Array | None  # None: known to be unset


class Jump(Enum):
    EXIT = "exit"
    RETURN = "return"
    BREAK = "break"
    CONTINUE = "continue"


class State(Struct, gc=False):
    """Only `variables` changes in place, and a copy shares it until either side assigns."""

    cwd: str  # as `pwd` prints it
    variables: dict[str, Value]
    arguments: tuple[str, ...] = ("bash",)  # $0, $1, ...
    exported: frozenset[str] = frozenset()
    options: frozenset[str] = frozenset()
    functions: dict[str, Command] = {}
    aliases: dict[str, str] = {}
    folders: tuple[str, ...] = ()  # pushd's stack
    traps: tuple[str, ...] = ()
    shadowed: tuple[tuple[str, Value], ...] = ()  # what `local` hides in the running function
    status: bool | None = True  # whether the last command succeeded
    by_data: bool = False  # a test of variables decided `status`
    by_file: str | None = None  # the file whose existence decided it
    jump: Jump | None = None
    shares_variables: bool = False

    def child(self) -> "State":
        """A copy that is finished with before this state goes on."""
        return replace(self, shares_variables=True)

    def fork(self, status: bool | None) -> "State":
        self.shares_variables = True
        return replace(self, status=status)

    def assign(self, name: str, value: Value) -> None:
        if self.shares_variables:
            self.variables, self.shares_variables = dict(self.variables), False
        self.variables[name] = value

    def is_like(self, other: "State") -> bool:
        return (
            self.cwd == other.cwd
            and self.jump is other.jump
            and self.arguments == other.arguments
            and (self.variables is other.variables or self.variables == other.variables)
            and (self.functions is other.functions or self.functions == other.functions)
            and (self.options, self.folders, self.traps) == (other.options, other.folders, other.traps)
        )

    def widen(self, other: "State") -> None:
        """Forget whatever differs in `other`, so that this state stands for both."""
        for name in self.variables.keys() | other.variables.keys():
            if self.variables.get(name) != other.variables.get(name):
                self.assign(name, HOLE)
        if self.cwd != other.cwd:
            self.cwd = HOLE
        if self.arguments != other.arguments:
            self.arguments = (self.arguments[0], HOLE)
        self.functions = other.functions | self.functions
        self.jump = self.jump and other.jump


def merged(states: list[State]) -> list[State]:
    """At most MAX_STATES states that between them stand for all of `states`."""
    if len(states) < 2:
        return states
    kept: list[State] = []
    for state in states:
        twin = next(filter(state.is_like, kept), None)
        if twin is None and len(kept) < MAX_STATES:
            kept.append(state)
            continue
        if twin is None:
            twin = next((other for other in kept if other.cwd == state.cwd), kept[-1])
            twin.widen(state)
        if twin.status != state.status:
            twin.status = None
    return kept
