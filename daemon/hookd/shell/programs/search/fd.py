"""fd."""

import re
import sys
from collections.abc import Callable

from hookd.host.files import Kind
from hookd.model.effects import HOLE
from hookd.model.paths import name_of, relative
from hookd.shell.invocation import Invocation
from hookd.shell.listing import joined, last_match, project_entries, something_below, terminated
from hookd.shell.options import Options, Parsed, number
from hookd.shell.programs import program
from hookd.shell.programs.files import enter
from hookd.shell.programs.runners.xargs import PLACEHOLDERS
from hookd.shell.programs.search import glob_rule, ignore_names
from hookd.shell.programs.text import line_end
from hookd.shell.regexes import compile_regex, has_capitals, literal, matchable
from hookd.shell.values import swept

FD = Options(
    "e,extension= t,type= d,max-depth,maxdepth= min-depth= exact-depth= E,exclude= H,hidden no-ignore,I no-ignore-vcs "
    "u,unrestricted g,glob F,fixed-strings i,ignore-case s,case-sensitive p,full-path a,absolute-path 0,print0 "
    "L,follow S,size= o,owner= c,color= j,threads= changed-within,newer= changed-before,older= max-results= and= "
    "ignore-file= search-path= base-directory,C= batch-size= format= l,list-details help,h version,V "
    "path-separator= ignore-contain="
)
KINDS = {"f": Kind.FILE, "d": Kind.FOLDER, "l": Kind.LINK, "s": Kind.LINK}

_EXECUTE = re.compile(r"-(?P<flags>[HIugFispaL]*)[xX]|--exec(?:-batch)?")
_PLACEHOLDER = re.compile(r"\{(//|/\.|/|\.|)\}")


@program("fd", "fdfind")
def fd(run: Invocation) -> None:
    arguments, commands = _split(run.args)
    options = FD.parse(arguments)
    if options.has("help", "version"):
        return
    enter(run, options.value("base-directory"))
    folders = options.operands[1:] + options.values("search-path") or ["." if commands or options.has("0") else ""]
    for folder in folders:
        run.look_up(folder or ".", None if commands else _globs(options))

    def paths() -> list[str]:
        found = []
        for folder in folders:
            matches = _matches(run, options, folder) if run.shell.wants_lists() else None
            found += [something_below(run, folder or ".")] if matches is None else matches
        return found

    if commands:
        _execute(run, commands, paths())
    elif not options.has("l", "format"):
        run.print(lambda: terminated(paths(), line_end(options, "0")), sweep="fd")


def _globs(options: Parsed) -> list[str] | None:
    """The names that it looks for, where globs can say that."""
    pattern = "".join(options.operands[:1])
    if not options.has_only("e", "g", "t", "H") or set(options.values("t")) - {"f", "file"}:
        return None
    if options.has("g"):
        return [pattern or "*"]
    if not re.fullmatch(r"[\w.-]*", pattern):
        return None
    stem = "*" if pattern in ("", ".") else f"*{pattern}*"
    return [f"{stem}.{ending.lstrip('.')}" for ending in options.values("e")] or [stem]


def _split(words: list[str]) -> tuple[list[str], list[tuple[bool, list[str]]]]:
    """fd's own arguments, and each command with whether it takes all paths at once."""
    arguments, commands = list[str](), list[tuple[bool, list[str]]]()
    current = arguments
    for word in words:
        if current is arguments and (option := _EXECUTE.fullmatch(word)):
            if flags := option["flags"]:
                arguments.append(f"-{flags}")
            current = []
            commands.append((word.endswith(("X", "-batch")), current))
        elif word == ";":
            current = arguments
        else:
            current.append(word)
    return arguments, commands


def _execute(run: Invocation, commands: list[tuple[bool, list[str]]], paths: list[str]) -> None:
    def filled(word: str, path: str) -> str:
        return swept(_PLACEHOLDER.sub(lambda mark: PLACEHOLDERS[mark[1]](path), word), "fd")

    for is_batch, words in commands:
        template = words if any(map(_PLACEHOLDER.search, words)) else [*words, "{}"]
        for batch in [paths] if is_batch and paths else [[path] for path in paths]:
            command = []
            for word in template:
                command += [filled(word, path) for path in batch] if _PLACEHOLDER.search(word) else [word]
            run.execute(command, sweep="fd")
    run.status = None


def _name_test(options: Parsed) -> Callable[[str], bool] | None:
    pattern = options.operands[0] if options.operands else ""
    ignore_case = options.has("i") or not (options.has("s") or has_capitals(pattern))
    if options.has("g") and pattern:
        rule = glob_rule(pattern, ignore_case=ignore_case)
        return None if HOLE in pattern else lambda path: rule.matches(path.lstrip("/").split("/"), False)
    regex = compile_regex(literal(pattern) if options.has("F") else pattern, ignore_case=ignore_case)
    if regex is None:
        return None
    return lambda path: regex.search(matchable(path if options.has("p") else name_of(path))) is not None


def _matches(run: Invocation, options: Parsed, folder: str) -> list[str] | None:
    """Tests of size, age and owner are left out, so the list may hold more than the real one."""
    start, has_name = run.path(folder or "."), _name_test(options)
    endings = tuple(f".{ending.lstrip('.').lower()}" for ending in options.values("e")) or ("",)
    if start is None or has_name is None or options.has("L") or HOLE in "".join(endings):
        return None
    excluded = [glob_rule(pattern) for pattern in options.values("E")]
    deepest = number(options.value("d") or options.value("exact-depth")) or sys.maxsize
    shallowest = number(options.value("min-depth") or options.value("exact-depth")) or 1
    kinds = [KINDS.get(name[:1]) for name in options.values("t")]

    def choose(path: str, is_folder: bool) -> bool | None:
        below = relative(path, start)
        return False if below.count("/") >= deepest or last_match(excluded, below, is_folder) else None

    names, hidden = ignore_names(run, options, folder, ".fdignore"), options.has("H", "u")
    entries = project_entries(run, start, ignore_names=names, hidden=hidden, choose=choose)
    if entries is None:
        return None
    matches = []
    for path, kind in entries:
        below = relative(path, start)
        has_kind = not kinds or kind in kinds or None in kinds
        if has_kind and below.count("/") + 1 >= shallowest and path.lower().endswith(endings) and has_name(path):
            matches.append(path if options.has("a") else joined(folder, below))
    return matches
