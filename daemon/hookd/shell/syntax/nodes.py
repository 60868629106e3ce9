"""The syntax tree of a Bash command. Nodes are values: nothing changes them after parsing."""

from __future__ import annotations

from msgspec import Struct


class Node(Struct, frozen=True, gc=False):
    pass


class Text(Node, frozen=True):
    """Literal characters, with quotes and escapes removed. Unquoted ones may hold `~`, braces and globs."""

    value: str
    quoted: bool


class Parameter(Node, frozen=True):
    """`$name` or `${...}`. For `${a/x/y}` and `${a:1:2}`, `second` is the part after the operand."""

    name: str
    quoted: bool
    index: Word | None = None
    prefix: str = ""  # "#" for the length, "!" for indirection
    operator: str = ""  # as written: ":-", "%%", "//", "/#", ":", "^^", "@" ...
    operand: Word | None = None
    second: Word | None = None


class CommandSubstitution(Node, frozen=True):
    body: Command
    quoted: bool


class ProcessSubstitution(Node, frozen=True):
    body: Command
    is_output: bool  # >(...)


class Arithmetic(Node, frozen=True):
    expression: Word
    quoted: bool


class Opaque(Node, frozen=True):
    """An expansion whose value hookd does not work out, such as zsh's `${(f)x}` or `*(.)`."""

    reason: str
    inner: tuple[Part, ...] = ()  # substitutions inside it still run


Part = Text | Parameter | CommandSubstitution | ProcessSubstitution | Arithmetic | Opaque


class Word(Node, frozen=True):
    source: str
    parts: tuple[Part, ...]
    literal: str | None  # the value, when no expansion of any kind (tilde, brace, glob) can apply


class Assignment(Node, frozen=True):
    """`name=value`, `name+=value`, `name[index]=value` or `name=(elements)`."""

    name: str
    value: Word | None
    elements: tuple[tuple[Word | None, Word], ...] | None = None  # (key, value) pairs
    index: Word | None = None
    appends: bool = False


class Heredoc(Struct):
    """Filled in when the parser reaches the end of the line. Every part of the body counts as quoted."""

    body: Word


class Redirect(Node, frozen=True):
    descriptor: str  # "", "2" or "{name}"
    operator: str  # < > >> >| <> <& >& &> &>> << <<- <<<
    target: Word
    heredoc: Heredoc | None = None


class Simple(Node, frozen=True):
    """A word with no quotes, in which nothing expands, is most often just its text.

    After `declare`, `export`, `local`, `readonly` and `typeset`, an argument may be an assignment.
    """

    source: str  # without heredoc bodies
    assignments: tuple[Assignment, ...]
    words: tuple[str | Word | Assignment, ...]
    redirects: tuple[Redirect, ...]


class Pipeline(Node, frozen=True):
    """Two commands or more, or a negated one. `time` is dropped, and `|&` is a `2>&1` on its left side."""

    commands: tuple[Command, ...]
    negated: bool = False


class AndOr(Node, frozen=True):
    first: Command
    rest: tuple[tuple[str, Command], ...]  # "&&" or "||", and the command after it


class Sequence(Node, frozen=True):
    """No command, or several in a row. Braces leave no node of their own."""

    commands: tuple[Command, ...]


class Background(Node, frozen=True):
    """`command &` or `coproc command`."""

    command: Command


class Subshell(Node, frozen=True):
    body: Command


class If(Node, frozen=True):
    branches: tuple[tuple[Command, Command], ...]  # condition and body, for `if` and each `elif`
    otherwise: Command | None


class While(Node, frozen=True):
    condition: Command
    body: Command
    until: bool


class For(Node, frozen=True):
    """`for` or `select`. Without `in`, `words` is None."""

    name: str
    words: tuple[Word, ...] | None
    body: Command


class ArithmeticFor(Node, frozen=True):
    header: Word  # all that stands between (( and ))
    body: Command


class CaseArm(Node, frozen=True):
    patterns: tuple[Word, ...]
    body: Command
    terminator: str  # ";;", ";&" or ";;&"


class Case(Node, frozen=True):
    subject: Word
    arms: tuple[CaseArm, ...]


class Function(Node, frozen=True):
    name: str
    body: Command


class Test(Node, frozen=True):
    """`[[ ... ]]`, with operators and operands as words in order."""

    words: tuple[Word, ...]


class ArithmeticCommand(Node, frozen=True):
    expression: Word


class Redirected(Node, frozen=True):
    """A compound command with redirections."""

    command: Command
    redirects: tuple[Redirect, ...]


Command = (
    Simple
    | Pipeline
    | AndOr
    | Sequence
    | Background
    | Subshell
    | If
    | While
    | For
    | ArithmeticFor
    | Case
    | Function
    | Test
    | ArithmeticCommand
    | Redirected
)
