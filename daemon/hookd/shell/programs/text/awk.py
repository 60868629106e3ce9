"""awk: the files that a program writes, the commands that it runs, and what a plain `{print $1}` prints."""

import re
from collections.abc import Iterator

from hookd.model.caching import cached_property
from hookd.model.effects import HOLE
from hookd.shell.invocation import Invocation
from hookd.shell.listing import terminated
from hookd.shell.options import Parsed
from hookd.shell.programs import program, takes
from hookd.shell.programs.files import derived
from hookd.shell.programs.text import script_and_operands
from hookd.shell.programs.text.narrowing import by_awk
from hookd.shell.regexes import compile_posix
from hookd.shell.values import Stream, swept

MAX_RECORDS = 200
MAX_EXPRESSION_TOKENS = 200
MAX_VALUE_CHARACTERS = 4096


_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_MAY_REACH_OUT = re.compile(r"[>|]|system")
_TOKEN = re.compile(
    r'[ \t]*+(?:\\\n)?+("(?:\\.|[^"\\\n])*+"?|#[^\n]*|\$?\w+|>>|\+\+|--|\|[|&]|&&|[-+*/<>=!]=|.)', re.DOTALL
)
_REGEX = re.compile(r"[ \t]*+(/(?:\\.|\[\^?+\]?+[^\]\n]{0,99}+\]|[^/\\\n])*+/?)")
_ESCAPES = {"n": "\n", "t": "\t"}
_ENDS = frozenset({";", "\n", "}"})
_REDIRECTIONS = frozenset({">", ">>", "|", "|&"})


@program("awk", "gawk", "mawk", "nawk")
@takes(
    "F,field-separator= v,assign= f,E,file,exec= e,source= i,include= l,load= W= S,sandbox version,V help,h",
    in_order=True,
)
def awk(run: Invocation, options: Parsed) -> None:
    code, operands = script_and_operands(run, options, options.operands)
    script = _Script(run, options, code, operands)
    if any(name.startswith("inplace") for name in options.values("i")) or '@include "inplace' in code:
        run.label = f"{run.name} -i inplace"
        suffix = script.variables.get("inplace::suffix") or script.variables.get("INPLACE_SUFFIX")
        for file in script.files:
            if suffix:
                run.copy(file, derived(file + suffix, file), follow=False)
            run.edit(file, follow=False)
    else:
        streams = run.inputs(script.files)
        run.show(streams, by_awk(code))
        run.print_filtered(streams, script.printed)
    if code == HOLE:
        run.unknown("its program is not known")
    elif _MAY_REACH_OUT.search(code) and not options.has("S"):
        script.follow()


class _Script:
    def __init__(self, run: Invocation, options: Parsed, code: str, operands: list[str]) -> None:
        self._run = run
        self._code = code
        self._operands = operands
        self.files = [word for word in operands if not _ASSIGNMENT.match(word)]
        settings = options.values("v") + [word for word in operands if _ASSIGNMENT.match(word)]
        self.variables = {"FS": options.value("F") or " ", "OFS": " "}
        self.variables |= {word.partition("=")[0]: word.partition("=")[2] for word in settings}

    @cached_property
    def _tokens(self) -> list[str]:
        tokens, position = ["\n"], 0
        while match := _TOKEN.match(self._code, position):
            self._run.shell.budget.check()
            follows_a_value = tokens[-1][-1].isalnum() or tokens[-1][-1] in '_)]"'
            if match[1][0] == "/" and not follows_a_value:
                match = _REGEX.match(self._code, position) or match
            if match[1][0] != "#" and match[1] not in " \t":
                tokens.append(match[1])
            position = match.end()
        return tokens

    def follow(self) -> None:
        run, tokens = self._run, self._tokens
        for index, token in enumerate(tokens):
            run.shell.budget.check()
            if token == "=":
                self._assign(tokens[index - 1], self._expression(index + 1))
            elif token in ("+=", "-=", "++", "--"):
                self._forget(tokens[index - 1], *tokens[index + 1 : index + 2])
            elif token in ("sub", "gsub"):
                arguments = self._expression(index + 2)
                self._forget(arguments[-1] if arguments.count(",") > 1 else "$0")
            elif token == "system":
                self._execute(self._expression(index + 2), [])
            elif token == "getline" and tokens[index - 1] in ("|", "|&"):
                self._execute(self._expression_before(index - 1), [])
            elif token in ("print", "printf"):
                printed = self._expression(index + 1)
                end = index + 1 + len(printed)
                if end < len(tokens) and tokens[end] in _REDIRECTIONS:
                    self._redirect(printed if token == "print" else [HOLE], tokens[end], self._expression(end + 1))

    def _forget(self, *names: str) -> None:
        self.variables |= {"$0" if name[0] == "$" else name: HOLE for name in names if name[-1].isalnum()}

    def _assign(self, name: str, expression: list[str]) -> None:
        if name[0] == "$":
            self._forget(name)
            return
        values = {HOLE} if _uses_fields(expression) else set(self._values(expression))
        if name in self.variables:  # the order of assignments is not followed
            values.add(self.variables[name])
        self.variables[name] = values.pop() if len(values) == 1 else HOLE

    def _redirect(self, printed: list[str], operator: str, target: list[str]) -> None:
        if operator[0] == "|":
            self._execute(target, printed or ["$0"])
            return
        for path in self._values(target):
            self._run.write(swept(path, self._run.name) if _uses_fields(target) else path, append=operator == ">>")

    def _execute(self, command: list[str], printed: list[str]) -> None:
        run = self._run
        stdin = Stream(lambda: terminated(self._values(printed))) if printed else Stream()
        for code in self._values(command):
            with run.perhaps():
                run.execute(["sh", "-c", code], stdin=stdin.copy(), sweep=run.name if _uses_fields(command) else None)

    def _expression(self, start: int) -> list[str]:
        """The tokens from `start` to the end of the statement, a redirection or an unmatched bracket."""
        depth, found = 0, list[str]()
        for index in range(start, len(self._tokens)):
            self._run.shell.budget.check()
            token = self._tokens[index]
            depth += (token in ("(", "[")) - (token in (")", "]"))
            ends = token in _ENDS and not (token == "\n" and self._tokens[index - 1] == ",")
            if depth < 0 or ends or (not depth and token in _REDIRECTIONS) or len(found) > MAX_EXPRESSION_TOKENS:
                break
            found.append(token)
        return found

    def _expression_before(self, end: int) -> list[str]:
        start, earliest = end, max(1, end + 1 - MAX_EXPRESSION_TOKENS)
        while start > earliest and self._tokens[start - 1] not in (*_ENDS, "{", "("):
            start -= 1
        return [token for token in self._tokens[start:end] if token != ")"]

    def _values(self, expression: list[str]) -> list[str]:
        """What an expression may come to, over all files and records."""
        values = []
        for file in self.files or ["-"]:
            lines: list[str] = [HOLE]
            if _uses_fields(expression):
                lines = (self._run.stdin if file == "-" else self._run.contents(file)).text().splitlines()
            for line in lines if len(lines) <= MAX_RECORDS else [HOLE]:
                self._run.shell.budget.check()
                values.append(self._value(expression, line, file))
        return list(dict.fromkeys(values))

    def _value(self, expression: list[str], line: str, file: str) -> str:
        value = "".join(self._parts(expression, line, file))
        return value if len(value) < MAX_VALUE_CHARACTERS else HOLE

    def _parts(self, expression: list[str], line: str, file: str) -> Iterator[str]:
        tokens = iter(expression)
        for token in tokens:
            if token[0] == '"':
                yield re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
            elif token[0] == "$" and token != "$":
                yield self._field(token[1:], line)
            elif token in ("ARGV", "ENVIRON"):
                _, key, _ = (next(tokens, "") for _ in range(3))
                arguments = {str(number): word for number, word in enumerate(self._operands[:9], 1)}
                yield (arguments.get(key) if token == "ARGV" else self._run.variable(key.strip('"'))) or HOLE
            elif token == "FILENAME":
                yield file
            elif token.isdecimal():
                yield token
            elif token == "," or token in self.variables:
                yield self.variables["OFS" if token == "," else token]
            elif token not in ("(", ")"):
                yield HOLE
                return

    def _field(self, name: str, line: str) -> str:
        separator = self.variables["FS"].replace("\\t", "\t")
        line = self.variables.get("$0", line)
        if name == "0":
            return line
        if HOLE in line + separator or len(separator) != 1 or not (name == "NF" or name.isdecimal()):
            return HOLE
        fields = line.split(None if separator == " " else separator)
        return "".join(fields[-1:] if name == "NF" else fields[int(name[:9]) - 1 : int(name[:9])])

    def printed(self, text: str) -> str | None:
        """The output of a program that is one `print` of strings and fields, with or without a test before it."""
        tokens = [token for token in self._tokens if token not in (";", "\n")]
        field, pattern = "0", "^"
        match tokens:
            case [name, "==", string, *rest] if name[0] == "$" and string[0] == '"' and "\\" not in string:
                field, pattern, tokens = name[1:], "^" + re.sub(r"[.[*+?(){|^$]", r"\\\g<0>", string[1:-1]) + "$", rest
            case [name, "~", test, *rest] if name[0] == "$" and test[0] == "/":
                field, pattern, tokens = name[1:], test[1:-1].replace("\\/", "/"), rest
            case [test, *rest] if test[0] == "/":
                pattern, tokens = test[1:-1].replace("\\/", "/"), rest
        regex = compile_posix(pattern, extended=True)
        tokens = tokens or ["{", "print", "}"]
        if regex is None or tokens[:2] != ["{", "print"] or tokens[-1] != "}" or not text.isascii():
            return None
        if not self.variables.keys().isdisjoint(("RS", "ORS")):
            return None
        lines = []
        for line in text.splitlines():
            self._run.shell.budget.check()
            if HOLE in (tested := self._field(field, line)):
                return None
            if regex.search(tested):
                lines.append(self._value(tokens[2:-1] or ["$0"], line, HOLE) + "\n")
        return None if any(HOLE in line for line in lines) else "".join(lines)


def _uses_fields(expression: list[str]) -> bool:
    return any(token[0] == "$" for token in expression)
