"""A modest scan of Perl, Ruby and PHP for the calls that change files or start programs.

Only literals, arguments, and variables set from them are understood. Any other target is a HOLE.
"""

import re
from collections.abc import Callable, Sequence
from itertools import islice, product

from hookd.model.effects import HOLE
from hookd.shell import globs
from hookd.shell.invocation import Invocation
from hookd.shell.values import sweep_of, swept

MAX_CALL_TOKENS = 100
MAX_VALUES = 1000

_BODY = r"(?:\\.|(?!(?P=mark)).){0,1000}+(?P=mark)"
_TOKEN = re.compile(
    rf"""(?:s|tr|y)(?P<mark>[/|#!~,@]){_BODY}{_BODY}\w* | s\{{[^}}]{{0,1000}}+\}}\{{[^}}]{{0,1000}}+\}}\w*
    | (?:(?<=[~(,{{;!])|(?<=if)|(?<=unless)|^)[ ]?m?/(?:\\.|[^/\n]){{1,1000}}+/
    | "(?:\\.|[^"\\])*+"? | '(?:\\.|[^'\\])*+'? | `[^`]*+`? | (?:q[qwx]?|%[qwx])(?:\([^)]*+\)?|\{{[^}}]*+\}}?)
    | \#[ !][^\n]* | (?:\$argv|\$?ARGV)\[\d{{1,3}}\] | [$@]?\w+(?:(?:::|\.)[A-Za-z_]\w*)*
    | \|\| | && | [=!][=~>] | \S | \n""",
    re.VERBOSE | re.DOTALL,
)
_INTERPOLATION = re.compile(r"\\(.)|\#\{([^}]{0,100})\}|(\$ARGV\[\d\]|\$argv\[\d\]|[$@]\w+)|\$\{(\w+)\}", re.DOTALL)
_ARGUMENT = re.compile(r"(?:\$argv|\$?ARGV)\[(\d+)\]")
_ENDS = frozenset({";", "\n", "or", "and", "||", "&&", "if", "unless", "for", "foreach", "do", "{", "}"})
_OPEN_MODE = re.compile(r"\s*(\+?[<>]{1,2}|\|-?|-\|)?\s*(.*)", re.DOTALL)

Arguments = list[list[str]]  # the values that each may have


def scan(run: Invocation, code: str, arguments: Sequence[str]) -> None:
    run.shell.budget.reserve(len(code) * 1e-6)
    if HOLE in code:
        run.unknown("part of the code that it runs is not known", [HOLE])
    _Scan(run, code, list(arguments)).scan()


class _Scan:
    def __init__(self, run: Invocation, code: str, arguments: list[str]) -> None:
        self.run = run
        self.tokens = [found[0].strip(" ") for found in _TOKEN.finditer(code)]
        self.arguments = arguments
        self.unshifted = list(arguments)
        self.variables = dict.fromkeys(["@ARGV", "$ARGV", "ARGV", "ARGV.each", "ARGF.filename"], arguments)

    def scan(self) -> None:
        # A loop can follow the statement that it repeats.
        for index, token in enumerate(self.tokens):
            if token in ("for", "foreach"):
                self._bind_loop(index)
        for index, token in enumerate(self.tokens):
            self.run.shell.budget.check()
            if token == "=" and index:
                self._bind_assignment(index)
            elif token == "|" and self.tokens[index + 2 : index + 3] == ["|"]:
                self.variables[self.tokens[index + 1]] = self.variables.get(self.tokens[index - 2], [HOLE])
            elif token.startswith(("`", "qx(", "qx{", "%x(", "%x{")):
                _start(self.run, [self._interpolate(token[1 if token[0] == "`" else 3 : -1])])
            elif (action := _action(token, self.run.name)) and not self._is_key(index):
                if action is _open_in_perl:
                    self._bind_handle(index)
                action(self.run, self._call_arguments(index + 1) or [self.variables.get("$_", [HOLE])])
            elif token.startswith("s") and re.search(r"\W[a-z]*e[a-z]*$", token) and _RISKY.search(token):
                self.run.unknown("its replacement is code", self.arguments)

    def _is_key(self, index: int) -> bool:
        before, after = self.tokens[max(index - 2, 0) : index], self.tokens[index + 1 : index + 2]
        return after == ["=>"] or (after == ["}"] and before[1:] == ["{"] and before[0].startswith(("$", ">")))

    def _bind_handle(self, index: int) -> None:
        """A later `truncate` of the open file adds nothing to what opening it for writing said."""
        if handle := next((token for token in self.tokens[index + 1 : index + 4] if token not in ("(", "my")), None):
            self.variables[handle] = []

    def _bind_loop(self, index: int) -> None:
        start = index + 1 + (self.tokens[index + 1 : index + 2] == ["my"])
        name = next(iter(self.tokens[start : start + 1]), "")
        is_named = name.startswith("$") and self.tokens[start + 1 : start + 2] == ["("]
        values = _flat(self._call_arguments(start + is_named))
        name = name if is_named else "$_"
        self.variables[name] = _flat([self.variables.get(name, []), values])

    def _bind_assignment(self, index: int) -> None:
        if self.tokens[max(index - 3, 0) : index] == ["$", "^", "I"]:  # what -i sets
            for path in self.variables["@ARGV"]:
                self.run.edit(path, follow=False)
        self.variables[self.tokens[index - 1]] = _flat(self._call_arguments(index + 1))

    def _call_arguments(self, start: int) -> Arguments:
        is_bracketed = self.tokens[start : start + 1] == ["("]
        parts: list[list[str]] = [[]]
        depth = 0
        for token in self.tokens[start + is_bracketed : start + MAX_CALL_TOKENS]:
            depth += (token == "(") - (token == ")")
            if depth < 0 or (token in _ENDS and not is_bracketed and not depth):
                break
            if token in (",", "=>") and not depth:
                parts.append([])
            else:
                parts[-1].append(token)
        return [self._values(part) for part in parts if part]

    def _values(self, tokens: list[str]) -> list[str]:
        match [token for token in tokens if token not in ("(", ")", "*")]:
            case ["glob" | "Dir.glob", pattern] | ["Dir", "[", pattern, "]"]:
                return [path for each in self._atom(pattern) for path in self._glob(each)]
            case ["<", *_, ">"] if "*" in tokens:
                return self._glob("".join(tokens[1:-1]))
            case ["shift", "@ARGV"]:
                return self._atom("shift")
            case terms if set(terms[1::2]) <= {".", "+"}:
                return _concatenations([self._atom(term) for term in terms[::2]])
        return [HOLE]

    def _atom(self, token: str) -> list[str]:
        if token in ("shift", "ARGV.shift"):
            return [self.unshifted.pop(0)] if self.unshifted else [HOLE]
        if found := _ARGUMENT.fullmatch(token):
            return self.arguments[int(found[1]) - token.startswith("$argv") :][:1]
        if token in ("ARGV.first", "ARGV.last", "pop"):
            return self.arguments[:1] if token == "ARGV.first" else self.arguments[-1:]
        if token.startswith(("'", "q(", "q{", "qw(", "%w(")):
            inner = token[1:-1] if token[0] == "'" else token[:-1].lstrip("qw%")[1:]
            return inner.split() if token[1:2] == "w" and token[0] != "'" else [inner]
        if token.startswith(('"', "qq(", "qq{")):
            return self._interpolate(token[1 if token[0] == '"' else 3 : -1])
        return self.variables.get(token, [HOLE])

    def _interpolate(self, template: str) -> list[str]:
        parts, end = [], 0
        for found in _INTERPOLATION.finditer(template):
            escaped, name = found[1], found[2] or found[3] or f"${found[4]}"
            parts += [[template[end : found.start()]], [escaped] if escaped else self._atom(name)]
            end = found.end()
        return _concatenations([*parts, [template[end:]]])

    def _glob(self, pattern: str) -> list[str]:
        if HOLE in pattern + self.run.cwd or "{" in pattern:
            return [HOLE]
        return [
            swept(path, pattern)
            for path in globs.expand(pattern, self.run.cwd, self.run.files, frozenset({"globstar"}))
        ]


def _concatenations(parts: Arguments) -> list[str]:
    combinations = list(islice(product(*parts), MAX_VALUES))
    if len(combinations) == MAX_VALUES or any(sum(map(len, each)) > 10_000 for each in combinations):
        return [HOLE]
    return [swept("".join(each), sweep_of(each)) for each in combinations]


def _flat(arguments: Arguments) -> list[str]:
    values = [value for argument in arguments for value in argument]
    return values if len(values) < MAX_VALUES else [HOLE]


def _open_in_perl(run: Invocation, arguments: Arguments) -> None:
    for specification in _flat(arguments[1:2]):
        found = _OPEN_MODE.match(specification)
        mode, rest = (found[1] or "", found[2]) if found else ("", HOLE)
        if "|" in mode or rest.endswith("|"):
            _start(run, arguments[2:] or [[rest.rstrip("|")]])
        elif not rest.startswith("&"):
            for path in _flat(arguments[2:3]) or [swept(rest.strip(), sweep_of([specification]))]:
                if ">" in mode or "+" in mode or (arguments[2:] and HOLE in specification):
                    run.write(path, append=">>" in mode)
                else:
                    run.read(path)


def _open(run: Invocation, arguments: Arguments) -> None:
    for path in arguments[0]:
        if set("wacx+" + HOLE) & set("".join(mode.partition(":")[0] for mode in _flat(arguments[1:2]))):
            run.write(path, append="a" in arguments[1][0])
        else:
            run.read(path)


def _start(run: Invocation, arguments: Arguments) -> None:
    if len(arguments) > 1 and run.name != "php":
        run.execute(_flat(arguments))
    else:
        for command in arguments[0]:
            run.execute_shell(command)


def _transfer(run: Invocation, arguments: Arguments, *, moves: bool) -> None:
    for source, destination in islice(product(arguments[0], _flat(arguments[1:2]) or [HOLE]), MAX_VALUES):
        target = f"{destination}/{source.rpartition('/')[2]}" if run.is_folder(destination) else destination
        (run.move if moves else run.copy)(source, target)


def _change_folder(run: Invocation, arguments: Arguments) -> None:
    run.cwd = (run.path(arguments[0][0]) if len(arguments[0]) == 1 else None) or HOLE


Action = Callable[[Invocation, Arguments], None]


def _each(change: Callable[[Invocation, str], object], first: int = 0, last: int | None = None) -> Action:
    def action(run: Invocation, arguments: Arguments) -> None:
        # PHP has the path first, and its options after it.
        for path in arguments[0] if run.name == "php" else _flat(arguments[first:last]):
            change(run, path)

    return action


_CALLS: dict[str, Action] = {
    "open fopen File.open File.new": _open,
    "File.write File.binwrite IO.write file_put_contents write_file write_text": _each(Invocation.write, last=1),
    "truncate File.truncate": _each(Invocation.edit, last=1),
    "sysopen": _each(Invocation.edit, 1, 2),
    "unlink rmdir File.delete File.unlink rm rm_f remove_file": _each(Invocation.delete),
    "rmtree remove_tree rm_r rm_rf remove_dir remove_entry": _each(
        lambda run, path: run.delete(path, recursive=True), last=1
    ),
    "chmod File.chmod": _each(Invocation.change_mode, 1),
    "chown utime File.chown File.utime": _each(Invocation.change_mode, 2),
    "touch": _each(Invocation.touch),
    "rename move mv File.rename": lambda run, arguments: _transfer(run, arguments, moves=True),
    "copy cp cp_r copy_file install IO.copy_stream": lambda run, arguments: _transfer(run, arguments, moves=False),
    "system exec spawn shell_exec passthru popen IO.popen": _start,
    "chdir Dir.chdir cd": _change_folder,
    "File.read File.readlines File.foreach IO.read file_get_contents": _each(Invocation.read, last=1),
    "eval tie link symlink ln ln_s ln_sf chmod_R spew spew_utf8 edit_lines Pathname Pathname.new": (
        lambda run, arguments: run.unknown("hookd does not follow this call", [*_flat(arguments), *run.args])
    ),
}
_ACTIONS = {name: action for names, action in _CALLS.items() for name in names.split()}
_RISKY = re.compile(r"\b(?:unlink|rename|system|open|qx)\b|`")


def _action(token: str, language: str) -> Action | None:
    if token == "open" and language == "perl":
        return _open_in_perl
    return _ACTIONS.get(token.removeprefix("FileUtils.").rpartition("::")[2])
