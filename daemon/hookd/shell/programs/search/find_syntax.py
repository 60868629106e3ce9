"""find's command line, in GNU's and BSD's spellings."""

import re
import sys
from collections.abc import Sequence

from msgspec import Struct

from hookd.model.effects import HOLE
from hookd.shell.options import number
from hookd.shell.syntax import MAX_NESTING

COMMANDS = frozenset({"-exec", "-execdir", "-ok", "-okdir"})
REPORTS = frozenset({"-fprint", "-fprint0", "-fprintf", "-fls"})
PRINTS = frozenset({"-print", "-print0", "-printf", "-ls"})
CHANGES = COMMANDS | REPORTS | {"-delete"}

_WITHOUT_VALUE = frozenset(
    {"-print", "-print0", "-ls", "-delete", "-prune", "-quit", "-true", "-false", "-empty", "-executable"}
    | {"-readable", "-writable", "-nouser", "-nogroup", "-acl", "-xattr", "-sparse", "-help", "--help", "--version"}
)
_SETTINGS = frozenset(
    {"-depth", "-d", "-follow", "-xdev", "-mount", "-noleaf", "-daystart", "-warn", "-nowarn", "-ignore_readdir_race"}
)
_LEADING_OPTION = re.compile(r"-[HLPEXdsx]+|-O\d|-f|--")
_OPERATORS = (((",",), ","), (("-o", "-or"), "-o"))  # loosest first


class BadExpression(Exception):
    pass


class Node(Struct, frozen=True, eq=False):
    name: str  # a primary, or one of "!", "-a", "-o" and ","
    words: Sequence[str] = ()
    children: Sequence["Node"] = ()
    by_days: bool = False  # it comes after `-daystart`


def split_arguments(arguments: Sequence[str]) -> tuple[str, list[str], list[str]]:
    """The letters of the leading options, the start points and the expression."""
    rest, letters, starts = list(reversed(arguments)), "", []
    while rest and (_LEADING_OPTION.fullmatch(rest[-1]) or rest[-1] == "-D"):
        letters += rest.pop()
        if letters.endswith("D") and rest:
            rest.pop()  # the option's value
    while rest and not rest[-1].startswith("-") and rest[-1] not in ("(", "!"):
        starts.append(rest.pop())
    return letters, [HOLE] if "-files0-from" in rest else starts or ["."], rest[::-1]


class Expression:
    """Raises `BadExpression`."""

    def __init__(self, letters: str, words: Sequence[str]) -> None:
        self.follows_links = "L" in letters
        self.follows_starts = "H" in letters
        self.contents_first = "d" in letters
        self.dialect = "posix-extended" if "E" in letters else "emacs"
        self._by_days = False
        self.min_depth, self.max_depth = 0, sys.maxsize
        self.primaries: list[Node] = []
        self._rest = list(reversed(words))
        self.root = self._list(0, 0) if words else Node("-true")
        if self._rest:
            raise BadExpression(f"unexpected `{self._rest[-1]}`")
        if not any(node.name in PRINTS or node.name in CHANGES for node in self.primaries):
            self.root = Node("-a", children=[self.root, Node("-print")])

    def _list(self, level: int, nesting: int) -> Node:
        if level == len(_OPERATORS):
            return self._conjunction(nesting)
        spellings, name = _OPERATORS[level]
        children = [self._list(level + 1, nesting)]
        while self._accept(*spellings):
            children.append(self._list(level + 1, nesting))
        return Node(name, children=children) if children[1:] else children[0]

    def _conjunction(self, nesting: int) -> Node:
        children = [self._factor(nesting)]
        while self._rest and self._rest[-1] not in (")", ",", "-o", "-or"):
            self._accept("-a", "-and")
            children.append(self._factor(nesting))
        return Node("-a", children=children) if children[1:] else children[0]

    def _factor(self, nesting: int) -> Node:
        if nesting > MAX_NESTING:
            raise BadExpression(f"nested more than {MAX_NESTING} deep")
        if self._accept("!", "-not"):
            return Node("!", children=[self._factor(nesting + 1)])
        if self._accept("("):
            inner = self._list(0, nesting + 1)
            if not self._accept(")"):
                raise BadExpression("`(` is not closed")
            return inner
        self.primaries.append(self._primary(self._take()))
        return self.primaries[-1]

    def _primary(self, name: str) -> Node:
        if name in COMMANDS:
            words = [self._take()]
            while words[-1] != ";" and words[-2:] != ["{}", "+"]:
                words.append(self._take())
            return Node(name, words)
        if name in _WITHOUT_VALUE or HOLE in name:
            self.contents_first |= name == "-delete"
            return Node(name)
        if not name.startswith("-"):
            raise BadExpression(f"unexpected `{name}`")
        if name in _SETTINGS and not (name == "-depth" and self._rest and number(self._rest[-1]) is not None):
            self.contents_first |= name in ("-depth", "-d")
            self.follows_links |= name == "-follow"
            self._by_days |= name == "-daystart"
            return Node("-true")
        return self._with_value(name, self._take())

    def _with_value(self, name: str, value: str) -> Node:
        depth = number(value)
        if name == "-maxdepth" and depth is not None:
            self.max_depth = depth
        elif name == "-mindepth" and depth is not None:
            self.min_depth = depth
        elif name == "-regextype":
            self.dialect = value
        else:
            return Node(name, [value, self._take()] if name == "-fprintf" else [value], by_days=self._by_days)
        return Node("-true")

    def _accept(self, *spellings: str) -> bool:
        is_next = bool(self._rest) and self._rest[-1] in spellings
        if is_next:
            self._rest.pop()
        return is_next

    def _take(self) -> str:
        if not self._rest:
            raise BadExpression("it ends early")
        return self._rest.pop()
