"""From words to fields: braces, tilde, parameters, substitutions, splitting and globs."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

from hookd.model.effects import HOLE
from hookd.shell import arithmetic, globs, zsh
from hookd.shell.braces import expand_braces
from hookd.shell.parameters import MAX_VALUE_CHARACTERS, slice_bounds, transform
from hookd.shell.state import Array, State, Value
from hookd.shell.syntax import LimitExceeded, nodes
from hookd.shell.syntax.nodes import Parameter, Part, Text, Word
from hookd.shell.values import sweep_of, swept

if TYPE_CHECKING:
    from hookd.shell.interpreter import Shell

DEFAULT_SEPARATORS = " \t\n"
MAX_EXPANDED_CHARACTERS = 4 * MAX_VALUE_CHARACTERS

# The shell or a login sets these, to values that hookd cannot know.
_ALWAYS_SET = frozenset(
    {*"$?!-_", "RANDOM", "SECONDS", "LINENO", "PPID", "BASHPID", "UID", "EUID", "USER", "LOGNAME", "HOSTNAME", "SHELL"}
)
_TILDE = re.compile(r"(^(?:[A-Za-z_]\w*=)?)~([+-]?|[a-z_][\w-]*)(?=/|$)")
_GLOB_CHARACTER = re.compile(r"[*?\[(]")

Piece = tuple[str, bool]  # text, and whether it is quoted


class Expander:
    def __init__(self, shell: Shell, state: State) -> None:
        self._shell = shell
        self._state = state
        self._characters = 0

    def fields(self, words: Iterable[Word]) -> list[str]:
        fields = []
        for word in words:
            if word.literal is not None:
                fields.append(word.literal)
                continue
            has_braces = any(type(part) is Text and not part.quoted and "{" in part.value for part in word.parts)
            for parts in expand_braces(word.parts, self._shell.budget) if has_braces else (word.parts,):
                for pieces in self._split(parts):
                    fields += self._globbed(pieces, word)
        return fields

    def text(self, word: Word | None) -> str:
        """The value of a word that is neither split nor globbed, as in an assignment."""
        if word is None or word.literal is not None:
            return (word and word.literal) or ""
        return _joined([text for text, _ in self._pieces(word.parts)])

    def pattern(self, word: Word | None, escape: Callable[[str], str] = globs.escape) -> str:
        return _as_pattern(self._pieces(word.parts), escape) if word else ""

    def number(self, word: Word) -> int | None:
        return arithmetic.evaluate(self.text(word), self._state)

    def assign(self, assignment: nodes.Assignment) -> None:
        old = self._state.variables.get(assignment.name)
        provenance = self._shell.provenance
        start = len(provenance.expanded)
        new: Value
        if assignment.elements is not None:
            new = dict(as_array(old)) if assignment.appends else {}
            for key, word in assignment.elements:
                if key:
                    new[self._key(key)] = self.text(word)
                else:
                    new.update({str(index): field for index, field in enumerate(self.fields([word]), len(new))})
        elif assignment.index or isinstance(old, dict):
            index, array = self._key(assignment.index) if assignment.index else "0", as_array(old)
            new = array | {index: (array.get(index, "") if assignment.appends else "") + self.text(assignment.value)}
        elif assignment.appends:
            new = _joined([old or "", self.text(assignment.value)])
        else:
            new = self.text(assignment.value)
        self._state.assign(assignment.name, new)
        keeps_old = bool(assignment.appends or assignment.index or self._shell.doubt)
        provenance.set_variable(assignment.name, provenance.take(start), keeps_old=keeps_old)
        if "allexport" in self._state.options:
            self._state.exported |= {assignment.name}

    def lookup(self, name: str) -> Value:
        state = self._state
        if name == "PWD":
            return state.cwd
        if name in state.variables:
            return state.variables[name]
        if name in ("@", "*"):
            return as_list(state.arguments[1:])
        if name == "#":
            return HOLE if HOLE in state.arguments else str(len(state.arguments) - 1)
        if name.isdecimal() and len(name) < 9:
            return state.arguments[int(name)] if int(name) < len(state.arguments) else None
        return HOLE if name in _ALWAYS_SET or "nounset" in state.options else self._shell.unset_variable()

    def _pieces(self, parts: Sequence[Part]) -> list[Piece]:
        pieces: list[Piece] = []
        for index, part in enumerate(self._as_meant(parts)):
            if type(part) is Text:
                pieces += self._with_tilde(part) if index == 0 else [(part.value, part.quoted)]
            else:
                values = self._values(part)
                pieces.append((swept(" ".join(values), sweep_of(values)), getattr(part, "quoted", True)))
        return pieces

    def _split(self, parts: Sequence[Part]) -> list[list[Piece]]:
        fields: list[list[Piece]] = [[]]
        options = self._state.options
        # zsh neither splits a variable's value, nor takes any value for a pattern.
        splits_variables = "zsh" not in options or "shwordsplit" in options
        globs_values = "zsh" not in options or "globsubst" in options
        for index, part in enumerate(self._as_meant(parts)):
            if type(part) is Text:
                fields[-1] += self._with_tilde(part) if index == 0 else [(part.value, part.quoted)]
                continue
            quoted = getattr(part, "quoted", True)
            is_split = not quoted and (splits_variables or type(part) is not Parameter)
            for number, value in enumerate(self._values(part)):
                for count, text in enumerate(self._separated(value) if is_split else [value]):
                    if number or count:
                        fields.append([])
                    if text or quoted:
                        fields[-1].append((text, quoted or not globs_values))
        return [field for field in fields if field]

    def _as_meant(self, parts: Sequence[Part]) -> Iterable[Part]:
        return zsh.in_bash_terms(parts, self._state) if "zsh" in self._state.options else parts

    def _separated(self, value: str) -> list[str]:
        separators = self._state.variables.get("IFS")
        if not isinstance(separators, str) or HOLE in separators:
            separators = DEFAULT_SEPARATORS
        if not separators:
            return [value]
        sweep = sweep_of([value])
        return [swept(text, sweep) for text in re.split(f"[{re.escape(separators)}]+", value)]

    def _with_tilde(self, part: Text) -> list[Piece]:
        tilde = None if part.quoted else _TILDE.match(part.value)
        if tilde is None:
            return [(part.value, part.quoted)]
        folder = self.lookup({"": "HOME", "+": "PWD", "-": "OLDPWD"}[tilde[2]]) if tilde[2] in "+-" else HOLE
        return [(tilde[1] + (folder if isinstance(folder, str) else HOLE), True), (part.value[tilde.end() :], False)]

    def _globbed(self, pieces: list[Piece], word: Word) -> list[str]:
        text, state = _joined([text for text, _ in pieces]), self._state
        if "noglob" in state.options or not any(not quoted and _GLOB_CHARACTER.search(text) for text, quoted in pieces):
            return [text]
        pattern = _as_pattern(pieces)
        if not globs.has_wildcard(pattern):
            return [text]
        if HOLE in pattern or (HOLE in state.cwd and not pattern.startswith("/")):
            return [swept(re.sub(r"[*?]+|\[[^/]*?\]", HOLE, text), word.source)]
        paths = globs.expand(pattern, state.cwd, self._shell.files, state.options)
        return [swept(path, word.source) for path in paths or ([] if "nullglob" in state.options else [text])]

    def _values(self, part: Part) -> list[str]:
        """One value, or for `"$@"` and `"${array[@]}"` any number."""
        match part:
            case Parameter():
                return self._parameter(part)
            case nodes.CommandSubstitution(body):
                output = self._shell.capture(body, self._state)
                self._count(len(text := output.text()))
                return [swept(text.replace("\0", "").rstrip("\n"), output.sweep)]
            case nodes.ProcessSubstitution(body, is_output):
                return [self._shell.substitute_process(body, self._state, is_output=is_output)]
            case nodes.Arithmetic(expression):
                number = self.number(expression)
                return [HOLE if number is None else str(number)]
            case nodes.Opaque(_, inner):
                self._pieces(inner)
        return [HOLE]

    def _count(self, characters: int) -> None:
        """A short command can name a large value many times."""
        self._characters += characters
        if self._characters > MAX_EXPANDED_CHARACTERS:
            raise LimitExceeded(f"a command expands to more than {MAX_EXPANDED_CHARACTERS:,} characters")
        self._shell.budget.before_processing(self._characters)

    def _key(self, index: Word) -> str:
        text = self.text(index)
        number = arithmetic.evaluate(text, self._state)
        if number is None:
            return text
        if number >= 0 and "zsh" in self._state.options:
            return str(number - 1) if number else "none"  # zsh's arrays count from 1
        return str(number)

    def _parameter(self, parameter: Parameter) -> list[str]:
        spread = parameter.index.source if parameter.index else parameter.name
        is_list = spread in ("@", "*")
        values = [] if self._takes_default(parameter) else self._selected(parameter, is_list)
        self._count(sum(map(len, values)))
        if parameter.prefix == "#":
            return [HOLE if HOLE in "".join(values) else str(len(values if is_list else "".join(values)))]
        if parameter.operator not in ("+", ":+"):
            self._shell.provenance.use_variable(parameter.name)
        if parameter.operator:
            values = self._operated(parameter, values, is_list)
        if spread == "*" and parameter.quoted:
            return [swept(" ".join(values), sweep_of(values))]
        return values if values or is_list else [""]

    def _takes_default(self, parameter: Parameter) -> bool:
        """A command that gives a default for a variable that nothing has set expects that default."""
        name = parameter.name
        if parameter.operator not in ("-", ":-", "=", ":=") or parameter.prefix or not name.isidentifier():
            return False
        is_set = name in self._state.variables or name in _ALWAYS_SET or name == "PWD"
        return not is_set and parameter.operand is not None and parameter.operand.source not in ("", '""', "''")

    def _selected(self, parameter: Parameter, is_list: bool) -> list[str]:
        """No value at all when the parameter is unset."""
        value = self.lookup(parameter.name)
        if isinstance(value, str) and not (is_list or parameter.index or parameter.prefix):
            return [value]
        array = as_array(value)
        if is_list:
            return list(array if parameter.prefix == "!" else array.values())
        key = self._key(parameter.index) if parameter.index else "0"
        if HOLE in key or HOLE in array or (key not in array and HOLE in array.values()):
            return [HOLE]
        if re.fullmatch(r"-\d{1,9}", key):
            key = str(len(array) + int(key))
        if parameter.prefix == "!" and key in array:
            return [HOLE] if HOLE in array[key] else list(as_array(self.lookup(array[key])).values())[:1]
        return [array[key]] if key in array else []

    def _operated(self, parameter: Parameter, values: list[str], is_list: bool) -> list[str]:
        operator = parameter.operator
        if operator.removeprefix(":") in ("-", "=", "+", "?"):
            return self._defaulted(parameter, values)
        if operator == ":":
            offset = self.number(parameter.operand) if parameter.operand else 0
            length = self.number(parameter.second) if parameter.second else None
            if offset is None or (parameter.second and length is None) or HOLE in "".join(values):
                return [HOLE]
            if parameter.name in ("@", "*"):
                values = [self._state.arguments[0], *values]
            if is_list:
                return values[slice_bounds(len(values), offset, length)]
            return [value[slice_bounds(len(value), offset, length)] for value in values]
        pattern, replacement = self.pattern(parameter.operand), self.text(parameter.second)
        self._count(len(values) * len(replacement))
        return [swept(transform(value, operator, pattern, replacement), sweep_of([value])) for value in values]

    def _defaulted(self, parameter: Parameter, values: list[str]) -> list[str]:
        is_set = any(values) if parameter.operator[0] == ":" else bool(values)
        kind = parameter.operator[-1]
        if values == [HOLE]:
            self.text(parameter.operand)  # the operand's substitutions may run
            return values
        if kind == "?":
            return values if is_set else [HOLE]
        if is_set != (kind == "+"):
            return values if is_set else []
        if kind == "=":
            self._state.assign(parameter.name, value := self.text(parameter.operand))
            return [value]
        match parameter.operand:
            case Word(_, [Parameter() as inner]):  # `${list[@]+"${list[@]}"}` stays a list
                return self._parameter(inner)
        return [self.text(parameter.operand)]


def as_array(value: Value) -> Array:
    return value if isinstance(value, dict) else {} if value is None else {"0": value}


def as_list(values: Iterable[str]) -> Array:
    return {str(index): value for index, value in enumerate(values)}


def _joined(texts: list[str]) -> str:
    if len(texts) == 1:
        return texts[0]
    return swept("".join(texts), sweep_of(texts)) if sum(map(len, texts)) < MAX_VALUE_CHARACTERS else HOLE


def _as_pattern(pieces: list[Piece], escape: Callable[[str], str] = globs.escape) -> str:
    return "".join(escape(text) if quoted else text for text, quoted in pieces)
